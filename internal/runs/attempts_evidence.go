package runs

import (
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/joblog"
	"tbgo/internal/format/setting"
	"tbgo/internal/logs"
	"tbgo/internal/store/series"
	"tbgo/internal/writers"
	"tbgo/internal/writers/vocabulary"
)

// link is the claim that an attempt continues an earlier one.
type link struct {
	earlier *attempt
	source  logs.Evidence
	why     string
	// sure is set if it is made unasked. Of several links, only those of the highest strength count.
	sure     bool
	strength int
}

// lostSeconds is how much of a killed job's work may be missing from its log, since writers buffer.
const lostSeconds = 300

// courses returns those of two attempts in the later one's lead tag. The earlier one's may be nil.
func courses(later, earlier *attempt) (own, before *logs.Course) {
	if own, before = later.course, earlier.course; own != nil && (before == nil || before.Tag != own.Tag) {
		before = earlier.lead.Course(own.Tag)
	}
	return own, before
}

// takesUp reports whether an attempt began after another had stopped, in the course of its steps or just beyond them.
func takesUp(later, earlier *attempt) bool {
	own, before := courses(later, earlier)
	if own == nil || before == nil || !own.Clockless && !before.Clockless && own.Start < before.End {
		return false
	}
	gap, span := max(own.Gap, before.Gap), float64(before.Last)-float64(before.First)
	ahead := float64(own.First) - float64(before.First)
	// An attempt that was itself a resume may be taken up where it began, if it saved nothing.
	isResume := earlier.earlier != nil || float64(before.First) > 1.5*before.Gap && span < float64(before.First)
	// Episodes end at uneven steps, so a fresh run's first may lie a few gaps beyond another's.
	inMidcourse := ahead > 5*gap || ahead >= gap && 10*ahead >= span || isResume && ahead >= 0
	return inMidcourse && float64(own.First) <= float64(before.Last)+2*gap+min(before.Rate*lostSeconds, 2*span)
}

// records are what an attempt's files say of its job.
type records struct {
	jobs []string
	// outputs are the folders that its settings say it writes to, and loaded the checkpoints that it began from.
	outputs, loaded []string
}

func (l *linker) recordsOf(a *attempt) (found records) {
	found.jobs = slices.Compact(slices.DeleteFunc([]string{a.state.Job, a.lead.Process().JobID}, func(id string) bool { return id == "" }))
	for key, value := range l.Logs.SettingsOf(partsOf(a.Bundle)...).All() {
		text, _ := value.(string)
		if text == "" {
			continue
		}
		switch kind := writers.KindOfSetting(key); {
		case kind == writers.OutputFolder && path.Clean(text) != ".":
			found.outputs = append(found.outputs, path.Clean(text))
		case kind == writers.Checkpoint && !howToResume.MatchString(text):
			found.loaded = append(found.loaded, path.Clean(text))
		}
	}
	return found
}

// howToResume matches a value that says whether or how to resume, and not from what.
var howToResume = regexp.MustCompile(`(?i)^(none|null|false|true|auto|allow|must|never|(last|latest|best)(\.\w+)?|)$`)

func share(a, b []string) bool {
	return slices.ContainsFunc(a, func(item string) bool { return slices.Contains(b, item) })
}

// liesIn reports whether a path leads through a folder, which may be given relative to any other.
func liesIn(file, folder string) bool {
	return strings.Contains("/"+file+"/", path.Clean("/"+folder)+"/")
}

// loadsFrom reports whether one of the checkpoints lies in an attempt's folder or in one that it wrote to.
func (r records) loadsFrom(earlier *attempt, its records) bool {
	return slices.ContainsFunc(r.loaded, func(file string) bool {
		isInside := func(folder string) bool { return liesIn(file, folder) }
		return isInside(strings.TrimPrefix(earlier.Name, strings.TrimSuffix(earlier.lead.Name, earlier.lead.Relative()))) || slices.ContainsFunc(its.outputs, isInside)
	})
}

// pair identifies what a verdict depends on.
type pair struct {
	earlier, later     *logs.Part
	itsTrial, ownTrial *logs.Trial
}

// verdict is the costly part of weighing two attempts.
type verdict struct {
	// differing names a setting in which they differ, if both have settings.
	known     bool
	differing string
	level     level
}

func (l *linker) verdictOn(earlier, later *attempt) verdict {
	key := pair{earlier.lead, later.lead, l.Logs.TrialOf(earlier.lead.Name), l.Logs.TrialOf(later.lead.Name)}
	found, known := l.verdicts[key]
	if !known {
		found, known = l.earlier[key]
	}
	if !known {
		if found.known = key.itsTrial != nil && key.ownTrial != nil; found.known {
			found.differing = differingSetting(key.itsTrial, key.ownTrial)
		}
		if found.differing == "" {
			found.level = compareLevels(earlier, later)
		}
	}
	l.verdicts[key] = found
	return found
}

