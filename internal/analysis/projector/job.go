package projector

import (
	"context"
	"fmt"
	"sync"
	"time"

	"tbgo/internal/analysis/projector/reduce"
)

const (
	// MaxSample is the most points that t-SNE and UMAP take; their neighbour search is quadratic.
	MaxSample = 100_000
	frameTime = 120 * time.Millisecond
)

// JobSpec describes a t-SNE or a UMAP.
type JobSpec struct {
	Selection
	Method string        `json:"method"` // "tsne" or "umap"
	Dims   int           `json:"dims"`
	Metric reduce.Metric `json:"metric"`
	Seed   uint64        `json:"seed"`
	Sample int           `json:"sample"` // the most points to use

	Perplexity   float64 `json:"perplexity"`
	LearningRate float64 `json:"learningRate"`
	Classes      []int   `json:"classes"` // one for each of the dataset's points, negative for none
	Supervision  float64 `json:"supervision"`

	Neighbours  int     `json:"neighbours"`
	MinDistance float64 `json:"minDistance"`
}

// Job is a t-SNE or UMAP that advances only while someone asks for frames, so a
// paused or closed page costs the training job no CPU.
type Job struct {
	ID   string `json:"id"`
	Rows []int  `json:"rows"` // the points that it places

	mu     sync.Mutex
	layout *reduce.Layout
}

// Frame is a job's picture so far.
type Frame struct {
	reduce.Progress
	Finished  bool      `json:"finished"`
	Positions Positions `json:"positions"`
}

func (d *Dataset) newJob(ctx context.Context, spec JobSpec) (*Job, error) {
	if spec.Sample < 4 || spec.Sample > MaxSample {
		return nil, fmt.Errorf("a sample of %d points is not between 4 and %d", spec.Sample, MaxSample)
	}
	if err := checkMetric(spec.Metric); err != nil {
		return nil, err
	}
	if len(spec.Classes) != 0 && len(spec.Classes) != d.Points {
		return nil, fmt.Errorf("%d classes were given for %d points", len(spec.Classes), d.Points)
	}
	rows := reduce.Sample(d.Points, spec.Sample, spec.Seed)
	if len(spec.Rows) > 0 {
		rows = reduce.Sample(len(spec.Rows), spec.Sample, spec.Seed)
		for i, at := range rows {
			rows[i] = spec.Rows[at]
		}
	}
	m, err := d.copyOf(ctx, rows, 1)
	if err != nil {
		return nil, err
	}
	if spec.Spherize {
		m.Spherize()
	}
	job, options := &Job{Rows: rows}, reduce.Options{Dims: spec.Dims, Metric: spec.Metric, Seed: spec.Seed}
	switch spec.Method {
	case "tsne":
		var classes []int
		for i := 0; i < len(rows) && len(spec.Classes) > 0; i++ {
			classes = append(classes, spec.Classes[rows[i]])
		}
		job.layout, err = reduce.NewTSNE(ctx, m, reduce.TSNEOptions{
			Options: options, Perplexity: spec.Perplexity, LearningRate: spec.LearningRate, Classes: classes, Supervision: spec.Supervision,
		})
	case "umap":
		job.layout, err = reduce.NewUMAP(ctx, m, reduce.UMAPOptions{Options: options, Neighbours: spec.Neighbours, MinDistance: spec.MinDistance})
	default:
		err = fmt.Errorf(`the method is "tsne" or "umap", not %q`, spec.Method)
	}
	return job, err
}

// Advance works for about a tenth of a second, after a jolt if perturb is set.
func (j *Job) Advance(ctx context.Context, perturb bool) (Frame, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if perturb {
		j.layout.Perturb()
	}
	for start := time.Now(); !j.layout.Progress().Finished() && time.Since(start) < frameTime; {
		if err := ctx.Err(); err != nil {
			return Frame{}, err
		}
		j.layout.Step()
	}
	progress := j.layout.Progress()
	return Frame{Progress: progress, Finished: progress.Finished(), Positions: FloatBytes(j.layout.Points().Data)}, nil
}
