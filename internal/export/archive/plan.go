package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"tbgo/internal/analysis/projector"
	"tbgo/internal/format"
	"tbgo/internal/format/known"
	"tbgo/internal/logs"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
)

// An item is one file of the archive.
type item struct {
	// produce, if set, writes a file that the logs do not have in this form.
	produce  func(context.Context, io.Writer) error
	database format.Database
	isEvents bool
	// from, if set, is where the file lies outside the root.
	from string
}

// plan lists the files to copy, by their paths below the root.
type plan struct {
	root  string
	items map[string]item
	// real has the same logs by the paths that their problems name.
	real map[string]bool
}

func (p *plan) relative(file string) string {
	return path.Clean("./" + strings.TrimPrefix(file, p.root))
}

func (p *plan) add(file string) { p.items[p.relative(file)] = p.items[p.relative(file)] }

// makePlan takes what some dashboard reads, so that checkpoints are left out whatever they are called.
func makePlan(snapshot *logs.Snapshot, dest string, result *Result) *plan {
	p := &plan{root: snapshot.Roots()[0].Path, items: map[string]item{}, real: map[string]bool{}}
	for _, file := range snapshot.LogFiles() {
		if err := p.addLog(file); err != nil {
			result.Failures = append(result.Failures, file.TypedPath+": its media cannot be listed: "+format.Reason(err))
		}
	}
	p.addSideFiles(snapshot.Folders)
	for _, problem := range snapshot.Problems {
		line := problem.Path + ": " + problem.Cause
		if p.losesNothing(problem.Path) {
			result.Warnings = append(result.Warnings, line)
		} else {
			result.Failures = append(result.Failures, line)
		}
	}
	result.Warnings = append(result.Warnings, warnOfOtherNames(snapshot)...)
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
		for _, lost := range packed.Lost {
			result.Failures = append(result.Failures, run.Path+": part of an embedding is left out: "+lost)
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

// addLog takes a tracker's log with the files that it points to.
func (p *plan) addLog(file logs.LogFile) error {
	added := item{}
	added.database, _ = file.Format.(format.Database)
	added.isEvents = slices.ContainsFunc(file.Logs, func(log *index.Log) bool {
		return log.Facts.About.Standing.OnlyGrows() && log.Facts.About.Role == format.Main
	})
	p.items[p.relative(file.TypedPath)], p.real[file.Path] = added, true
	attachments, err := file.Attachments()
	for _, attachment := range attachments {
		p.add(attachment)
	}
	return err
}

// warnOfOtherNames tells of runs that several paths lead to. Each is copied once, or it would become two runs.
func warnOfOtherNames(snapshot *logs.Snapshot) []string {
	count, example := 0, ""
	for _, run := range snapshot.Parts {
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
func (p *plan) addSideFiles(folders []*logs.Folder) {
	for _, folder := range folders {
		if folder.Duplicate {
			continue
		}
		for _, file := range folder.Files {
			isEmbeddings := file.Format == known.Embeddings{} && path.Ext(file.Name) != ".pbtxt"
			if !isEmbeddings && file.Format != (known.ArchiveLabels{}) && p.relative(source.Join(folder.Path, file.Name)) != known.ArchivedJobsName {
				p.add(source.Join(folder.Path, file.Name))
			}
		}
	}
}

// losesNothing is true of a problem within a file that is copied as it is, and of a dead link, which has nothing to lose.
func (p *plan) losesNothing(place string) bool {
	_, err := source.Stat(place)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP) {
		return true
	}
	if p.real[place] {
		return true
	}
	for name := range p.items {
		if path.Base(name) == path.Base(place) && realPath(source.Join(p.root, name)) == realPath(place) {
			return true
		}
	}
	return false
}
