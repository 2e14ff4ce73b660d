package logs

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"tbgo/internal/format"
	"tbgo/internal/format/config"
	"tbgo/internal/source"
)

// Place is a directory with files of some format, as one path of a board reaches it.
type Place struct {
	Root     Root
	Relative string // below the root
	// RealPath is the directory with every link followed, and Links the number of links on the way from the root.
	RealPath string
	Links    int
	// Files and SideFiles are sorted by name.
	Files     []*File
	SideFiles []*SideFile
}

// Findings are all that has been read of a board.
type Findings struct {
	Roots  []Root
	Places []Place
	// Problems are those of paths and log files.
	Problems []format.Problem
	// PassedOver is as in a Snapshot.
	PassedOver []format.Problem
	Progress
	// Now tells which logs are still growing, in Unix seconds.
	Now float64
	// ExplainEmpty says why there is no run.
	ExplainEmpty func([]format.Problem) string
}

// MaxProblems is the most that a snapshot lists.
const MaxProblems = 1000

// NewSnapshot returns the snapshot of a board of which nothing has been read.
func NewSnapshot(roots []Root, version int64) *Snapshot {
	return &Snapshot{Version: version, Progress: Progress{Loading: true}, roots: roots, settings: new(settingsTable), regrouped: new(regrouping)}
}

// Assemble makes the next snapshot of a board, and reuses what it can of the previous one.
// It returns the previous one itself if nothing has changed. It reads no log, and stored points only to find copies among formats.
func Assemble(found *Findings, previous *Snapshot, version int64) *Snapshot {
	return assemble(found, nil, previous, version)
}

type regrouping struct {
	sync.Mutex
	from, result *Snapshot
	choices      FormatChoices
}

// Regrouped returns the snapshot with its formats merged or kept apart as the user chose.
func (s *Snapshot) Regrouped(choices FormatChoices) *Snapshot {
	if len(choices) == 0 || s.found == nil {
		return s
	}
	last := s.regrouped
	last.Lock()
	defer last.Unlock()
	if last.from != s || !maps.EqualFunc(last.choices, choices, maps.Equal) {
		last.from, last.choices, last.result = s, choices, assemble(s.found, choices, cmp.Or(last.result, s), s.Version)
	}
	return last.result
}

func assemble(found *Findings, choices FormatChoices, previous *Snapshot, version int64) *Snapshot {
	next := &Snapshot{
		Version: version, Progress: found.Progress, PassedOver: found.PassedOver, Folders: foldersOf(found.Places),
		roots: found.Roots, found: found, regrouped: previous.regrouped,
	}
	sameSettings := slices.EqualFunc(next.Folders, previous.Folders, sameConfigurations)
	next.compared = map[memoKey]*compared{}
	drafts := draftsOf(found.Places)
	for _, draft := range settle(drafts, found, choices, &copyMemo{earlier: previous.compared, latest: next.compared}) {
		var earlier *Part
		if at, known := previous.searchRuns(draft.name); known {
			earlier = previous.Parts[at]
		}
		run := draft.finish(earlier)
		sameSettings = sameSettings && earlier != nil && (run == earlier || sameFacts(run, earlier))
		next.add(run)
	}
	next.settings = previous.settings
	if !sameSettings || next.Shape != previous.Shape {
		next.settings = new(settingsTable)
	}
	next.Problems = next.listProblems(found.Problems)
	if len(next.Parts) == 0 && !next.Loading {
		next.empty = found.ExplainEmpty(next.Problems)
	}
	if next.sameAs(previous) {
		return previous
	}
	return next
}

func (s *Snapshot) add(run *Part) {
	s.Parts = append(s.Parts, run)
	s.Shape += run.shape
	for _, name := range run.OtherNames {
		if s.otherNames == nil {
			s.otherNames = map[string]*Part{}
		}
		s.otherNames[name] = run
	}
}

func sameFacts(a, b *Part) bool {
	return slices.Equal(a.OtherNames, b.OtherNames) && slices.EqualFunc(a.Logs, b.Logs, func(x, y *Log) bool { return x.Facts == y.Facts })
}

