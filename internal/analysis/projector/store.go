package projector

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"tbgo/internal/util/recent"
)

const (
	datasetBudget = 256 << 20 // bytes; the newest dataset is kept whatever its size
	maxJobs       = 4
	keepFor       = 15 * time.Minute
)

// Store keeps the datasets and jobs that were used lately.
type Store struct {
	datasets, uploads *recent.Cache[*Dataset]
	jobs              *recent.Cache[*Job]
}

// NewStore returns an empty store.
func NewStore() *Store {
	return &Store{
		datasets: recent.NewYielding(datasetBudget, keepFor, (*Dataset).size),
		uploads:  recent.New(datasetBudget, 8*time.Hour, (*Dataset).size), // these cannot be read again
		jobs:     recent.New(maxJobs, 4*keepFor, func(*Job) int { return 1 }),
	}
}

func (d *Dataset) size() int {
	return 4*cap(d.matrix.Data) + d.Points*(4*principalComponents+32*len(d.Columns))
}

// Load reads an embedding, unless its files are as they were last time.
func (s *Store) Load(ctx context.Context, e Embedding) (*Dataset, error) {
	key := e.Version()
	return s.datasets.Load(ctx, key, func(ctx context.Context) (*Dataset, error) {
		d, err := e.load(ctx)
		if err == nil {
			d.Key = key
		}
		return d, err
	})
}

// Upload reads tables that the user gave the page. They stay in memory only.
func (s *Store) Upload(ctx context.Context, vectors, labels []byte) (*Dataset, error) {
	d, err := parseDataset(ctx, vectors, labels)
	if err != nil {
		return nil, err
	}
	d.Key = rand.Text()
	s.uploads.Put(d.Key, d)
	return d, nil
}

// Uploaded returns the dataset that Upload gave the key.
func (s *Store) Uploaded(key string) (*Dataset, error) {
	if d, ok := s.uploads.Get(key); ok {
		return d, nil
	}
	return nil, errors.New("the server no longer holds these vectors; open the files again")
}

// Start prepares a t-SNE or UMAP.
func (s *Store) Start(ctx context.Context, d *Dataset, spec JobSpec) (*Job, error) {
	job, err := d.newJob(ctx, spec)
	if err != nil {
		return nil, err
	}
	job.ID = rand.Text()
	s.jobs.Put(job.ID, job)
	return job, nil
}

// Job returns a job that Start made.
func (s *Store) Job(id string) (*Job, error) {
	if job, ok := s.jobs.Get(id); ok {
		return job, nil
	}
	return nil, errors.New("the server no longer holds this layout; run it again")
}

// Stop frees a job's memory.
func (s *Store) Stop(id string) { s.jobs.Delete(id) }
