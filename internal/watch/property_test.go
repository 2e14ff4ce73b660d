package watch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
)

// vandal does to a directory what jobs, copies and people do.
type vandal struct {
	*testing.T
	*rand.Rand
	dir   string
	clock int64
}

func (v *vandal) run() string { return filepath.Join(v.dir, []string{"a", "b", "b/c", "d"}[v.IntN(4)]) }

func (v *vandal) records() []byte {
	v.clock += 1000
	from := v.Int64N(50)
	return eventtest.Points([]string{"loss", "acc"}[v.IntN(2)], from, from+1+v.Int64N(int64(1+400*v.IntN(2))), v.clock)
}

// act ignores errors: most mean that the target is not there, which is a fine outcome.
func (v *vandal) act() {
	path := logOf(v.run()) + fmt.Sprint(v.IntN(2))
	old, _ := os.ReadFile(path)
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	add := func(data []byte) {
		if file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o644); err == nil {
			_, _ = file.Write(data)
			_ = file.Close()
		}
	}
	switch fresh := v.records(); v.IntN(13) {
	case 0, 1, 2:
		add(fresh)
	case 3: // a killed job, or a full disk
		add(fresh[:v.IntN(len(fresh))])
	case 4: // NFS announces the length first
		add(make([]byte, len(fresh)))
		add(v.records())
		if file, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil && v.IntN(2) == 0 {
			defer file.Close()
			_, _ = file.WriteAt(fresh, int64(len(old)))
		}
	case 5: // rsync
		partial := filepath.Join(filepath.Dir(path), ".partial")
		_ = os.WriteFile(partial, append(old, fresh...), 0o644)
		_ = os.Rename(partial, path)
	case 6:
		_ = os.Truncate(path, int64(v.IntN(len(old)+1)))
	case 7:
		_ = os.WriteFile(path, fresh, 0o644)
	case 8:
		_ = os.Remove(path)
	case 9:
		_ = os.RemoveAll(v.run())
	case 10:
		_ = os.Rename(v.run(), v.run())
	case 11:
		link := filepath.Join(v.dir, "link")
		_ = os.Remove(link)
		_ = os.Symlink(v.run(), link)
	case 12:
		add([]byte("Traceback (most recent call last):\n"))
	}
}

func everything(snapshot *Snapshot) string {
	text := values(snapshot)
	for _, run := range snapshot.Runs {
		text += fmt.Sprint("\n", run.Key(), run.Status())
		for _, file := range run.Files {
			text += fmt.Sprint(" ", file.End, file.Tail, file.Gaps)
		}
	}
	return text
}

func TestTheLiveViewEqualsAColdAndACachedLoad(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			v := &vandal{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), dir: t.TempDir()}
			live, cache := open(t, Options{PollOnly: seed%2 == 0}, v.dir), t.TempDir()
			for range 12 {
				for range 1 + v.IntN(5) {
					v.act()
				}
				cold := everything(load(t, Options{}, v.dir))
				eventually(t, live, everything, cold)
				cached := open(t, Options{CacheDir: cache, Once: true}, v.dir)
				snapshot, err := cached.Loaded(t.Context())
				check(t, err)
				if got := everything(snapshot); got != cold {
					t.Fatalf("from the cache:\n%s\ncold:\n%s", got, cold)
				}
				cached.library.save(t.Context())
			}
		})
	}
}

// countedByDefinition applies the rule to each point, with no cleverness.
func countedByDefinition(files [][]series.Point) (counted []series.Point) {
	var segments [][]series.Point
	for _, points := range files {
		for i, p := range points {
			if i == 0 || p.Step <= points[i-1].Step {
				segments = append(segments, nil)
			}
			segments[len(segments)-1] = append(segments[len(segments)-1], p)
		}
	}
	for _, segment := range segments {
		for _, p := range segment {
			if !slices.ContainsFunc(segments, func(other []series.Point) bool {
				return other[0].Wall > segment[len(segment)-1].Wall && (p.Step == other[0].Step || len(other) > 1 && p.Step > other[0].Step)
			}) {
				counted = append(counted, p)
			}
		}
	}
	slices.SortFunc(counted, series.Compare)
	return counted
}

func partOf(points []series.Point) part {
	packer := series.NewStore(0).NewPacker()
	var builder series.Builder
	_ = builder.Resume(packer, new(series.Column))
	for _, p := range points {
		builder.Append(p)
	}
	defer packer.Flush()
	return part{entry: &index.Entry{Column: builder.Column(false)}}
}

func TestMergingFollowsTheRuleForAnySegments(t *testing.T) {
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 2))
		var files [][]series.Point
		var parts []part
		total := 0
		for range 1 + rng.IntN(3) {
			var points []series.Point
			wall := rng.Float64() * 600
			for range 1 + rng.IntN(6) {
				step, stride := rng.Int64N(12), rng.Int64N(3)
				for range []int{1, 1, 2, 5, 300}[rng.IntN(5)] {
					wall += 0.01 + rng.Float64()
					points, step = append(points, series.Point{Step: step, Wall: wall, Value: wall}), step+stride
				}
			}
			files, parts, total = append(files, points), append(parts, partOf(points)), total+len(points)
		}
		merged, err := merge(parts)
		check(t, err)
		got, err := merged.Counted.Points()
		check(t, err)
		all, err := merged.Everything()
		check(t, err)
		if want := countedByDefinition(files); !slices.Equal(got, want) || len(got)+merged.Superseded.Len() != total || all.Len() != total {
			t.Fatalf("seed %d: %d points count and %d do not, of %d; want %d to count", seed, len(got), merged.Superseded.Len(), total, len(want))
		}
	}
}
