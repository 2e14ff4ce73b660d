package figure

import (
	"bytes"
	"encoding/xml"
	"flag"
	"image/color"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tbgo/internal/analysis/metrics"
	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/runs"
	"tbgo/internal/watch"
	"tbgo/internal/workspace"
)

func TestASpikeAndAwkwardNamesSurvive(t *testing.T) {
	const tag = "<script>&\x01损失"
	var records [][]byte
	for step := range int64(20_000) {
		value := map[int64]float32{10_001: 100, 15_000: float32(math.NaN())}[step]
		records = append(records, eventtest.Scalar(tag, step, 1000, value))
	}
	dir := t.TempDir()
	eventtest.Write(t, filepath.Join(dir, `a"b`, "events.out.tfevents.1"), records...)
	library := watch.NewLibrary(watch.Options{Once: true})
	defer library.Close()
	snapshot, err := library.Open(runs.Root{Path: dir}).Loaded(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	workspace := workspace.Open(workspace.Source{Snapshot: snapshot}, workspace.Settings{"smoothing": "0"}.View())
	drawn, err := Draw(t.Context(), workspace, workspace.Cards(), Layout{})
	if err != nil {
		t.Fatal(err)
	}

	var document struct {
		Title []string `xml:"g>text"`
		Key   []string `xml:"text"`
	}
	if err := xml.Unmarshal(drawn.SVG(), &document); err != nil || !slices.Contains(document.Title, "<script>& 损失") || document.Key[0] != `a"b` {
		t.Errorf("got %q, %v", document, err)
	}
	if !bytes.Contains(drawn.SVG(), []byte(`stroke="#0072b2" stroke-width="1.6"`)) {
		t.Error("NaN has no cross")
	}
	if caption := strings.Join(document.Key, " "); !strings.Contains(caption, "Crosses mark NaN") || strings.Contains(caption, "restarts") {
		t.Errorf("the caption is %q", caption)
	}
	expectSpike(t, drawn.PNG(2))
	expectSpike(t, drawn.SmallPNG(2))
}

func expectSpike(t *testing.T, encoded []byte) {
	picture, err := png.Decode(bytes.NewReader(encoded))
	if err != nil {
		t.Fatal(err)
	}
	var inked []int // near the top of the plot
	for x := range picture.Bounds().Dx() {
		if picture.At(x, 140) == (color.RGBA{0x00, 0x72, 0xb2, 0xff}) {
			inked = append(inked, x)
		}
	}
	if len(inked) == 0 || inked[0] < 585 || inked[len(inked)-1] > 605 {
		t.Errorf("the spike is at %v, and not in the middle", inked)
	}
}

func TestTicks(t *testing.T) {
	for want, ticks := range map[string][]tick{
		"0.1 0.2 0.3":      scale{span: span{0.05, 0.33}}.ticks(number, 3),
		"0 500k 1M 1.5M":   scale{span: span{0, 1.6e6}}.ticks(count, 4),
		"1000001 1000002":  scale{span: span{1000000.5, 1000002.2}}.ticks(count, 4),
		"1e-6 1e-5 0.0001": scale{span: span{5e-7, 2e-4}, log: true}.ticks(number, 3),
		"0 h 1 h 2 h":      scale{span: span{0, 9000}}.ticks(duration, 3),
		"-1e308 0 1e308":   scale{span: span{-1.5e308, 1.5e308}}.ticks(number, 3),
	} {
		var got []string
		for _, tick := range ticks {
			got = append(got, tick.text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestAnyValuesGiveAValidDrawing(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	values := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, math.NaN(), math.Inf(1), -math.MaxFloat64, 5e-324}))
	rapid.Check(t, func(t *rapid.T) {
		l := line{color: workspace.Palette[0], dash: rapid.SampledFrom(dashes).Draw(t, "dash")}
		l.Banded = rapid.Bool().Draw(t, "banded")
		for _, x := range slices.Sorted(slices.Values(rapid.SliceOfN(rapid.Int64(), 1, 5).Draw(t, "x"))) {
			y := values.Draw(t, "y")
			l.Rows = append(l.Rows, metrics.Row{X: float64(x), Y: y, Raw: y, Low: y / 2, High: y})
		}
		chosen := axes{xUnit: unit(rapid.IntRange(0, 3).Draw(t, "unit")), logX: rapid.Bool().Draw(t, "logX"), logY: rapid.Bool().Draw(t, "logY")}
		shapes, _ := drawLines([]line{l}, chosen, point{200, 150})
		f := Figure{200, 150, append(shapes, drawBars([]line{l}, point{200, 150})...)}
		if svg := string(f.SVG()); strings.Contains(svg, `"NaN`) || strings.Contains(svg, "Inf") {
			t.Fatal(svg)
		}
		f.PNG(1)
	})
}
