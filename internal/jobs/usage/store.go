package usage

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// silentFor is how long a record may go without a sample before its process no longer counts as alive.
const silentFor = 5 * time.Minute

// Record is one version of a stored record.
type Record struct {
	Header
	Path    string
	Written time.Time
	// Samples reads them from the file.
	Samples func() []Sample

	size int64
}

// Alive reports whether the process was sampled a moment ago.
func (r *Record) Alive(now time.Time) bool { return r.End == 0 && now.Sub(r.Written) < silentFor }

// Store reads the records in a directory, which processes on any node write.
type Store struct {
	Dir string

	lock  sync.Mutex
	known map[string]*Record
}

// Records returns the records by their start. One that did not change keeps its identity.
// Those of a later version of the format are passed over.
func (s *Store) Records(now time.Time) (records []*Record) {
	s.lock.Lock()
	defer s.lock.Unlock()
	entries, _ := os.ReadDir(s.Dir) // There is none until something is recorded.
	known := make(map[string]*Record, len(entries))
	for _, entry := range entries {
		record := s.known[entry.Name()]
		if settled := record != nil && (record.End > 0 || now.Sub(record.Written) > 24*time.Hour); !settled {
			record = s.read(entry, record)
		}
		if record != nil {
			known[entry.Name()], records = record, append(records, record)
		}
	}
	s.known = known
	return records
}

func (s *Store) read(entry os.DirEntry, earlier *Record) *Record {
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() || !strings.HasSuffix(entry.Name(), ending) {
		return nil
	}
	if earlier != nil && earlier.size == info.Size() && earlier.Written.Equal(info.ModTime()) {
		return earlier
	}
	record := &Record{Path: filepath.Join(s.Dir, entry.Name()), Written: info.ModTime(), size: info.Size()}
	readLines(record.Path, func(line []byte) bool { err = json.Unmarshal(line, &record.Header); return false })
	if err != nil || record.Version != Version || len(record.PIDs) == 0 {
		return nil
	}
	record.Samples = func() (samples []Sample) {
		readLines(record.Path, func(line []byte) bool {
			// The header has no time, and the last line may be torn.
			if sample := (Sample{}); json.Unmarshal(line, &sample) == nil && sample.Time > 0 {
				samples = append(samples, sample)
			}
			return len(samples) <= mostSamples
		})
		return samples
	}
	return record
}

func readLines(path string, visit func([]byte) (more bool)) {
	const longestLine = 4 << 20
	file, err := os.Open(path)
	if err != nil {
		return // It was pruned meanwhile.
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		if !visit(lines.Bytes()) {
			return
		}
	}
}
