package jobs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"time"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/slurm"
	"tbgo/internal/jobs/usage"
	"tbgo/internal/logs"
	"tbgo/internal/source"
)

// Monitor holds the sources of evidence that all boards share.
type Monitor struct {
	// Slurm and Now may be replaced before the first use.
	Slurm slurm.Client
	Now   func() time.Time

	labels   Labels
	records  usage.Store
	follower usage.Follower

	lock     sync.Mutex
	trackers map[string]*Tracker
}

// Labels returns a snapshot with its formats grouped as the user chose, and what the user has said about its parts.
type Labels func(*logs.Snapshot) (*logs.Snapshot, Choices)

// NewMonitor keeps resource samples under stateDir. labels may be nil.
func NewMonitor(stateDir string, labels Labels) *Monitor {
	m := &Monitor{Now: time.Now, labels: labels, trackers: map[string]*Tracker{}}
	m.records.Dir, m.follower.Dir = usage.Dir(stateDir), usage.Dir(stateDir)
	return m
}

// Survey judges a loaded snapshot once.
func (m *Monitor) Survey(ctx context.Context, snapshot *logs.Snapshot) *Report {
	// A Tracker learns this from its samples.
	held := map[string]int{}
	for _, writer := range usage.FindWriters(logsOf(snapshot)) {
		for _, log := range writer.Logs {
			if !isKernel(writer.Command) {
				held[log] = writer.PID
			}
		}
	}
	return m.survey(ctx, snapshot, new(finder), new(memo), held)
}

func logsOf(snapshot *logs.Snapshot) (realPaths []string) {
	for _, run := range snapshot.Parts {
		for _, log := range run.Logs {
			realPaths = append(realPaths, log.File.RealPath)
		}
	}
	return realPaths
}

// survey waits for the scheduler only until ctx ends.
func (m *Monitor) survey(ctx context.Context, snapshot *logs.Snapshot, files *finder, memo *memo, held map[string]int) *Report {
	now := m.Now()
	memo.turn()
	var choices Choices
	if m.labels != nil && len(snapshot.Parts) > 0 {
		snapshot, choices = m.labels(snapshot)
	}
	s := &survey{snapshot: snapshot, anchors: anchorsOf(snapshot), now: now, memo: memo, held: held}
	listed := files.list(snapshot, s.anchors, now)
	s.folders = files.folders
	asked := time.Now()
	s.answer = m.Slurm.Ask(ctx, now, earliestSign(snapshot, listed, now))
	waited := time.Since(asked)
	report := s.report(files.read(listed, s.answer), m.records.Records(now), choices)
	report.waited = waited
	return report
}

// earliestSign returns how far back the scheduler is to be asked. A job that failed at once left only its output.
func earliestSign(snapshot *logs.Snapshot, outputs []output, now time.Time) time.Time {
	since := seconds(now)
	for _, run := range snapshot.Parts {
		since = min(since, cmp.Or(run.Start(), lastWrite(run), since))
	}
	for _, file := range outputs {
		if !file.stray {
			since = min(since, file.modified())
		}
	}
	return time.Unix(int64(since), 0)
}

// SurveyFile judges the job of one output file, whatever its name, with the file of its errors beside it.
func (m *Monitor) SurveyFile(ctx context.Context, file string) (*Report, error) {
	info, err := source.Stat(file)
	if err != nil {
		return nil, err
	}
	name, isOutput := joblog.ParseName(path.Base(file))
	if !isOutput {
		name.Job, name.Title = joblog.IDIn(strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	name.Doubtful = false
	given := &output{path: realPath(file), shown: path.Base(file), name: name, info: info}
	if given.read(); given.err != nil {
		return nil, fmt.Errorf("%s: %w", file, given.err)
	} else if given.digest.Binary {
		return nil, fmt.Errorf("%s is no text, so it is no job's output", file)
	}
	outputs := []*output{given}
	entries, _ := os.ReadDir(source.Dir(file)) // The file alone will do.
	for _, entry := range entries {
		if other, _ := joblog.ParseName(entry.Name()); isOutput && other == name && entry.Name() != given.shown {
			twin := &output{path: source.Join(source.Dir(file), entry.Name()), shown: entry.Name(), name: other}
			twin.info, _ = source.Stat(twin.path) // Reading tells.
			if twin.read(); twin.digest != nil {
				outputs = append(outputs, twin)
			}
		}
	}
	now := m.Now()
	s := &survey{snapshot: logs.NewSnapshot(nil, 0), answer: m.Slurm.Ask(ctx, now, info.ModTime), now: now, memo: new(memo), folders: folders{}}
	s.memo.turn()
	return s.report(outputs, m.records.Records(now), nil), nil
}
