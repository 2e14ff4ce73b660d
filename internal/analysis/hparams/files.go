package hparams

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"tbgo/internal/source"
	"tbgo/internal/watch"
)

// configNames are the side files that hold hyperparameters; the earlier wins a key.
var configNames = []string{"hparams.yaml", "params.json", "config.yaml", "config.yml", "config.json", "args.json", "args.yaml"}

const hydraFolder = ".hydra"

const (
	// recheckAfter is how long a file is trusted without a stat, unless its folder is seen to change.
	recheckAfter = 15 * time.Second
	forgetAfter  = 10 * time.Minute
)

type configFile struct {
	lock     sync.Mutex
	revision uint64
	checked  time.Time
	info     source.Info
	values   Values
	problems []watch.Problem
	expiry   *time.Timer
}

// configFiles maps paths to their *configFile.
var configFiles sync.Map

func readConfig(folder *watch.Folder, name string) (Values, []watch.Problem) {
	file := source.Join(folder.Path, name)
	entry, _ := configFiles.LoadOrStore(file, new(configFile))
	c := entry.(*configFile)
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.expiry == nil {
		c.expiry = time.AfterFunc(forgetAfter, func() { configFiles.Delete(file) })
	}
	// A file with a problem may have been caught half written.
	if c.revision != folder.Revision || time.Since(c.checked) > recheckAfter || c.problems != nil {
		c.revision, c.checked = folder.Revision, time.Now()
		c.expiry.Reset(forgetAfter)
		c.refresh(file)
	}
	return c.values, c.problems
}

func (c *configFile) refresh(file string) {
	info, err := source.Stat(file)
	if err == nil && info == c.info {
		return
	}
	var data []byte
	if err == nil {
		data, err = source.ReadFile(file, MaxFileSize)
	}
	c.info, c.values, c.problems = source.Info{}, nil, nil
	if tooLarge, is := errors.AsType[*source.TooLargeError](err); is {
		c.problems = []watch.Problem{{
			Path:   file,
			Cause:  fmt.Sprintf("Its hyperparameters are not read: it has %d bytes, and the limit is %d.", tooLarge.Size, tooLarge.Limit),
			Remedy: "Keep data and models out of the configuration.",
		}}
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.problems = []watch.Problem{unreadable(file, err)}
	}
	if err != nil {
		return
	}
	c.info = info
	if c.values, err = parseConfig(data, path.Ext(file) == ".json", separatorOf(path.Base(file))); err != nil {
		cause := "Its hyperparameters are not read: "
		if len(c.values) > 0 {
			cause = "Only some of its hyperparameters are read: "
		}
		c.problems = []watch.Problem{{Path: file, Cause: cause + text(err.Error()) + ".", Remedy: "Correct the file. It is read again when it changes."}}
	}
}

// separatorOf follows each writer's own spelling of nested keys, so that trials with and without a summary share columns.
func separatorOf(name string) string {
	if name == "hparams.yaml" || name == "params.json" {
		return "/"
	}
	return "."
}

func unreadable(file string, err error) watch.Problem {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return watch.Problem{
		Path: file, Cause: "Its hyperparameters cannot be read: " + err.Error() + ".", Remedy: "Check that you may read it. Reading is tried again by itself.",
	}
}

// configsIn returns the names of a folder's configuration files, and the place that they describe.
func configsIn(folder *watch.Folder) (place string, names []string) {
	for _, name := range configNames {
		if _, found := slices.BinarySearch(folder.Files, name); found {
			names = append(names, name)
		}
	}
	if place = path.Clean(folder.Name); path.Base(place) == hydraFolder {
		place = path.Dir(place)
	}
	return place, names
}

// hasConfigs reports whether any run lies in or below a place with a configuration file.
func hasConfigs(snapshot *watch.Snapshot) bool {
	return len(snapshot.Runs) > 0 && slices.ContainsFunc(snapshot.Folders, func(folder *watch.Folder) bool {
		place, names := configsIn(folder)
		if len(names) == 0 {
			return false
		}
		at, _ := slices.BinarySearchFunc(snapshot.Runs, place+"/", func(run *watch.Run, name string) int { return strings.Compare(run.Name, name) })
		return place == "." || snapshot.Run(place) != nil || at < len(snapshot.Runs) && strings.HasPrefix(snapshot.Runs[at].Name, place+"/")
	})
}
