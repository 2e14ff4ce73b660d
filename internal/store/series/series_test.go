package series

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func build(t testing.TB, store *Store, points []Point, batch int) *Column {
	t.Helper()
	column := new(Column)
	for part := range slices.Chunk(points, batch) {
		packer := store.NewPacker()
		var builder Builder
		if err := builder.Resume(packer, column); err != nil {
			t.Fatal(err)
		}
		for _, p := range part {
			builder.Append(p)
		}
		next := builder.Column(column.Len() > 0)
		packer.Flush()
		column = &next
	}
	return column
}

func whole(c *Column) Track { return Track{Spans: []Span{{c, 0, c.Len()}}} }

func sameBits(a, b Point) bool {
	return a.Step == b.Step && math.Float64bits(a.Wall) == math.Float64bits(b.Wall) && math.Float64bits(a.Value) == math.Float64bits(b.Value)
}

func expectPoints(t testing.TB, track Track, want []Point) {
	t.Helper()
	got, err := track.Points()
	if err != nil || !slices.EqualFunc(got, want, sameBits) {
		t.Fatalf("got %d points and %v, want the %d written, bit for bit", len(got), err, len(want))
	}
}

func awkwardPoints(rng *rand.Rand, count int) []Point {
	values := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1 + 1e-12, 5e-324, math.MaxFloat64}
	points := make([]Point, count)
	for i := range points {
		points[i] = Point{int64(i) * 10, 1.7e9 + float64(i)*0.05 + rng.Float64()/100, float64(rng.Float32())}
		switch rng.IntN(12) {
		case 0:
			points[i].Step = int64(rng.Uint64())
		case 1:
			points[i].Wall = math.Float64frombits(rng.Uint64() >> 2)
		case 2, 3:
			points[i].Value = values[rng.IntN(len(values))]
		}
	}
	return points
}

func TestColumnsKeepEveryBitInMemoryAndSpilled(t *testing.T) {
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		points := awkwardPoints(rng, 1+rng.IntN(4*ChunkSize))
		for _, store := range []*Store{NewStore(0), NewStore(1, t.TempDir())} {
			expectPoints(t, whole(build(t, store, points, 1+rng.IntN(400))), points)
		}
	}
}

func TestChunksBeyondTheBudgetLeaveMemory(t *testing.T) {
	points := awkwardPoints(rand.New(rand.NewPCG(1, 0)), 200_000)
	store := NewStore(1<<20, t.TempDir())
	column := build(t, store, points, len(points))
	if store.resident > 5<<18 || store.end == 0 {
		t.Errorf("%d bytes are resident and %d spilled", store.resident, store.end)
	}
	expectPoints(t, whole(column), points)
	runtime.KeepAlive(column)
}

func TestWithoutASpillFileNothingIsLost(t *testing.T) {
	points := awkwardPoints(rand.New(rand.NewPCG(2, 0)), 1000)
	store := NewStore(1, t.TempDir()+"/missing")
	expectPoints(t, whole(build(t, store, points, 1000)), points)
	if store.Err() == nil {
		t.Error("the failure to spill is not reported")
	}
}

func TestAnEarlierColumnDoesNotChange(t *testing.T) {
	points := awkwardPoints(rand.New(rand.NewPCG(3, 0)), 900)
	store := NewStore(0)
	earlier := build(t, store, points[:300], 300)
	var builder Builder
	if err := builder.Resume(store.NewPacker(), earlier); err != nil {
		t.Fatal(err)
	}
	for _, p := range points[300:] {
		builder.Append(p)
	}
	expectPoints(t, whole(earlier), points[:300])
}

func TestStoredColumnsReadBackAndNoticeDamage(t *testing.T) {
	points := awkwardPoints(rand.New(rand.NewPCG(4, 0)), 700)
	var data bytes.Buffer
	summaries, err := build(t, NewStore(0), points, 700).Encode(nil, &data)
	if err != nil {
		t.Fatal(err)
	}
	var offset int64
	column, _, err := DecodeColumn(summaries, &Backing{File: bytes.NewReader(data.Bytes())}, &offset)
	if err != nil {
		t.Fatal(err)
	}
	expectPoints(t, whole(&column), points)
	data.Bytes()[100] ^= 1
	if _, err := whole(&column).Points(); err == nil {
		t.Error("a flipped bit went unnoticed")
	}
}

func TestFallsAndFirstStepsAreFoundInAnySpan(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	points := make([]Point, 3000)
	for i := 1; i < len(points); i++ {
		points[i].Step = points[i-1].Step
		if i/500%2 == 0 {
			points[i].Step += []int64{1, 1, 0, -3}[rng.IntN(3+i/1000%2)]
		}
	}
	column := build(t, NewStore(0), points, len(points))
	var cursor Cursor
	for range 2000 {
		from := rng.IntN(len(points))
		span := Span{Column: column, From: from, To: from + 1 + rng.IntN(len(points)-from)}
		wantFall, wantSteps := span.To, []int64{points[from].Step}
		for i := from + 1; i < span.To; i++ {
			if points[i].Step < points[i-1].Step {
				wantFall = min(wantFall, i)
			}
			if points[i].Step != points[i-1].Step && len(wantSteps) < 4 {
				wantSteps = append(wantSteps, points[i].Step)
			}
		}
		fall, err := cursor.NextFall(span)
		steps, _ := cursor.FirstSteps(span, 4)
		if err != nil || fall != wantFall || !slices.Equal(steps, wantSteps) {
			t.Fatalf("%d to %d: a fall at %d and the steps %v; want %d and %v (%v)", from, span.To, fall, steps, wantFall, wantSteps, err)
		}
	}
}

type hungDisk struct {
	io.ReaderAt
	entered, release chan struct{}
}

func (d hungDisk) WriteAt(data []byte, _ int64) (int, error) {
	close(d.entered)
	<-d.release
	return len(data), nil
}

func TestAHungSpillDiskHoldsUpOnlyItsOwnWriter(t *testing.T) {
	disk := hungDisk{entered: make(chan struct{}), release: make(chan struct{})}
	defer close(disk.release)
	store := NewStore(1)
	store.create = func() (spillFile, error) { return disk, nil }
	go store.keep(new(block), make([]byte, 100), 1)
	<-disk.entered
	points := awkwardPoints(rand.New(rand.NewPCG(6, 0)), 700)
	expectPoints(t, whole(build(t, store, points, len(points))), points)
	if err := store.Err(); !errors.Is(err, errSpillHangs) {
		t.Errorf("the store reports %v", err)
	}
}

func TestInterleavedSpansComeByStepAndThenWallTime(t *testing.T) {
	var all []Point
	track := Track{Interleaved: true}
	for writer, count := range []int{600, 1, 300} {
		points := make([]Point, count)
		for i := range points {
			points[i] = Point{int64(i * (writer + 1)), float64(i) - float64(writer)/8, float64(writer)}
		}
		all = append(all, points...)
		track.Spans = append(track.Spans, whole(build(t, NewStore(0), points, 1000)).Spans...)
	}
	slices.SortStableFunc(all, Compare)
	expectPoints(t, track, all)
	if first, last, _ := track.Ends(); first != all[0] || last != all[len(all)-1] {
		t.Errorf("the ends are %v and %v", first, last)
	}
}
