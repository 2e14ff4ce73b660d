package jobs

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format/joblog"
	"tbgo/internal/source"
)

// existing returns a path's real one, or "" if there is nothing.
func (s *survey) existing(file string) string {
	resolved, known := s.resolved[file]
	if !known && file != "" {
		if found, err := source.Resolve(file); err == nil {
			resolved = found
		}
		s.resolved[file] = resolved
	}
	return resolved
}

func (s *survey) resolve(file string) string { return cmp.Or(s.existing(file), file) }

func (s *survey) isOnBoard(file string) bool {
	return slices.ContainsFunc(s.anchors, func(anchor string) bool { return source.Within(file, anchor) })
}

// isNear reports whether a working directory lies in the board's directories, or not far above one.
func (s *survey) isNear(dir string) bool {
	return dir != "" && (s.isOnBoard(dir) || slices.ContainsFunc(s.anchors, func(anchor string) bool {
		return source.Within(anchor, dir) && strings.Count(anchor[len(dir):], "/") <= levelsAbove
	}))
}

// workDirOf returns the real path of the folder in which a job was started, or "".
func (s *survey) workDirOf(d *dossier) string {
	if at := len(d.records) - 1; at >= 0 && d.records[at].Wrapped && d.records[at].Dir != "" {
		return d.records[at].Dir
	} else if d.scheduled != nil {
		return s.resolve(d.scheduled.WorkDir)
	}
	return ""
}

// project tells the board's own jobs from the user's others.
type project struct {
	survey *survey
	// submitDirs are those from which its jobs are started.
	submitDirs map[string]bool
	// repositories are the git work trees that hold the board's directories.
	repositories []string
	// homes are the folders in which the jobs of its runs were started, or have their outputs.
	homes map[string]bool
}

// projectOf takes the folders from which the board's runs were started, and the nearest above the logs from which any job was.
func (s *survey) projectOf(listed []*dossier) project {
	p, started := project{survey: s, submitDirs: map[string]bool{}, homes: map[string]bool{}}, map[string]bool{}
	for _, d := range listed {
		if len(d.trainings) > 0 {
			p.homes[s.homeOf(d)] = true
		}
		if dir := s.workDirOf(d); dir != "" {
			started[dir], p.submitDirs[dir] = true, p.submitDirs[dir] || len(d.trainings) > 0
		}
	}
	home, _ := os.UserHomeDir() // A repository there holds settings, and is no project.
	for _, anchor := range s.anchors {
		found := len(started) == 0
		for dir, level := anchor, 0; level <= levelsAbove; dir, level = path.Dir(dir), level+1 {
			if !found && started[dir] {
				p.submitDirs[dir], found = true, true
			}
			for submitDir, ours := range p.submitDirs {
				found = found || ours && source.Within(submitDir, dir) && dir != anchor
			}
			if dir != home && s.existing(path.Join(dir, ".git")) != "" {
				p.repositories = append(p.repositories, dir)
				break
			}
		}
	}
	return p
}

func (p project) inRepository(file string) bool {
	return slices.ContainsFunc(p.repositories, func(root string) bool { return source.Within(file, root) })
}

// liesBelowSubmitDir is true of a project's folder of scripts. Below a home there are other projects.
func (p project) liesBelowSubmitDir(dir string) bool {
	home, _ := os.UserHomeDir() // Without one, no folder is it.
	parent := path.Dir(dir)
	return parent != home && p.submitDirs[parent]
}

func (p project) has(d *dossier) bool {
	s := p.survey
	if len(d.trainings) > 0 || d.offered || d.archived != nil || slices.ContainsFunc(d.outputs, func(file *output) bool { return !file.outside }) {
		return true
	}
	var written []string
	for _, record := range d.records {
		written = append(written, record.Logs...)
	}
	if len(written) > 0 && !slices.ContainsFunc(written, s.isOnBoard) || s.isSiblings(d) {
		return false
	}
	// The folder above a project serves those beside it too.
	if home := s.homeOf(d); len(written) == 0 && !p.homes[home] && s.liesApart(home, func(f fork) bool { return f.ours }) && !slices.ContainsFunc(s.writtenBy(d), s.isOnBoard) {
		return false
	}
	if dir := s.workDirOf(d); dir != "" {
		return p.submitDirs[dir] || s.isOnBoard(dir) || p.inRepository(dir) || p.liesBelowSubmitDir(dir)
	}
	return len(p.repositories) == 0 || slices.ContainsFunc(d.outputs, func(file *output) bool { return p.inRepository(file.path) })
}

// otherProjects returns the folders near the board in which some job says that it writes to a folder there that is not the board's.
func (s *survey) otherProjects(all []*dossier) map[string]bool {
	others := map[string]bool{}
	for _, d := range all {
		for _, file := range d.outputs {
			if dir := path.Dir(file.path); file.stray && file.digest != nil && !others[dir] {
				others[dir] = slices.ContainsFunc(file.digest.Paths, func(printed joblog.Path) bool {
					if !printed.Written {
						return false
					}
					found := s.existing(path.Join(dir, printed.Name))
					return found != "" && found != dir && source.Within(found, dir) && !s.isOnBoard(found)
				})
			}
		}
	}
	return others
}
