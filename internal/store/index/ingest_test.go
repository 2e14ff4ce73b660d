package index_test

import (
	"encoding/binary"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/format"
	"tbgo/internal/format/tfevent"
	et "tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/source"
	"tbgo/internal/store/index"
	"tbgo/internal/store/series"
)

// writers encode one step's values as real writers do.
var writers = map[string]func(step int64, wall float64, tags []string, values []float64) []byte{
	"simple": func(step int64, wall float64, tags []string, values []float64) (out []byte) {
		for i, tag := range tags {
			out = append(out, et.Scalar(tag, step, wall, float32(values[i]))...)
		}
		return out
	},
	"doubles": func(step int64, wall float64, tags []string, values []float64) (out []byte) {
		for i, tag := range tags {
			out = append(out, et.Record(step, wall, et.Summary(tag, double(values[i]), et.Plugin("scalars", nil)))...)
		}
		return out
	},
	"packed": func(step int64, wall float64, tags []string, values []float64) []byte {
		var fields [][]byte
		for i, tag := range tags {
			value := et.Float(2, float32(values[i]))
			if i%3 == 2 {
				value = double(values[i])
			}
			fields = append(fields, et.Field(1, et.Text(1, tag), value))
		}
		return et.Record(step, wall, et.Field(5, fields...))
	},
}

func double(value float64) []byte {
	return et.Tensor(2, nil, et.Field(4, binary.LittleEndian.AppendUint64(nil, math.Float64bits(value))))
}

// writeSteps logs ten tags with names of one length. If uneven, some steps skip or swap tags.
func writeSteps(t testing.TB, writer string, steps int64, uneven bool) (path string, want map[string][]series.Point) {
	random, want := rand.New(rand.NewPCG(1, 2)), map[string][]series.Point{}
	var records [][]byte
	for step := range steps {
		tags := strings.Fields("t0 t1 t2 t3 t4 t5 t6 t7 t8 t9")
		if uneven && random.IntN(10) == 0 {
			random.Shuffle(len(tags), func(i, j int) { tags[i], tags[j] = tags[j], tags[i] })
			tags = tags[:1+random.IntN(len(tags))]
		}
		wall, values := et.Epoch+float64(step)+random.Float64(), make([]float64, len(tags))
		for i, tag := range tags {
			values[i] = float64(random.Float32())
			want[tag] = append(want[tag], series.Point{Step: step, Wall: wall, Value: values[i]})
		}
		records = append(records, writers[writer](step, wall, tags, values))
	}
	path = filepath.Join(t.TempDir(), et.FileName)
	et.Write(t, path, records...)
	return path, want
}

func ingest(t testing.TB, path string) *index.File {
	file, err := source.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	indexed, err := index.Build(series.NewStore(0), []format.Log{tfevent.Format{}}, path, file)
	if err != nil {
		t.Fatal(err)
	}
	return indexed
}

func TestPredictedRecordsGiveWhatWasWritten(t *testing.T) {
	for writer := range writers {
		path, want := writeSteps(t, writer, 3000, true)
		got := map[string][]series.Point{}
		for _, entry := range ingest(t, path).Logs[0].Entries {
			points, err := entry.Column.Whole().Track().Points()
			if err != nil {
				t.Fatal(err)
			}
			got[entry.Tag] = append(got[entry.Tag], points...)
			slices.SortFunc(got[entry.Tag], series.Compare)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the points differ", writer)
		}
	}
}

func TestAPredictedRecordIsStillChecked(t *testing.T) {
	for writer := range writers {
		path, _ := writeSteps(t, writer, 100, false)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for at := len(data) / 2; at < len(data)/2+100; at++ {
			data[at] ^= 1
			et.Write(t, path, data)
			if len(ingest(t, path).Problems) != 1 {
				t.Errorf("%s: a changed bit at %d went unnoticed", writer, at)
			}
			data[at] ^= 1
		}
	}
}

func TestManyPacksHoldFewDescriptors(t *testing.T) {
	dir, formats := t.TempDir(), []format.Log{tfevent.Format{}}
	var paths []string
	for range 7 {
		path, _ := writeSteps(t, "simple", 3, false)
		paths = append(paths, path)
		saving := index.OpenCache(dir, 1<<30, series.NewStore(0), formats)
		saving.Note("") // It has finished listing the packs, and so holds none of them open.
		if err := saving.Save(t.Context(), []*index.File{ingest(t, path)}, nil); err != nil {
			t.Fatal(err)
		}
	}
	cache := index.OpenCache(dir, 1<<30, series.NewStore(0), formats)
	defer cache.Close()
	for _, path := range paths {
		if cache.Load(path) == nil {
			t.Fatalf("%s is not in the cache", path)
		}
	}
	descriptors, _ := filepath.Glob("/dev/fd/*")
	open := slices.DeleteFunc(descriptors, func(descriptor string) bool {
		target, _ := os.Readlink(descriptor)
		return !strings.HasPrefix(target, dir)
	})
	if len(open) > 4 {
		t.Errorf("%d packs are open", len(open))
	}
}

func BenchmarkIngest(b *testing.B) {
	const steps = 50_000
	for _, writer := range slices.Sorted(maps.Keys(writers)) {
		b.Run(writer, func(b *testing.B) {
			path, _ := writeSteps(b, writer, steps, false)
			for b.Loop() {
				ingest(b, path)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/(10*steps), "ns/point")
		})
	}
}
