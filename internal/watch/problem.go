package watch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"tbgo/internal/format/tfevent"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
)

// Problem is something that was skipped, and what to do about it.
type Problem struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

const (
	maxProblems       = 1000
	maxProblemsOfFile = 20
	// A live writer's buffer often ends inside a record, so only a file this old counts as cut short.
	cutShortAfter = 10 * time.Minute
)

func (b *Board) problems(snapshot *Snapshot) []Problem {
	problems := slices.Clone(b.refused)
	for _, k := range b.links {
		switch {
		case k.isRoot && k.isFile:
			problems = append(problems, Problem{Path: k.path, Cause: "This is a file, and not a directory.", Remedy: "Name its folder: " + source.Dir(k.path)})
		case isGone(k.err) && k.isRoot:
			remedy := "Check the path."
			if k.meant.path != "" {
				remedy = "Did you mean " + k.meant.path + "?"
			}
			problems = append(problems, Problem{Path: k.path, Cause: missingCause(k.err), Remedy: remedy + " It is picked up as soon as it appears."})
		case isGone(k.err):
			problems = append(problems, Problem{Path: k.path, Cause: "This link's target does not exist.", Remedy: "Remove the link, or restore its target."})
		}
	}
	for _, n := range b.nodes {
		if n.hung {
			problems = append(problems, Problem{Path: n.path, Cause: "The file system is not answering.", Remedy: "Check the mount. Reading resumes by itself."})
		} else if n.err != nil && !isGone(n.err) && !errors.Is(n.err, source.ErrNotRegular) {
			problems = append(problems, accessProblem(n.path, n.err))
		}
	}
	for _, file := range b.files {
		if file.index != nil && len(problems) < 2*maxProblems {
			problems = appendDamage(problems, file.index, b.library.options.Once)
		}
	}
	for _, run := range snapshot.Runs {
		problems = append(problems, run.content.problems...)
	}
	if err := b.library.store.Err(); err != nil {
		problems = append(problems, Problem{
			Path: os.TempDir(), Cause: "Points beyond --max_memory stay in memory: " + reason(err) + ".", Remedy: "Point TMPDIR at a disk with room.",
		})
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Offset, b.Offset), strings.Compare(a.Cause, b.Cause))
	})
	if problems = slices.Compact(problems); len(problems) > maxProblems {
		problems = append(problems[:maxProblems], Problem{
			Path: b.roots[0].Path, Cause: fmt.Sprintf("There are more problems than the %d listed.", maxProblems), Remedy: "Run tbgo doctor on a smaller folder.",
		})
	}
	return problems
}

func missingCause(err error) string {
	if _, local := errors.AsType[*fs.PathError](err); local || errors.Unwrap(err) == nil {
		return "This directory does not exist."
	}
	return sentence(err.Error())
}

// reason leaves out the path, which a problem has already.
func reason(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err.Error()
	}
	return err.Error()
}

func sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

func accessProblem(path string, err error) Problem {
	problem := Problem{Path: path, Cause: "It cannot be read: " + reason(err) + ".", Remedy: "Reading is tried again by itself."}
	_, crashed := errors.AsType[crashError](err)
	switch {
	case crashed:
		problem.Remedy = "Please report this as a bug in tbgo."
	case errors.Is(err, fs.ErrPermission) && source.IsURL(path):
		problem.Remedy = "Check the credentials, and that they may list and read this location."
	case errors.Is(err, fs.ErrPermission):
		problem.Remedy = "Ask its owner for read access, or skip it with --exclude."
	case isLoop(err):
		problem.Cause, problem.Remedy = "This link leads back to itself.", "Remove the link."
	}
	return problem
}

