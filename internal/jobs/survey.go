package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/slurm"
	"tbgo/internal/jobs/usage"
	"tbgo/internal/logs"
	"tbgo/internal/writers"
)

// dossier is the evidence about one job. Any part of it may be missing.
type dossier struct {
	id, key   string
	scheduled *slurm.Job
	outputs   []*output
	records   []*usage.Record
	archived  *archivedJob
	// name is what a tracker calls the job.
	name string
	// tracked is set if a tracker recorded its id.
	tracked bool
	// related is set if the job was started or wrote its output near the board, even without a run.
	related bool
	// offered is set if it may have written a run that has no job.
	offered bool
	// trainings are those tied to it, by their starts, and tiedBy the evidence for each.
	trainings []*training
	tiedBy    map[*training]string
	row       *Job
}

// survey makes one report.
type survey struct {
	snapshot *logs.Snapshot
	anchors  []string
	answer   *slurm.Answer
	now      time.Time
	memo     *memo
	// held gives the process that writes a log, by the log's real path, if it is alive on this node.
	held map[string]int

	dossiers map[string]*dossier
	// byID holds them under raw ids too.
	byID      map[string]*dossier
	trainings []*training
	notes     []string
	// resolved holds real paths, or "" for what does not exist.
	resolved map[string]string
	folders  folders
	// forks holds, for a folder, its fork from each of the anchors.
	forks map[string][]fork
}

func seconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func (s *survey) dossierAt(key, id string) *dossier {
	d := s.dossiers[key]
	if d == nil {
		d = &dossier{id: id, key: key}
		if s.dossiers[key] = d; id != "" && s.byID[id] == nil {
			s.byID[id] = d
		}
	}
	return d
}

func (s *survey) dossierOf(id string) *dossier {
	if d := s.byID[id]; d != nil {
		return d
	}
	return s.dossierAt(id, id)
}

func (s *survey) addScheduled() {
	for id, job := range s.answer.Jobs {
		d := s.dossierAt(id, id)
		// Pending tasks share their array's raw id.
		if d.scheduled, d.related = job, s.isNear(s.resolve(job.WorkDir)) && !writers.IsSession(job.Name); job.Start > 0 && s.answer.Jobs[job.RawID] == nil {
			s.byID[job.RawID] = d
		}
	}
}

var streamFolder = regexp.MustCompile(`/(std)?(out|err)\w*$`)

