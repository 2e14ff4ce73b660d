package metrics

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"

	"tbgo/internal/format"
	"tbgo/internal/format/config"
	"tbgo/internal/format/joblog"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/source"
	"tbgo/internal/writers"
)

const (
	// excerptSize is how much of a job's output or a configuration is shown.
	excerptSize = 16 << 10
	maxExcerpts = 4
)

// Details is what a run's panel shows.
type Details struct {
	Paths []string `json:"paths"`
	Hosts []string `json:"hosts"`
	Facts []Fact   `json:"facts"`
	// Files has an entry for each event file, table or start of a tracker, by start.
	Files []FileDetails `json:"files"`
	// Configs are the heads of its configuration files, and Outputs the tails of its newest *.out files.
	Configs []Excerpt `json:"configs"`
	Outputs []Excerpt `json:"outputs"`
}

// FileDetails describes one writer's attempt.
type FileDetails struct {
	Name      string  `json:"name"`
	Host      string  `json:"host"`
	Size      int64   `json:"size"`
	Start     float64 `json:"start"`
	Latest    float64 `json:"latest"`
	FirstStep int64   `json:"firstStep,string"`
	LastStep  int64   `json:"lastStep,string"`
	// Evaluates is set if it only evaluates what was trained before, and so is no attempt.
	Evaluates bool `json:"evaluates,omitempty"`
}

// Excerpt is part of a text file.
type Excerpt struct {
	Name string `json:"name"`
	Text string `json:"text"`
	Cut  bool   `json:"cut"`

	modified int64
}

// Describe gathers a run's details.
func Describe(ctx context.Context, table *runs.Table, spec runs.Spec) *Details {
	d := &Details{Facts: []Fact{}, Paths: []string{}, Hosts: []string{}, Files: []FileDetails{}, Configs: []Excerpt{}, Outputs: []Excerpt{}}
	run := table.Run(spec.Name)
	if run == nil {
		return d
	}
	for _, attempt := range run.Attempts {
		for _, member := range attempt.Members {
			if run.HoldsLabels(member) {
				d.addPart(member.Part, member.Name != attempt.Lead().Name)
			}
		}
		if table.Logs.IsRedacted() {
			continue
		}
		d.addTracked(ctx, attempt.Members[0].Part)
		for _, folder := range slices.Compact([]string{attempt.Members[0].Name, attempt.Name}) {
			d.addExcerpts(table.Logs.Folder(folder))
		}
		for _, inner := range writers.SettingsFolders {
			d.addExcerpts(table.Logs.Folder(path.Join(attempt.Name, inner)))
		}
	}
	slices.SortStableFunc(d.Files, func(a, b FileDetails) int { return cmp.Compare(a.Start, b.Start) })
	slices.SortStableFunc(d.Outputs, func(a, b Excerpt) int { return cmp.Compare(b.modified, a.modified) })
	return d
}

func (d *Details) addPart(run *logs.Part, onlyEvaluates bool) {
	// The real path is the one that is still there on another node.
	d.Paths = append(d.Paths, run.RealPath())
	for _, log := range run.Logs {
		if log.Facts.About.Role != format.Main {
			continue
		}
		name, process := path.Base(log.File.Path), run.ProcessOf(log)
		details := FileDetails{Name: name, Host: cmp.Or(logs.WriterOf(name).Host, process.Host), Size: log.File.Size, Start: process.Start, Latest: process.Latest}
		known := false
		details.Evaluates = onlyEvaluates || run.Evaluates(log)
		for _, piece := range run.PiecesOf(log) {
			for _, entry := range piece.Entries {
				if entry.Meta.System || entry.Kind == format.Console {
					continue
				}
				if first := entry.Column.First().Step; !known || first < details.FirstStep {
					details.FirstStep, known = first, true
				}
				details.LastStep = max(details.LastStep, entry.Column.Last().Step)
			}
		}
		if known || log.Copies == 0 { // A mere copy is no attempt.
			d.Files = append(d.Files, details)
		}
		if details.Host != "" && !slices.Contains(d.Hosts, details.Host) {
			d.Hosts = append(d.Hosts, details.Host)
		}
	}
}

func (d *Details) addExcerpts(folder *logs.Folder) {
	for _, file := range slices.Backward(folder.FilesOf(joblog.Format{})) { // job ids rise
		if len(d.Outputs) < maxExcerpts {
			d.Outputs = append(d.Outputs, readExcerpt(folder.Path, file.Name, true))
		}
	}
	for _, file := range slices.Backward(folder.FilesOf(config.Format{})) {
		if len(d.Configs) < maxExcerpts {
			d.Configs = append(d.Configs, readExcerpt(folder.Path, file.Name, false))
		}
	}
}

func readExcerpt(dir, name string, tail bool) Excerpt {
	file, err := source.Open(source.Join(dir, name))
	if err != nil {
		return Excerpt{Name: name, Text: err.Error()}
	}
	defer file.Close()
	info := file.Info()
	data, offset := make([]byte, min(info.Size, excerptSize)), int64(0)
	if tail {
		offset = info.Size - int64(len(data))
	}
	n, err := file.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return Excerpt{Name: name, Text: err.Error()}
	}
	return Excerpt{Name: name, Text: joblog.AsTerminalShows(string(data[:n])), Cut: info.Size > excerptSize, modified: info.ModTime.UnixNano()}
}