func appendDamage(problems []Problem, file *index.File, once bool) []Problem {
	add := func(offset int64, remedy, format string, args ...any) {
		problems = append(problems, Problem{Path: file.Path, Offset: offset, Cause: sentence(fmt.Sprintf(format, args...)), Remedy: remedy})
	}
	for i, gap := range file.Gaps {
		if i == maxProblemsOfFile {
			add(gap.Offset, damageRemedy(0), "%d more damaged ranges were skipped", int64(len(file.Gaps)-i)+file.MoreGaps)
			break
		}
		add(gap.Offset, damageRemedy(gap.Cause), "%s; %d bytes were skipped, and what follows is shown", gap.Cause.Error(), gap.End-gap.Offset)
	}
	switch rest := file.Size - file.End; {
	case file.Tail == 0:
	case file.Tail == tfevent.CutShort:
		if once || time.Since(file.ModTime) > cutShortAfter {
			add(file.End, "If the job has ended, it was killed or the disk was full; all before this point is shown. Otherwise wait.",
				"the file ends inside a record (%d bytes)", rest)
		}
	case file.End == 0 && file.Tail != tfevent.Zeros:
		add(0, notEventsRemedy(file.Path), "the file holds no valid event: %s", file.Tail.Error())
	default:
		add(file.End, damageRemedy(file.Tail), "%s; the last %d bytes are not shown", file.Tail.Error(), rest)
	}
	if file.Refused > 0 {
		add(file.RefusedAt, "Log fewer or shorter tags.", "%d values were left out: a tag may have %d bytes, and a file %d series",
			file.Refused, index.MaxTagLength, index.MaxEntries)
	}
	return problems
}

func damageRemedy(cause tfevent.Damage) string {
	switch cause {
	case tfevent.Zeros:
		return "On a network file system the bytes may still arrive, and are then read. Otherwise a node crashed while writing."
	case tfevent.TooLarge:
		return "Log smaller values."
	}
	return "If an intact copy exists, copy it over this file. Give each process its own file."
}

func notEventsRemedy(name string) string {
	switch path.Ext(name) {
	case ".gz", ".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst":
		return "Unpack it."
	}
	return "If it is a Git LFS pointer, run git lfs pull. If it was copied as text, copy it again as binary."
}

// Diagnosis returns the problems, and one more if nothing else says why there are no runs.
func (s *Snapshot) Diagnosis() []Problem {
	problems := append([]Problem{}, s.Problems...)
	if s.empty != "" && len(s.roots) > 0 && !slices.ContainsFunc(problems, func(p Problem) bool { return p.Path == s.roots[0].Path }) {
		problems = append(problems, Problem{
			Path: s.roots[0].Path, Cause: s.empty, Remedy: "Name the directory that the training script writes to, or one above it.",
		})
	}
	return problems
}

// explainEmpty says, for each root, what was looked for and what was found.
func (b *Board) explainEmpty(snapshot *Snapshot) string {
	var lines []string
	searched := false
	for _, root := range b.roots {
		k := b.library.roots[root.Path]
		at := slices.IndexFunc(snapshot.Problems, func(p Problem) bool { return p.Path == root.Path || k != nil && p.Path == k.target })
		if at >= 0 {
			problem := snapshot.Problems[at]
			lines = append(lines, fmt.Sprintf("No event files (*tfevents*) in %s. %s %s", root.Path, problem.Cause, problem.Remedy))
		} else {
			lines, searched = append(lines, fmt.Sprintf("No event files (*tfevents*) in %s or below it.", root.Path)), true
		}
	}
	if searched {
		files := 0
		for _, f := range b.visited {
			files += f.others + len(f.sideNames)
		}
		found := fmt.Sprintf("Looked in %s and found %s.", count(len(b.visited), "folder"), count(files, "other file"))
		if len(snapshot.Problems) > 0 {
			found += fmt.Sprintf(" Met %s, such as %s: %s", count(len(snapshot.Problems), "problem"), snapshot.Problems[0].Path, snapshot.Problems[0].Cause)
		}
		lines = append(lines, found+" Runs appear as soon as a writer flushes its first event.")
	}
	return strings.Join(lines, " ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
