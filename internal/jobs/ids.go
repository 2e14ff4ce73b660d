package jobs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/slurm"
)

// In a name such as train-260-15.out, either number may be the job's id, a task or a setting. This file asks the records.

var digits = regexp.MustCompile(`\d+`)

// idPlace is which of a name's numbers is the id, and whether the next is a task.
type idPlace struct {
	at     int
	isTask bool
}

func (p idPlace) in(numbers []string) string {
	if p.isTask {
		return joblog.TaskID(numbers[p.at], numbers[p.at+1])
	}
	return numbers[p.at]
}

// placesOf returns each way to read an id that fits. Those of tasks come alone, since one task's raw id is the array's.
func placesOf(numbers []string, fits func(id string) bool) (places []idPlace) {
	for _, isTask := range []bool{true, false} {
		for at := range numbers {
			if place := (idPlace{at, isTask}); (!isTask || at+1 < len(numbers)) && fits(place.in(numbers)) {
				places = append(places, place)
			}
		}
		if len(places) > 0 {
			break
		}
	}
	return places
}

// settleIDs corrects the names that are guesses. What a record says of one file holds for those in its folder that differ only in their numbers.
func (s *survey) settleIDs(outputs []*output, scheduledFor func(*output) *slurm.Job) {
	shapeOf := func(file *output) string {
		return path.Join(path.Dir(file.path), digits.ReplaceAllString(file.name.Stem, "0"))
	}
	patterns, shapes := map[string][]*slurm.OutputName{}, map[string][]idPlace{}
	var open []*output
	for _, file := range outputs {
		if !file.name.Guessed {
			continue
		}
		numbers, dir := digits.FindAllString(file.name.Stem, -1), path.Dir(file.path)
		if len(numbers) < 2 {
			continue
		}
		if _, read := patterns[dir]; !read {
			patterns[dir] = s.folders.patternsAround(dir)
		}
		id := cmp.Or(s.scheduledID(file, numbers, scheduledFor(file)), statedID(file, numbers), scriptedID(file, patterns[dir]))
		if id == "" {
			open = append(open, file)
			continue
		}
		shape := shapeOf(file)
		if places := placesOf(numbers, func(each string) bool { return each == id }); len(places) == 1 && !slices.Contains(shapes[shape], places[0]) {
			shapes[shape] = append(shapes[shape], places[0])
		}
		file.name = file.name.WithJob(id)
	}
	for _, file := range open {
		array, _, isTask := strings.Cut(file.name.Job, "_")
		if places := shapes[shapeOf(file)]; len(places) == 1 {
			file.name = file.name.WithJob(places[0].in(digits.FindAllString(file.name.Stem, -1)))
		} else if d := file.digest; isTask && d != nil && d.Job != "" && (len(array) < joblog.DistinctID || cmp.Or(len(d.Job)-len(array), strings.Compare(d.Job, array)) < 0) {
			file.name.Job, file.name.Title = "", file.name.Stem // The scheduler's line gives the id. No task's raw id is below its array's.
		}
	}
}

// scheduledID returns the job that was told to write the file, or else the one in its name that ran when it was last written.
func (s *survey) scheduledID(file *output, numbers []string, told *slurm.Job) string {
	if told != nil {
		return told.ID
	}
	places := placesOf(numbers, func(id string) bool {
		if d := s.byID[id]; d != nil && d.scheduled != nil {
			job, at := d.scheduled, file.modified()
			return job.FirstStart > 0 && job.FirstStart-clockSlack <= at && (job.End == 0 || at <= job.End+clockSlack)
		}
		return false
	})
	if len(places) != 1 {
		return ""
	}
	return places[0].in(numbers)
}

// statedID returns the id in a file's name that its text gives too.
func statedID(file *output, numbers []string) string {
	d := file.digest
	if d == nil {
		return ""
	}
	array, task, isTask := strings.Cut(file.name.Job, "_")
	for _, id := range []string{d.Job, d.EchoedJob} {
		// An array's own id is no evidence against a task: the last task has it.
		if places := placesOf(numbers, func(each string) bool { return each == id }); len(places) > 0 && (!isTask || id != array) {
			return id
		}
	}
	if isTask && d.EchoedTask == task {
		return file.name.Job
	}
	return ""
}

// scriptedID returns the id that the batch scripts agree on.
func scriptedID(file *output, patterns []*slurm.OutputName) string {
	found := map[bool][]string{}
	guess, _, _ := strings.Cut(file.name.Job, "_")
	for _, pattern := range patterns {
		// Under any name, %x_%j fits train_48213_2 too, though the command line may have given another pattern.
		if id, exact := pattern.JobIn(path.Base(file.path)); id != "" && (exact || len(guess) < joblog.DistinctID || len(id) >= len(guess)) && !slices.Contains(found[exact], id) {
			found[exact] = append(found[exact], id)
		}
	}
	ids := found[true]
	if len(ids) == 0 {
		ids = found[false]
	}
	if len(ids) != 1 {
		return ""
	}
	return ids[0]
}

// isGuessedTask is true if only its outputs' names say that it is a task of an array.
func (d *dossier) isGuessedTask() bool {
	return strings.Contains(d.id, "_") && d.scheduled == nil && !d.tracked && len(d.records) == 0 && (d.archived == nil || d.archived.Submit == 0) &&
		len(d.outputs) > 0 && !slices.ContainsFunc(d.outputs, func(file *output) bool { return !file.name.Guessed })
}

// dropGuessedIDs takes back the tasks' ids that are too short to be told from settings, and that no record confirmed.
func (s *survey) dropGuessedIDs() {
	for _, d := range s.dossiers {
		if d.isGuessedTask() && d.archived == nil && strings.IndexByte(d.id, '_') < joblog.DistinctID {
			d.id = ""
		}
	}
}
