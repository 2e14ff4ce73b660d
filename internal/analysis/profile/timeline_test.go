package profile

import (
	"math/rand/v2"
	"testing"

	"tbgo/internal/format/trace/tracetest"
)

func everything(timeline *Timeline) Window {
	layout := timeline.Layout()
	window := Window{End: layout.Duration + 1}
	for id := range layout.Tracks {
		window.Tracks = append(window.Tracks, id)
	}
	return window
}

func TestEveryEventIsInExactlyOneBox(t *testing.T) {
	capture, o := loadOnly(t, recorded("profile-input-bound"))
	timeline := newTimeline(capture.hosts)
	whole := everything(timeline)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 60 {
		window, pixels := whole, 30+random.IntN(1500)
		if round > 0 {
			window.Start = random.Int64N(whole.End)
			window.End = window.Start + 1 + whole.End>>random.IntN(20)
		}
		want := 0
		for _, l := range timeline.lanes {
			for _, span := range l.Spans {
				if span.Start <= window.End && (span.End > window.Start || span.Start >= window.Start) {
					want++
				}
			}
		}
		view, err := timeline.Viewport(window, pixels)
		must(t, err)
		got := 0
		for _, track := range view.Tracks {
			for _, row := range track.Rows {
				if len(row)/5 > pixels {
					t.Fatalf("%d boxes for %d pixels", len(row)/5, pixels)
				}
				for i := 3; i < len(row); i += 5 {
					got += int(row[i])
				}
			}
		}
		selection, err := timeline.Select(t.Context(), window)
		must(t, err)
		if got != want || selection.Events != want || round == 0 && got != o.Events {
			t.Fatalf("window %d-%d: boxes hold %d events and the selection %d, want %d", window.Start, window.End, got, selection.Events, want)
		}
	}
}

func torchTimeline(t *testing.T) *Timeline {
	capture, _ := loadOnly(t, writeFiles(t, map[string][]byte{"a.json": torchFile(t, tracetest.Torch{Steps: 3, Ops: 4, Load: 600})}))
	return newTimeline(capture.hosts)
}

func TestSearchWalksMatchesInTimeOrderAndWraps(t *testing.T) {
	timeline := torchTimeline(t)
	from := Place{Start: -1}
	for i, c := range []struct {
		backward bool
		number   int
	}{{false, 1}, {false, 2}, {false, 3}, {false, 1}, {true, 3}, {true, 2}} {
		match := timeline.Search("ATEN::relu", from, c.backward)
		if match.Total != 3 || match.Number != c.number || match.Place.Start != int64(c.number*1000-200)*1000 {
			t.Fatalf("move %d: %+v at %+v", i, match, match.Place)
		}
		from = *match.Place
	}
	if match := timeline.Search("absent", from, false); match.Total != 0 || match.Place != nil {
		t.Errorf("%+v", match)
	}
}

func TestArrowsJoinLaunchesAndKernels(t *testing.T) {
	timeline := torchTimeline(t)
	for query, self := range map[string]int64{"aten::relu": 86_000, "relu_kernel": 60_000} {
		place := timeline.Search(query, Place{Start: -1}, false).Place
		d, err := timeline.Details(place.Track, place.Span)
		must(t, err)
		if len(d.Arrows) != 1 || d.Arrows[0][0].Name != "cudaLaunchKernel" || d.Arrows[0][1].Name != "relu_kernel<float>" || d.Self != self || len(d.Args) == 0 {
			t.Errorf("%s: %+v", query, d)
		}
	}
	if _, err := timeline.Details(0, 1<<20); err == nil {
		t.Error("a span that does not exist has details")
	}
	if _, err := timeline.Viewport(Window{End: 1, Tracks: []int{9}}, 100); err == nil {
		t.Error("a track that does not exist has a viewport")
	}
}

func TestFlameGraphCutsSpansToTheSelection(t *testing.T) {
	selection, err := torchTimeline(t).Select(t.Context(), Window{Start: 300_000, End: 2_000_000, Tracks: []int{1}})
	must(t, err)
	steps := selection.Flame.Children[0]
	if steps.Name != "ProfilerStep" || steps.Total != 1_700_000 || steps.Children[0].Total != 900_000 || selection.Rows[0].Self != 900_000 {
		t.Errorf("flame %+v, rows %+v", steps, selection.Rows)
	}
}
