package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"tbgo/internal/analysis/projector"
	"tbgo/internal/format/known"
	"tbgo/internal/runs"
	"tbgo/internal/source"
)

// An item is one file of the archive.
type item struct {
	// produce, if set, writes a file that the logs do not have in this form.
	produce  func(context.Context, io.Writer) error
	isEvents bool
}

// plan lists the files to copy, by their paths below the root.
type plan struct {
	root  string
	items map[string]item
}

func (p *plan) relative(file string) string {
	return path.Clean("./" + strings.TrimPrefix(file, p.root))
}

func (p *plan) add(file string) { p.items[p.relative(file)] = p.items[p.relative(file)] }

// makePlan takes what some dashboard reads, so that checkpoints are left out whatever they are called.
func makePlan(snapshot *runs.Snapshot, dest string, result *Result) *plan {
	p := &plan{root: snapshot.Roots()[0].Path, items: map[string]item{}}
	for _, run := range snapshot.Runs {
		for _, file := range run.FilePaths {
			p.items[p.relative(file)] = item{isEvents: true}
		}
	}
	for _, problem := range snapshot.Problems {
		line := problem.Path + ": " + problem.Cause
		if costsNoFile(problem.Path) {
			result.Warnings = append(result.Warnings, line)
		} else {
			result.Failures = append(result.Failures, line)
		}
	}
	result.Warnings = append(result.Warnings, warnOfOtherNames(snapshot)...)
	p.addSideFiles(snapshot.Folders)
	for _, run := range projector.Runs(snapshot) {
		packed, err := projector.Pack(run.Path, filepath.Join(dest, p.relative(run.Path)))
		if err != nil {
			result.Failures = append(result.Failures, err.Error())
		}
		for _, name := range packed.Files {
			p.add(source.Join(run.Path, name))
		}
		for name, produce := range packed.Made {
			p.items[p.relative(source.Join(run.Path, name))] = item{produce: produce}
		}
		if count := len(packed.Omitted); count > 1 {
			packed.Omitted[0] += fmt.Sprintf(" (and %d more)", count-1)
		}
		if len(packed.Omitted) > 0 {
			result.Warnings = append(result.Warnings, run.Path+": an embedding is left out: "+packed.Omitted[0])
		}
	}
	return p
}

// warnOfOtherNames tells of runs that several paths lead to. Each is copied once, or it would become two runs.
func warnOfOtherNames(snapshot *runs.Snapshot) []string {
	count, example := 0, ""
	for _, run := range snapshot.Runs {
		count += len(run.OtherNames)
		if example == "" && len(run.OtherNames) > 0 {
			example = run.OtherNames[0] + ", which is " + run.Name
		}
	}
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("links that lead to runs of the archive are left out: %d, such as %s", count, example)}
}

// addSideFiles leaves the projector's files to its own packing, which drops the models' weights.
func (p *plan) addSideFiles(folders []*runs.Folder) {
	for _, folder := range folders {
		if folder.Duplicate {
			continue
		}
		for _, file := range folder.Files {
			isEmbeddings := file.Format == known.Embeddings{} && path.Ext(file.Name) != ".pbtxt"
			if !isEmbeddings && file.Format != (known.ArchiveLabels{}) {
				p.add(source.Join(folder.Path, file.Name))
			}
		}
	}
}

// costsNoFile is true of a problem within a file, which is copied as it is, and of a dead link, which has nothing to lose.
func costsNoFile(place string) bool {
	info, err := source.Stat(place)
	return err == nil && !info.IsDir || errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP)
}
