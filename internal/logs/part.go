package logs

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/setting"
	"tbgo/internal/source"
)

// Part is what was logged in one place, usually a folder, in all its formats. A run is made of one or more.
type Part struct {
	Name string
	// Path is its folder as the user would type it, links and all.
	Path string
	// OtherNames are those under which the board reaches the same files by less direct paths.
	OtherNames []string
	// Copies are the logs in other formats that were merged into it, or could be.
	Copies []Copy
	// Series are sorted by tag and kind.
	Series []*Series
	// Logs are sorted by their formats' standing, and then by their files' names. FilePaths has each one's file as the user would type it.
	Logs      []*Log
	FilePaths []string

	root    Root
	content *content
	shape   uint64
	mask    *setting.Mask // set in a redacted snapshot
}

// NameOfFile names a file below the run's root as runs are named.
func (r *Part) NameOfFile(file string) string {
	return r.root.nameOf(strings.TrimPrefix(file, strings.TrimSuffix(r.root.Path, "/")+"/"))
}

// RootPath is that of the directory through which the board reaches it.
func (r *Part) RootPath() string { return r.root.Path }

// Relative returns the run's name without that of its root.
func (r *Part) Relative() string {
	if r.root.Name == "" {
		return r.Name
	}
	return r.Name[len(r.root.Name)+1:]
}

// Find returns one of the run's series, or nil. The run may be nil.
func (r *Part) Find(kind format.Kind, tag string) *Series {
	if r == nil {
		return nil
	}
	return findSeries(r.Series, kind, tag)
}

func findSeries(all []*Series, kind format.Kind, tag string) *Series {
	at, found := slices.BinarySearchFunc(all, tag, func(s *Series, tag string) int {
		return cmp.Or(strings.Compare(s.Tag, tag), cmp.Compare(s.Kind, kind))
	})
	if !found {
		return nil
	}
	return all[at]
}

// RealPath is Path with every link followed.
func (r *Part) RealPath() string {
	first := r.Logs[0]
	if !first.about().Standing.PlaceIsFolder() {
		return source.Dir(first.File.Path)
	}
	return r.RealPlace()
}

// RealPlace is RealPath, followed by the run's own name if it shares that folder with others, as a table does. It need not exist.
func (r *Part) RealPlace() string {
	return source.Join(source.Dir(r.Logs[0].File.Path), r.Logs[0].Place)
}

// Notes returns what its user told a tracker about the run, or "".
func (r *Part) Notes() (notes string) {
	for _, log := range r.Logs {
		notes = cmp.Or(log.about().Notes, notes)
	}
	return notes
}

// TrackerTags returns, sorted, the tags that its user gave the run in W&B or MLflow. One of MLflow's reads KEY=VALUE.
// Others than the owner get none that may hold a credential.
func (r *Part) TrackerTags() (tags []string) {
	for _, log := range r.Logs {
		tags = append(tags, log.about().TagList()...)
	}
	tags = slices.DeleteFunc(tags, func(tag string) bool {
		key, value, _ := strings.Cut(tag, "=")
		_, hidden := r.mask.Hide(setting.Of(setting.Map{key: cmp.Or(value, key)}))
		return len(hidden) > 0
	})
	return slices.Compact(slices.Sorted(slices.Values(tags)))
}

// Repeats reports whether it shows just what an earlier part did, although other runs in its file may have changed.
func (r *Part) Repeats(earlier *Part) bool {
	return r == earlier || r.content.edition == earlier.content.edition && r.Name == earlier.Name && r.root == earlier.root &&
		slices.Equal(r.OtherNames, earlier.OtherNames) && slices.Equal(r.Copies, earlier.Copies)
}

// Has reports whether the run has a series of the kind.
func (r *Part) Has(kind format.Kind) bool { return slices.Contains(r.content.kinds, kind) }

// Key identifies the run wherever it is moved or copied, by the name and the
// head of its first file. It is "" until that has a record. Stored labels depend on it.
func (r *Part) Key() string {
	key, _ := r.content.key.get(func() (*string, error) { return new(keyOf(r.Logs)), nil })
	return *key
}

func keyOf(logs []*Log) string {
	for _, log := range logs {
		if log.File.End > 0 && log.makesRun() {
			return log.key(log.File.Identity)
		}
	}
	return ""
}

// TrackerIDs returns the ids that trackers gave the training.
func (r *Part) TrackerIDs() (ids []string) {
	for _, log := range r.Logs {
		if id := log.about().ID; id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// FormerKeys returns what Key may have been while the run was young: before its first file had a
// second record, and before a file that sorts earlier had any.
func (r *Part) FormerKeys() (keys []string) {
	const youngFiles = 8
	for _, log := range r.Logs[:min(len(r.Logs), youngFiles)] {
		if log.File.End > 0 {
			keys = append(keys, log.key(log.File.Identity), log.key(log.File.EarlyIdentity))
		}
	}
	current := r.Key()
	return slices.DeleteFunc(append(keys, ""), func(key string) bool { return key == current })
}

func (l *Log) key(identity uint32) string {
	name := path.Join(l.Place, path.Base(l.File.Path))
	if about := l.about(); about.ID != "" {
		name, identity = about.ID, 0
	} else if about.Revision > 0 { // Its place depends on which copy is the newest.
		name = path.Base(name)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%08x", name, identity))
	return hex.EncodeToString(sum[:8])
}