func sameConfigurations(a, b *Folder) bool {
	return a.Name == b.Name && (slices.Equal(a.Files, b.Files) || slices.Equal(a.FilesOf(config.Format{}), b.FilesOf(config.Format{})))
}

func (s *Snapshot) sameAs(other *Snapshot) bool {
	return s.Progress == other.Progress && s.empty == other.empty && slices.Equal(s.Parts, other.Parts) && slices.Equal(s.Problems, other.Problems) &&
		slices.EqualFunc(s.Folders, other.Folders, func(a, b *Folder) bool {
			return a.Name == b.Name && a.Path == b.Path && a.Duplicate == b.Duplicate && slices.Equal(a.Files, b.Files)
		})
}

var hashSeed = maphash.MakeSeed()

func (d *draft) finish(earlier *Part) *Part {
	var earlierContent *content
	if earlier != nil {
		sameLogs := slices.EqualFunc(earlier.Logs, d.logs, func(a *Log, b placedLog) bool { return a == b.Log })
		if earlier.root == d.root && sameLogs && slices.Equal(earlier.OtherNames, d.otherNames) && slices.Equal(earlier.Copies, d.copies) {
			return earlier
		}
		earlierContent = earlier.content
	}
	logs := plainLogs(d.logs)
	c := newContent(logs, earlierContent)
	run := &Part{
		Name: d.name, Path: source.Join(d.root.Path, d.relative), OtherNames: d.otherNames, Copies: d.copies, Series: c.series, Logs: logs,
		root: d.root, content: c, shape: maphash.Comparable(hashSeed, [2]uint64{maphash.String(hashSeed, d.name), c.shape}),
	}
	for _, log := range d.logs {
		run.FilePaths = append(run.FilePaths, log.typedPath())
	}
	if !logs[0].about().Standing.PlaceIsFolder() || d.isNamedByFile {
		run.Path = source.Dir(run.FilePaths[0])
	}
	return run
}

func foldersOf(places []Place) (folders []*Folder) {
	type reached struct {
		folder *Folder
		links  int
	}
	mostDirect := map[string]reached{}
	for _, place := range places {
		if len(place.SideFiles) == 0 {
			continue
		}
		folder := &Folder{Name: place.Root.nameOf(format.EscapeInvalid(place.Relative)), Path: source.Join(place.Root.Path, place.Relative), Files: place.SideFiles}
		folders = append(folders, folder)
		other, known := mostDirect[place.RealPath]
		if known && compareDirectness(other.links, other.folder.Name, place.Links, folder.Name) <= 0 {
			folder.Duplicate = true
			continue
		}
		if known {
			other.folder.Duplicate = true
		}
		mostDirect[place.RealPath] = reached{folder: folder, links: place.Links}
	}
	slices.SortStableFunc(folders, func(a, b *Folder) int { return strings.Compare(a.Name, b.Name) })
	return folders
}

func (s *Snapshot) listProblems(problems []format.Problem) []format.Problem {
	for _, run := range s.Parts {
		problems = append(problems, run.content.problems...)
	}
	for _, folder := range s.Folders {
		for _, file := range folder.Files {
			// A checkpoint's or a data set's configuration is no run's.
			if len(file.Problems) > 0 && (file.Format != config.Format{} || s.hasRunAtOrBelow(placeDescribedBy(folder))) {
				problems = append(problems, file.Problems...)
			}
		}
	}
	slices.SortFunc(problems, func(a, b format.Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Offset, b.Offset), strings.Compare(a.Cause, b.Cause))
	})
	problems = slices.Compact(problems)
	if len(problems) > MaxProblems {
		problems = append(problems[:MaxProblems], format.Problem{
			Path: problems[MaxProblems].Path, Cause: fmt.Sprintf("There are more problems than the %d listed.", MaxProblems), Remedy: "Run tbgo doctor on a smaller folder.",
		})
	}
	return problems
}

func (s *Snapshot) hasRunAtOrBelow(place string) bool {
	at, _ := s.searchRuns(place + "/")
	return place == "." && len(s.Parts) > 0 || s.Part(place) != nil || at < len(s.Parts) && strings.HasPrefix(s.Parts[at].Name, place+"/")
}
