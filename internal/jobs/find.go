package jobs

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"tbgo/internal/format/joblog"
	"tbgo/internal/jobs/slurm"
	"tbgo/internal/logs"
	"tbgo/internal/source"
	"tbgo/internal/util/parallel"
	"tbgo/internal/util/userdir"
)

const (
	// levelsAbove is how far above the logs a submit directory is looked for.
	levelsAbove = 3
	// A folder that is not named like one for outputs may be a data set, so only its first names are read.
	mostNames, firstNames, mostSiblings = 200_000, 256, 64
	// The folders outside the board are listed again after rescanAfter, or rescanRest times as long as that took.
	rescanAfter, rescanRest = 5 * time.Second, 100
)

var outputFolder = regexp.MustCompile(`(?i)slurm|sbatch|submitit|^\.?(pbs|lsf|(job|batch)s?([-_].*)?|(.*[-_])?logs?|(std)?(out|err)(put|or)?s?)$`)

// finder finds output files, and reads each version once.
type finder struct {
	known map[string]*output
	// around are the outputs outside the board, as of the last scan, which was made for these anchors.
	around  []output
	anchors []string
	// named are the further ones that this answer names.
	named    []output
	answer   *slurm.Answer
	nextScan time.Time
	// folders are those that have been listed since the last scan.
	folders folders
}

// anchorsOf returns the real paths of the board's directories, and of those that are linked into them.
func anchorsOf(snapshot *logs.Snapshot) (anchors []string) {
	for _, root := range snapshot.Roots() {
		if resolved, err := source.Resolve(root.Path); err == nil && !source.IsURL(root.Path) {
			anchors = append(anchors, resolved)
		}
	}
	for _, run := range snapshot.Parts {
		dir := run.RealPlace()
		if source.IsURL(dir) || slices.ContainsFunc(anchors, func(anchor string) bool { return source.Within(dir, anchor) }) {
			continue
		}
		for typed := run.Relative(); strings.Contains(typed, "/") && path.Base(typed) == path.Base(dir); typed = path.Dir(typed) {
			dir = path.Dir(dir)
		}
		anchors = append(anchors, dir)
	}
	return anchors
}

// list returns the outputs in the board's directories and around them.
func (f *finder) list(snapshot *logs.Snapshot, anchors []string, now time.Time) (found []output) {
	for _, folder := range snapshot.Folders {
		for _, file := range folder.FilesOf(joblog.Format{}) {
			if name, _ := joblog.ParseName(file.Name); !folder.Duplicate {
				found = append(found, output{path: source.Join(folder.Path, file.Name), shown: path.Join(folder.Name, file.Name), name: name, info: file.Info})
			}
		}
	}
	if !now.Before(f.nextScan) || !slices.Equal(anchors, f.anchors) {
		began := time.Now()
		f.around, f.anchors, f.answer = scanAround(snapshot, anchors, found), anchors, nil
		f.folders = folders{}
		f.nextScan = now.Add(max(rescanAfter, rescanRest*time.Since(began)))
	}
	return append(found, f.around...)
}

// read adds the outputs that the scheduler names to those listed, and returns all with their digests.
func (f *finder) read(listed []output, answer *slurm.Answer) []*output {
	if answer != f.answer {
		f.named, f.answer = namedBy(answer, f.anchors, listed), answer
	}
	return f.digested(append(listed, f.named...))
}

// digested reads the files that have changed, and leaves out those that are no text or not the user's to read.
func (f *finder) digested(found []output) []*output {
	all, known := make([]*output, 0, len(found)), make(map[string]*output, len(found))
	var changed []*output
	for i := range found {
		file := &found[i]
		if known[file.path] != nil {
			continue
		}
		if earlier := f.known[file.path]; earlier != nil && earlier.info == file.info && earlier.digest != nil {
			file.digest, file.private = earlier.digest, earlier.private
		} else {
			changed = append(changed, file)
		}
		all, known[file.path] = append(all, file), file
	}
	f.known = known
	// Reading never fails as a whole: each file keeps its own error.
	_ = parallel.Each(len(changed), min(2*runtime.GOMAXPROCS(0), 8), func(i int) error { changed[i].read(); return nil })
	return slices.DeleteFunc(all, func(file *output) bool {
		return file.digest == nil && (file.private || os.IsNotExist(file.err)) || file.digest != nil && file.digest.Binary
	})
}

