package saved

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"tbgo/internal/source"
	"tbgo/internal/util/textfile"
	"tbgo/internal/watch"
)

// ArchiveName is the file at the top of an archive that holds its labels, pins and views.
const ArchiveName = "tbgo-archive.json"

// archivePins stands in for "pins/BOARD", since a board's ID changes with its path.
const archivePins = "pins"

// archivePatience is how long a page waits for an archive's file system.
const archivePatience = 2 * time.Second

type formatError struct{ error }

// readArchive returns no entries for a folder that is not an archive.
func readArchive(dir string) (map[string]Entry, error) {
	file := source.Join(dir, ArchiveName)
	data, err := source.ReadFile(file, MaxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]Entry{}, nil
	} else if err != nil {
		return nil, err
	}
	var stored document
	switch err = json.Unmarshal(textfile.Decode(data), &stored); {
	case stored.Version > FormatVersion:
		return nil, formatError{fmt.Errorf("%s has format %d, from a newer tbgo; upgrade to use it", file, stored.Version)}
	case err != nil || stored.Version < 1 || stored.Entries == nil:
		return nil, formatError{fmt.Errorf("%s is damaged, so that archive's labels and views cannot be read; repair it", file)}
	}
	return stored.Entries, nil
}

// An archive is a place on a board that may be one.
type archive struct {
	name, path string
	// listed is set if the file was seen there. Elsewhere, a failure to read is the board's to report.
	listed bool
}

func archivesAt(roots []watch.Root) (archives []archive) {
	for _, root := range roots {
		archives = append(archives, archive{name: path.Clean(root.Name), path: root.Path})
	}
	return archives
}

func archivesIn(snapshot *watch.Snapshot) (archives []archive) {
	for _, folder := range snapshot.Folders {
		if _, found := slices.BinarySearch(folder.Files, ArchiveName); found {
			archives = append(archives, archive{path.Clean(folder.Name), folder.Path, true})
		}
	}
	return archives
}

// ReadAt is Read, with the entries of the roots that are archives.
func (s *Store) ReadAt(roots []watch.Root) Contents {
	return contentsOf(s.entriesWith(archivesAt(roots), roots, readArchive))
}

// ReadOn is Read, with the entries of every archive on a board. Of one that does not answer, it uses what it read last.
func (s *Store) ReadOn(ctx context.Context, snapshot *watch.Snapshot) Contents {
	archives := archivesIn(snapshot)
	if snapshot.Loading { // A page restores its pins from the first answer.
		archives = append(archives, archivesAt(snapshot.Roots())...)
	}
	ctx, cancel := context.WithTimeout(ctx, archivePatience)
	defer cancel()
	return contentsOf(s.entriesWith(archives, snapshot.Roots(), func(dir string) (map[string]Entry, error) {
		file, _ := s.archives.LoadOrStore(dir, new(archiveFile))
		return file.(*archiveFile).read(ctx, dir)
	}))
}

// entriesWith lets the user's own entries win, whatever time an archive claims.
func (s *Store) entriesWith(archives []archive, roots []watch.Root, read func(string) (map[string]Entry, error)) (map[string]Entry, []string) {
	all := map[string]Entry{}
	own, problems := s.entries()
	for _, a := range archives {
		entries, err := read(a.path)
		if _, malformed := errors.AsType[formatError](err); (malformed || err != nil && a.listed) && !slices.Contains(problems, err.Error()) {
			problems = append(problems, err.Error())
		}
		for key, entry := range entries {
			if key = a.keyOnBoard(key, roots); key != "" && entry.Time >= all[key].Time {
				all[key] = entry
			}
		}
	}
	maps.Copy(all, own)
	return all, problems
}

// keyOnBoard returns "" for a key that means nothing there.
func (a archive) keyOnBoard(key string, roots []watch.Root) string {
	switch {
	case key == archivePins && slices.ContainsFunc(roots, func(root watch.Root) bool { return root.Path == a.path }):
		return "pins/" + watch.BoardID(roots)
	case strings.HasPrefix(key, "run/"):
		if run, rest, named := strings.Cut(key, "@"); named {
			return run + "@" + path.Join(a.name, path.Dir(rest)) + "/" + path.Base(rest)
		}
		return key
	case strings.HasPrefix(key, "view/"):
		return key
	}
	return ""
}

// archiveFile has at most one read under way, so that a hung mount holds one goroutine.
type archiveFile struct {
	lock    sync.Mutex
	reading chan struct{}
	entries map[string]Entry
	err     error
}

func (f *archiveFile) read(ctx context.Context, dir string) (map[string]Entry, error) {
	f.lock.Lock()
	if f.reading == nil {
		f.reading = make(chan struct{})
		go func() {
			entries, err := readArchive(dir)
			f.lock.Lock()
			defer f.lock.Unlock()
			close(f.reading)
			f.entries, f.err, f.reading = entries, err, nil
		}()
	}
	done := f.reading
	f.lock.Unlock()
	select {
	case <-done:
	case <-ctx.Done():
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	return f.entries, f.err
}

// Archived is the next contents of an archive's file.
type Archived struct {
	Data []byte
	// Values counts the labels, pins and views in it.
	Values int
	// Problems say what could not be read, and is therefore missing.
	Problems []string
}

// Archive merges what the archive at dest holds with what is stored about a board of one directory: its runs'
// labels, its pins, and the views whose root concerns it. For each key the later write wins.
func (s *Store) Archive(snapshot *watch.Snapshot, dest string, concerns func(root string) bool) (Archived, error) {
	kept, err := readArchive(dest)
	if err != nil {
		return Archived{}, err
	}
	runs := map[string]bool{}
	for _, run := range snapshot.Runs {
		runs[run.Key()], runs[run.Key()+"@"+run.Name] = true, true
	}
	entries, problems := s.entriesWith(archivesIn(snapshot), snapshot.Roots(), readArchive)
	pins := []string{"pins/" + watch.BoardID(snapshot.Roots()), "pins/" + watch.BoardID([]watch.Root{{Path: dest}})}
	for key, entry := range entries {
		_, wanted := kept[key]
		switch kind, rest, _ := strings.Cut(key, "/"); {
		case slices.Contains(pins, key):
			key, wanted = archivePins, true
		case kind == "run":
			wanted = wanted || runs[strings.TrimSuffix(rest, "/"+path.Base(rest))]
		case kind == "view" && !entry.removed():
			entry.Value, wanted = withoutRoot(entry.Value, concerns)
		}
		if wanted {
			merge(kept, map[string]Entry{key: entry})
		}
	}
	data, err := json.MarshalIndent(document{FormatVersion, kept}, "", " ")
	return Archived{append(data, '\n'), len(contentsOf(kept, nil).Values), problems}, err
}

// withoutRoot returns a view as an archive holds it, and whether it belongs there. One without a root belongs everywhere.
func withoutRoot(view json.RawMessage, concerns func(root string) bool) (json.RawMessage, bool) {
	var fields map[string]json.RawMessage
	var root string
	if json.Unmarshal(view, &fields) != nil || json.Unmarshal(fields["root"], &root) == nil && root != "" && !concerns(root) {
		return nil, false
	}
	delete(fields, "root")
	view, err := json.Marshal(fields)
	return view, err == nil
}
