package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"tbgo/internal/analysis/profile"
	"tbgo/internal/analysis/projector"
	"tbgo/internal/source"
	"tbgo/internal/watch"
)

// maxOtherYAML tells a configuration from data.
const maxOtherYAML = 1 << 20

var keptName = regexp.MustCompile(`^(hparams|params|config|args)\.(ya?ml|json)$|^projector_config\.pbtxt$|\.(out|profile-empty)$`)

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
func makePlan(snapshot *watch.Snapshot, dest string, result *Result) *plan {
	p := &plan{root: snapshot.Roots()[0].Path, items: map[string]item{}}
	indexed := map[string]bool{}
	for _, run := range snapshot.Runs {
		for _, file := range run.Files {
			p.items[p.relative(source.Join(run.Path, path.Base(file.Path)))], indexed[file.Path] = item{isEvents: true}, true
		}
	}
	for _, problem := range snapshot.Problems {
		line := problem.Path + ": " + problem.Cause
		if indexed[problem.Path] || leadsNowhere(problem.Path) {
			result.Warnings = append(result.Warnings, line)
		} else {
			result.Failures = append(result.Failures, line)
		}
	}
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

func (p *plan) addSideFiles(folders []*watch.Folder) {
	var searched []profile.Folder
	for _, folder := range folders {
		searched = append(searched, profile.Folder{Name: folder.Name, Path: folder.Path, Files: folder.Files})
		// TensorBoard's own profiler reads files there that tbgo does not.
		isCapture := strings.HasSuffix(source.Dir(folder.Path), "/plugins/profile")
		for _, name := range folder.Files {
			if file := source.Join(folder.Path, name); (isCapture || keptName.MatchString(name) || isSmallYAML(file)) && !leadsNowhere(file) {
				p.add(file)
			}
		}
	}
	captures, _ := new(profile.Finder).Find(searched)
	for _, capture := range captures {
		for _, file := range capture.Files() {
			p.add(file.Path)
		}
	}
}

// leadsNowhere is true of a dead link, which has nothing to lose.
func leadsNowhere(file string) bool {
	_, err := source.Stat(file)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ELOOP)
}

func isSmallYAML(file string) bool {
	if extension := path.Ext(file); extension != ".yaml" && extension != ".yml" {
		return false
	}
	info, err := source.Stat(file)
	return err == nil && info.Size <= maxOtherYAML
}