// weigh is for two attempts of which the later takes up the earlier's steps.
func (l *linker) weigh(earlier, later *attempt) (found link, fits bool) {
	its, own, v := l.recordsOf(earlier), l.recordsOf(later), l.verdictOn(earlier, later)
	course, before := courses(later, earlier)
	resumes := fmt.Sprintf("It takes up the other's steps at %d", course.First)
	found = link{earlier: earlier, source: logs.Recorded, sure: true}
	switch loads := own.loadsFrom(earlier, its); {
	case v.differing != "":
		found.sure, found.why = false, fmt.Sprintf("%s, from the other's checkpoint, but with another %s.", resumes, v.differing)
		return found, loads
	case loads && v.level != otherLevel:
		found.strength, found.why = 12, resumes+", and its settings name the other's checkpoint."
	case share(own.jobs, its.jobs) && v.level != otherLevel:
		found.strength, found.why = 12, resumes+", and both were written by one job."
	case share(own.outputs, its.outputs) && v.level != otherLevel:
		found.strength, found.why = 8, resumes+", and both have the same output folder."
	case FamilyOf(later.Name) != FamilyOf(earlier.Name) && !loads && !share(own.jobs, its.jobs):
		return found, false
	default:
		found.source = logs.Guessed
		doubt := l.doubtAbout(earlier, later, v)
		if found.sure = doubt == ""; found.sure {
			found.strength, found.why = 4, resumes+", at the same loss and with the same settings, and the other did not finish."
		} else {
			found.why = resumes + ", but " + doubt + "."
		}
	}
	if v.level == sameLevel {
		found.strength++
	}
	// One that is known to have come that far is likelier than one whose last points may be lost.
	if float64(course.First) <= float64(before.Last)+before.Gap && v.level != otherLevel {
		found.strength++
	}
	return found, true
}

// doubtAbout returns what is missing for a join without a record, or "".
func (l *linker) doubtAbout(earlier, later *attempt, v verdict) string {
	own, before := courses(later, earlier)
	origin := before.First
	if float64(origin) > float64(before.Last-before.First) { // It began midway itself.
		origin = 0
	}
	switch {
	case !v.known:
		return "there are no settings to compare"
	case !l.judged:
		return "the other's outcome is not known yet"
	case earlier.state.Outcome == joblog.Finished:
		return "the other had finished"
	case 4*(float64(own.First)-float64(origin)) < float64(before.Last)-float64(origin):
		return "that is near where the other began"
	case v.level == unknownLevel:
		return "there is no loss to compare"
	case v.level == otherLevel:
		return "its loss begins at another level"
	}
	return ""
}

// savedState matches a value that names a checkpoint, as opposed to a pretrained model.
var savedState = regexp.MustCompile(`(?i)^(none|null|false|true|auto|)$|ckpt|checkpoint|last|latest|epoch|step|iter|` + writers.WeightsFile.String())

// differingSetting passes over what a resume changes. A setting that only one has counts if the other has the same
// source: a job that was killed may never have written its summary.
func differingSetting(first, second *logs.Trial) string {
	isModel := func(value setting.Value) bool { return value != nil && !savedState.MatchString(setting.Format(value)) }
	for _, both := range [][2]*logs.Trial{{first, second}, {second, first}} {
		mine, theirs := both[0], both[1]
		for key, value := range mine.Values.All() {
			other, has := theirs.Values.Lookup(key)
			if value == other {
				continue
			}
			kind := writers.KindOfSetting(key)
			if kind.IsIncidental() && (kind != writers.Checkpoint || !isModel(value) || !isModel(other)) || kind == writers.Length {
				continue
			}
			if kind == writers.Label && withoutCounts(setting.Format(value)) == withoutCounts(setting.Format(other)) {
				continue
			}
			if has || slices.ContainsFunc(theirs.Sources, func(source logs.Source) bool { return source.Name == mine.SourceOf(key) }) {
				return key
			}
		}
	}
	return ""
}

// level is how a later attempt's first losses compare with the earlier one's at that step.
type level int

const (
	unknownLevel level = iota
	sameLevel
	otherLevel
)

func compareLevels(earlier, later *attempt) level {
	const window = 10
	var loss *logs.Series
	for _, s := range later.lead.Series {
		meaning := vocabulary.MeaningOf(s.Tag)
		if s.Kind == format.Scalars && meaning.IsLoss && !meaning.IsHeldOut() && earlier.lead.Find(s.Kind, s.Tag) != nil &&
			(loss == nil || s.Written().Len() > loss.Written().Len()) {
			loss = s
		}
	}
	if loss == nil {
		return unknownLevel
	}
	// What cannot be read, or is not finite, gives no values and so no level.
	values := func(span series.Span, from, to int) (all []float64) {
		points, _ := span.Slice(max(from, span.From), min(to, span.To)).Track().Points()
		for _, p := range points {
			if !math.IsNaN(p.Value - p.Value) {
				all = append(all, p.Value)
			}
		}
		return all
	}
	spans, own := earlier.lead.Find(loss.Kind, loss.Tag).Written().Spans, loss.Written().Spans[0]
	its, step := spans[len(spans)-1], own.Column.First().Step
	var cursor series.Cursor
	at, _ := cursor.Search(its, func(p series.Point) bool { return p.Step >= step })
	took, around, began := values(own, own.From, own.From+window/2), values(its, at-window/2, at+window/2), values(spans[0], 0, 3)
	if len(took) == 0 || len(around) == 0 || len(began) == 0 {
		return unknownLevel
	}
	middle := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	reached := middle(around)
	tolerance := max(slices.Max(around)-slices.Min(around), 0.15*math.Abs(reached), 0.1*math.Abs(middle(began)-reached))
	if min(math.Abs(took[0]-reached), math.Abs(middle(took)-reached)) <= tolerance {
		return sameLevel
	}
	return otherLevel
}
