package jobs

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"tbgo/internal/format"
	"tbgo/internal/format/known"
	"tbgo/internal/format/printed"
	"tbgo/internal/jobs/slurm"
)

var (
	// projectFiles, and files with codeEndings, show that a folder is a project's own.
	projectFiles  = strings.Fields(".git .hg pyproject.toml setup.cfg environment.yml")
	codeEndings   = strings.Fields(".py .ipynb .jl .R .sbatch .slurm")
	scriptEndings = strings.Fields(".sh .bash .sbatch .slurm .slrm .sl .sb .job .batch .sub .cmd .run .script")
)

// folder is what the names in a folder say.
type folder struct {
	// isRoot is set if it has one of the projectFiles.
	isRoot, hasCode, hasLogs bool
	// scripts are the paths of files that may be batch scripts, and scriptFolders those of folders that may hold more.
	scripts, scriptFolders []string
	// patterns are the names that the scripts give their outputs. They are nil until those have been read.
	patterns []*slurm.OutputName
}

// folders lists each folder once.
type folders map[string]*folder

func (all folders) at(dir string) *folder {
	f := all[dir]
	if f != nil {
		return f
	}
	f = new(folder)
	all[dir] = f
	handle, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return f // It is no folder, or someone else's.
	}
	defer handle.Close()
	entries, _ := handle.ReadDir(mostNames) // What was read before an error still counts.
	for _, entry := range entries {
		name, ending := entry.Name(), path.Ext(entry.Name())
		f.isRoot = f.isRoot || slices.Contains(projectFiles, name)
		f.hasCode = f.hasCode || f.isRoot || slices.Contains(codeEndings, ending)
		switch {
		case entry.IsDir() && (strings.Contains(name, "script") || outputFolder.MatchString(name)):
			f.scriptFolders = append(f.scriptFolders, path.Join(dir, name))
		case entry.IsDir(), ending == ".out", ending == ".err":
		case slices.Contains(scriptEndings, ending):
			f.scripts = append(f.scripts, path.Join(dir, name))
		case !f.hasLogs:
			f.hasLogs = slices.ContainsFunc(known.Logs, func(log format.Log) bool {
				_, isPrinted := log.(printed.Format)
				return !isPrinted && log.Claim(dir, name) >= format.Likely
			})
		}
	}
	slices.Sort(f.scripts)
	slices.Sort(f.scriptFolders)
	return f
}

// patternsIn returns the names that a folder's batch scripts give their outputs.
func (all folders) patternsIn(dir string) []*slurm.OutputName {
	f := all.at(dir)
	if f.patterns == nil {
		f.patterns = []*slurm.OutputName{}
		for _, script := range f.scripts[:min(len(f.scripts), firstNames)] {
			f.patterns = append(f.patterns, slurm.OutputNamesIn(openingOf(script))...)
		}
	}
	return f.patterns
}

// patternsAround returns those of the nearest folder, at or above an output's, that has batch scripts in it or in a folder for them.
func (all folders) patternsAround(dir string) (patterns []*slurm.OutputName) {
	for level := 0; level < levelsAbove && len(patterns) == 0 && !isEveryones(dir); dir, level = path.Dir(dir), level+1 {
		patterns = slices.Clone(all.patternsIn(dir))
		below := all.at(dir).scriptFolders
		for _, each := range below[:min(len(below), mostSiblings)] {
			patterns = append(patterns, all.patternsIn(each)...)
		}
	}
	return patterns
}

// isEveryones is true of a folder such as /tmp, and of what is no folder of this machine.
func isEveryones(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || dir == "/" || info.Mode()&os.ModeSticky != 0
}

// openingOf returns "" for what cannot be read, since a script only adds to the evidence.
func openingOf(script string) string {
	const size = 8 << 10
	file, err := os.OpenFile(script, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.NewSectionReader(file, 0, size))
	return string(text)
}