// scan gathers the user's own outputs that the board does not show by itself.
type scan struct {
	root    string
	anchors []string
	listed  map[string]bool
	found   []output
}

func scanAround(snapshot *logs.Snapshot, anchors []string, inside []output) []output {
	if len(anchors) == 0 {
		return nil
	}
	s := &scan{root: anchors[0], anchors: anchors, listed: map[string]bool{}}
	home, _ := os.UserHomeDir() // Without one, only the number of levels bounds the search.
	hasOwn := len(anchors) == len(snapshot.Roots()) && slices.ContainsFunc(inside, func(file output) bool { return file.name.Job != "" && !file.name.Doubtful })
	for _, anchor := range anchors {
		// The nearest level with outputs is taken for the submit directory.
		stray := hasOwn
		for dir, level := anchor, 0; level < levelsAbove && dir != home; level++ {
			if dir = path.Dir(dir); isEveryones(dir) {
				break
			}
			stray = s.addLevel(dir, stray) || stray
		}
	}
	return s.found
}

func namedBy(answer *slurm.Answer, anchors []string, listed []output) []output {
	if len(anchors) == 0 {
		return nil
	}
	s, named := &scan{root: anchors[0]}, map[string]bool{}
	for _, file := range listed {
		named[path.Base(file.path)+"\x00"+file.name.Job] = true
	}
	for _, job := range answer.Jobs {
		for _, file := range []string{job.Output, job.Errors} {
			name, _ := joblog.ParseName(path.Base(file))
			// Only a name with the job's id is sure to be this job's file, and no earlier one's.
			if key := path.Base(file) + "\x00" + name.Job; file != "" && job.Start > 0 && (name.Job == "" || !named[key]) {
				named[key] = true
				s.add(file, name, true)
			}
		}
	}
	return s.found
}

// addLevel looks in a folder above the logs and in the folders there, and reports whether it looks like a submit directory.
func (s *scan) addLevel(dir string, stray bool) bool {
	before := len(s.found)
	siblings := 0
	for _, name := range s.addFolder(dir, mostNames, stray) {
		if sibling := path.Join(dir, name); outputFolder.MatchString(name) {
			below := s.addFolder(sibling, mostNames, stray)
			for _, name := range below[:min(len(below), mostSiblings)] {
				s.addFolder(path.Join(sibling, name), firstNames, stray || !outputFolder.MatchString(name))
			}
		} else if siblings++; siblings <= mostSiblings && name[0] != '.' {
			s.addFolder(sibling, firstNames, true)
		}
	}
	return slices.ContainsFunc(s.found[before:], func(file output) bool { return !file.stray && !file.name.Doubtful })
}

// addFolder takes the outputs whose names hold a job's id, and returns the folders.
func (s *scan) addFolder(dir string, names int, stray bool) (folders []string) {
	if s.listed[dir] || slices.Contains(s.anchors, dir) {
		return nil
	}
	s.listed[dir] = true
	handle, err := os.Open(dir)
	if err != nil {
		return nil // It is someone else's.
	}
	defer handle.Close()
	entries, _ := handle.ReadDir(names) // What was read before an error still counts.
	if slices.ContainsFunc(entries, func(entry os.DirEntry) bool { name, _ := joblog.ParseName(entry.Name()); return name.Job != "" }) {
		more, _ := handle.ReadDir(mostNames)
		entries = append(entries, more...)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, entry.Name())
		} else if name, _ := joblog.ParseName(entry.Name()); name.Job != "" {
			s.add(path.Join(dir, entry.Name()), name, stray)
		}
	}
	slices.Sort(folders)
	return folders
}

func (s *scan) add(file string, name joblog.Name, stray bool) {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || !userdir.Owns(info) {
		return
	}
	shown, _ := filepath.Rel(s.root, file) // Both are absolute.
	s.found = append(s.found, output{
		path: file, shown: shown, name: name, info: source.Info{Size: info.Size(), ModTime: info.ModTime()}, outside: true, stray: stray,
	})
}
