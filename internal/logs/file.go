package logs

import (
	"hash/maphash"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
)

// File is one version of a log file. Boards share it.
type File struct {
	*index.File
	// RealPath differs from Path if the file is a link.
	RealPath string
	// MayHaveProblems is unset if AllProblems lists none.
	MayHaveProblems bool

	logs []*Log
}

// Log is one file's share of one run.
type Log struct {
	*index.Log
	File *File
	// Fills is set if it holds only the points by which this file goes beyond the same series in another format.
	Fills bool
	// Copies counts the series that are left out of it, since a format of higher standing has them too.
	Copies int

	// sameHash is equal in logs that may be the same, and identityHash in those with one identity. They spare most
	// snapshots the search for such logs. Both are 0 in a log that was derived from another.
	sameHash, identityHash uint64

	stints        lazy[stintTable]
	knownOpenings lazy[[]*openingSeries]
	knownProbes   lazy[[][]printedPoint]
}

// NewFile wraps an index.
func NewFile(indexed *index.File, realPath string) *File {
	file := &File{File: indexed, RealPath: realPath, MayHaveProblems: len(indexed.AllProblems(true)) > 0}
	for _, log := range indexed.Logs {
		added := &Log{Log: log, File: file}
		added.sameHash, added.identityHash = maphash.Comparable(hashSeed, added.sameAs()), maphash.Comparable(hashSeed, added.identity())
		file.logs = append(file.logs, added)
	}
	return file
}

// SideFile is one version of a file that lies beside logs: a configuration, job output, a profile and so on.
type SideFile struct {
	Name   string
	Format format.Side
	Info   source.Info
	format.SideContent
}

// Folder is a directory with side files.
type Folder struct {
	Name string // as a run there would be named
	Path string // as the user would type it, links and all
	// Files are sorted by name.
	Files []*SideFile
	// Duplicate is set if the board reaches the same directory by a more direct path too.
	Duplicate bool
}

// File returns one of the folder's side files, or nil. The folder may be nil.
func (f *Folder) File(name string) *SideFile {
	if f == nil {
		return nil
	}
	at, found := slices.BinarySearchFunc(f.Files, name, func(file *SideFile, name string) int { return strings.Compare(file.Name, name) })
	if !found {
		return nil
	}
	return f.Files[at]
}

// FilesOf returns the folder's side files of one format. The folder may be nil.
func (f *Folder) FilesOf(wanted format.Side) (files []*SideFile) {
	if f == nil {
		return nil
	}
	for _, file := range f.Files {
		if file.Format == wanted {
			files = append(files, file)
		}
	}
	return files
}

func (l *Log) fills() bool { return l.Fills }