// withoutCopies drops the outputs in other folders, such as an archive beside the board, that repeat the board's own.
func withoutCopies(outputs []*output) []*output {
	own := map[string]bool{}
	for _, file := range outputs {
		if !file.stray && file.name.Job != "" {
			own[path.Base(file.path)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(outputs), func(file *output) bool { return file.stray && own[path.Base(file.path)] })
}

func (s *survey) addOutputs(outputs []*output) {
	// Several jobs may have been told to write one file. It holds the words of the latest.
	byPath := map[string]*slurm.Job{}
	inRealDir := func(file string) string {
		return path.Join(s.resolve(path.Dir(file)), path.Base(file))
	}
	for _, job := range s.answer.Jobs {
		for _, file := range []string{job.Output, job.Errors} {
			if file == "" || job.Start == 0 {
				continue
			}
			if other := byPath[inRealDir(file)]; other == nil || other.Start < job.Start {
				byPath[inRealDir(file)] = job
			}
		}
	}
	s.settleIDs(outputs, func(file *output) *slurm.Job { return byPath[inRealDir(file.path)] })
	// Only one of a job's files may hold the scheduler's line with its id.
	placeOf := func(file *output) string {
		return streamFolder.ReplaceAllString("/"+path.Dir(file.shown), "") + "/" + file.name.Stem
	}
	stated := map[string]string{}
	for _, file := range outputs {
		if file.digest != nil && file.digest.Job != "" && !strings.Contains(file.name.Job, "_") {
			stated[placeOf(file)] = file.digest.Job
		}
	}
	seen := map[string]bool{}
	for _, file := range outputs {
		id := file.name.Job
		if len(id) < joblog.DistinctID && len(stated) > 0 {
			id = cmp.Or(stated[placeOf(file)], id)
		}
		if len(byPath) > 0 {
			where := inRealDir(file.path)
			if seen[where] {
				continue
			}
			if seen[where] = true; byPath[where] != nil {
				id = byPath[where].ID
			}
		}
		array, _, _ := strings.Cut(id, "_")
		if whole := s.answer.Jobs[array]; whole != nil && s.byID[id] == nil && (len(array) >= joblog.DistinctID || !file.name.Guessed) {
			id = array // The number after the id is a rank or a restart, as in %j_%t.
		}
		var d *dossier
		switch known := s.byID[id]; {
		case known != nil && known.couldHaveWritten(file):
			d = known
		case file.name.Doubtful && (len(array) < joblog.DistinctID || file.stray || file.mayBeData()) && (file.digest == nil || file.digest.Job == ""):
			continue
		case known == nil && (len(array) >= joblog.DistinctID || id != "" && file.name.Title == ""):
			d = s.dossierOf(id)
		default:
			d = s.dossierAt("output:"+placeOf(file), id)
		}
		d.outputs, d.related = append(d.outputs, file), d.related || !file.stray
		if file.err != nil {
			s.notes = append(s.notes, fmt.Sprintf("%s cannot be read: %v", file.shown, file.err))
		}
	}
}

// mayBeData is true of a file that is no .log and reads like no program's output, as samples in output_10000.txt do.
func (o *output) mayBeData() bool {
	d := o.digest
	return path.Ext(o.path) != ".log" && (d == nil || cmp.Or(d.Stop, d.Exit, d.Failure) == nil && !d.Training && d.Done == "" && d.Count.Total == 0)
}

// couldHaveWritten is false of a file from before the job, as when a cluster's ids have started again.
func (d *dossier) couldHaveWritten(file *output) bool {
	const clockSkew = 3600
	return d.key == d.id && (d.scheduled == nil || file.modified() > d.scheduled.Submit-clockSkew)
}

func (s *survey) addRecords(records []*usage.Record) {
	for _, record := range records {
		var d *dossier
		switch {
		case record.Job != "" && (record.Wrapped || !isKernel(record.Command)):
			d = s.dossierOf(record.Job)
		case record.Wrapped:
			d = s.dossierAt(recordKey(record), "")
		default:
			continue
		}
		d.records, d.name = append(d.records, record), cmp.Or(record.JobName, d.name)
		d.related = d.related || record.Wrapped && s.isNear(record.Dir)
	}
}

func recordKey(record *usage.Record) string { return "command:" + path.Base(record.Path) }

// isKernel is true of a notebook's process, which lives on after training.
func isKernel(command []string) bool {
	return slices.ContainsFunc(command, func(word string) bool {
		return strings.Contains(word, "ipykernel") || strings.Contains(word, "IRkernel")
	})
}

func (d *dossier) isSession() bool {
	name, script := d.nameAndScript()
	return script == "" && writers.IsSession(name)
}

func (d *dossier) title() string {
	name, script := d.nameAndScript()
	return strings.TrimSpace(name + " " + script)
}

// nameAndScript gives a job's name or, if it has none, its command's program and script. Other arguments may hold secrets.
func (d *dossier) nameAndScript() (name, script string) {
	if d.scheduled != nil {
		name = d.scheduled.Name
	} else if d.archived != nil {
		name = d.archived.Name
	}
	if name = cmp.Or(name, d.name); name == "" && len(d.outputs) > 0 && d.id != "" {
		return d.outputs[0].name.Title, ""
	} else if name == "" && len(d.records) > 0 && len(d.records[0].Command) > 0 {
		return path.Base(d.records[0].Command[0]), scriptOf(d.records[0].Command)
	}
	return name, ""
}

func (s *survey) report(outputs []*output, records []*usage.Record, choices Choices) *Report {
	s.dossiers, s.byID, s.notes = map[string]*dossier{}, map[string]*dossier{}, slices.Clone(s.answer.Notes)
	s.resolved, s.forks = map[string]string{}, map[string][]fork{}
	s.addScheduled()
	s.addOutputs(withoutCopies(outputs))
	s.addRecords(records)
	s.addArchived()
	s.trainings = s.trainingsOf(records, choices)
	s.markLeftBehind()
	repeats := s.tieWithPrinted()
	s.dropGuessedIDs()

	report := &Report{Listing: Listing{Jobs: []*Job{}}, States: map[string]State{}, Samples: map[string]*logs.Samples{}, Snapshot: s.snapshot, Complete: s.answer.Jobs != nil}
	report.Repeats = repeats
	var listed []*dossier
	for _, d := range s.dossiers {
		if d.related || len(d.trainings) > 0 {
			listed = append(listed, d)
		}
	}
	for _, t := range s.trainings {
		for _, d := range t.candidates {
			if d.offered = true; !d.related && len(d.trainings) == 0 {
				d.related, listed = true, append(listed, d)
			}
		}
	}
	for _, t := range s.trainings {
		t.findFinisher(s.snapshot)
		t.readPlan(s.snapshot)
	}
	ours := s.projectOf(listed)
	for _, d := range listed {
		if row := s.rowOf(d); ours.has(d) {
			report.Jobs = append(report.Jobs, row)
		} else {
			report.Others = append(report.Others, row)
		}
	}
	for _, t := range s.trainings {
		own := s.rowOfRun(t)
		if t.job() == nil {
			report.Jobs = append(report.Jobs, own)
		}
		for _, run := range t.runs {
			report.States[run.Name] = t.stateOf(own, run)
		}
	}
	s.addUsage(report, listed)
	sortJobs(report.Jobs)
	sortJobs(report.Others)
	report.Arrays, report.HasTab = summarizeArrays(report.Jobs), report.worthATab()
	const mostNotes = 5
	report.Summary, report.Notes = summarize(report.Jobs), append([]string{}, s.notes[:min(len(s.notes), mostNotes)]...)
	if more := len(s.notes) - mostNotes; more > 0 {
		report.Notes = append(report.Notes, fmt.Sprintf("%d more files cannot be read", more))
	}
	if report.Unread = unreadIn(listed, report.Jobs); report.Unread != "" {
		report.Notes = append(report.Notes, report.Unread)
	}
	return report
}

func (s *survey) sortedDossiers() (all []*dossier) {
	for _, key := range slices.Sorted(maps.Keys(s.dossiers)) {
		all = append(all, s.dossiers[key])
	}
	return all
}
