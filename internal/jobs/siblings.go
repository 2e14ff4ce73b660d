package jobs

import (
	"os"
	"path"
	"slices"
	"strings"

	"tbgo/internal/source"
)

// This file tells a project from those beside it, with or without git. A project is a folder that holds code.

// fork is where the way to a path leaves the way to one of the board's directories.
type fork struct {
	// shared is set if a project holds both. Otherwise ours and theirs are set if one holds the board's directory, or the path.
	shared, ours, theirs bool
}

func (s *survey) forkTo(file, anchor string) (f fork) {
	home, _ := os.UserHomeDir() // What lies there belongs to no project.
	at := anchor
	for !source.Within(file, at) && at != "/" {
		at = path.Dir(at)
	}
	for dir, level := anchor, 0; level <= levelsAbove && dir != home && !isEveryones(dir); dir, level = path.Dir(dir), level+1 {
		// A loose script above the fork does not outweigh a nearer project.
		if found := s.folders.at(dir); found.hasCode {
			f.shared, f.ours = f.shared || dir == at || len(dir) < len(at) && (found.isRoot || !f.ours), true
		}
	}
	for dir := file; len(dir) > len(at) && dir != home && !f.shared && !f.theirs; dir = path.Dir(dir) {
		f.theirs = s.folders.at(dir).hasCode
	}
	f.shared = f.shared || at == anchor
	return f
}

// liesApart reports whether a folder shares a project with none of the board's directories, and its fork from each passes a test.
func (s *survey) liesApart(dir string, test func(fork) bool) bool {
	forks, known := s.forks[dir]
	if !known && path.IsAbs(dir) {
		for _, anchor := range s.anchors {
			forks = append(forks, s.forkTo(dir, anchor))
		}
		s.forks[dir] = forks
	}
	return len(forks) > 0 && !slices.ContainsFunc(forks, func(f fork) bool { return f.shared || !test(f) })
}

// homeOf returns the folder in which a job was started or, if that is not known, the one that has its output.
func (s *survey) homeOf(d *dossier) string {
	if dir := s.workDirOf(d); dir != "" || len(d.outputs) == 0 {
		return dir
	}
	return path.Dir(d.outputs[0].path)
}

// writtenBy returns the folders that a job says it writes to, as far as they exist.
func (s *survey) writtenBy(d *dossier) (dirs []string) {
	home := s.homeOf(d)
	for _, file := range d.outputs {
		if file.digest == nil {
			continue
		}
		for _, printed := range file.digest.Paths {
			if !printed.Written {
				continue
			}
			found := printed.Name
			if !strings.HasPrefix(found, "/") {
				if found = path.Join(home, printed.Name); s.existing(found) == "" && s.workDirOf(d) == "" {
					found = path.Join(path.Dir(home), printed.Name)
				}
			}
			if found = s.existing(found); found != "" {
				dirs = append(dirs, found)
			}
		}
	}
	return dirs
}

// isSiblings is true of a job without a run that was started in another project, or that says it logs in one and not on the board.
func (s *survey) isSiblings(d *dossier) bool {
	if len(d.trainings) > 0 || d.archived != nil || slices.ContainsFunc(d.outputs, func(file *output) bool { return !file.outside }) {
		return false
	}
	inAnother := func(f fork) bool { return f.ours && f.theirs }
	written := s.writtenBy(d)
	if slices.ContainsFunc(written, s.isOnBoard) {
		return false
	}
	home := s.homeOf(d)
	isAside := !slices.ContainsFunc(s.anchors, func(anchor string) bool { return source.Within(anchor, home) })
	return s.liesApart(home, inAnother) || slices.ContainsFunc(written, func(dir string) bool {
		// A project may keep some of its logs outside its own folder, but then does not start its jobs there.
		startsThere := isAside && source.Within(dir, home)
		return s.liesApart(dir, func(f fork) bool { return inAnother(f) || (!f.ours || startsThere) && s.folders.at(dir).hasLogs })
	})
}
