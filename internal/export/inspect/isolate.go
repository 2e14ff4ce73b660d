package inspect

import (
	"fmt"

	"tbgo/internal/source"
)

// Isolate returns a directory that holds nothing but the given event file, whatever its name, until restore is called.
func Isolate(file string) (dir string, restore func(), err error) {
	if info, err := source.Stat(file); err != nil {
		return "", nil, err
	} else if info.IsDir {
		return "", nil, fmt.Errorf("%s is a directory; use --logdir", file)
	}
	only := oneFile{dir: "file://" + file, file: file}
	return only.dir, source.Mount(only.dir, only), nil
}

type oneFile struct{ dir, file string }

func (o oneFile) List(string) ([]source.Entry, error) {
	return []source.Entry{{Name: "events.out.tfevents"}}, nil
}

func (o oneFile) Stat(path string) (source.Info, error) {
	if path == o.dir {
		return source.Info{IsDir: true}, nil
	}
	return source.Stat(o.file)
}

func (o oneFile) Open(string) (source.File, error)    { return source.Open(o.file) }
func (o oneFile) Resolve(path string) (string, error) { return path, nil }
