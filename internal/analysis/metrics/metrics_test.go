package metrics

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/format"
	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/logs"
	"tbgo/internal/runs"
	"tbgo/internal/runs/runstest"
	"tbgo/internal/store/series"
)

// logFiles maps "run" or "run|file suffix" to a file's records.
type logFiles map[string][]byte

func load(t testing.TB, files logFiles) *runs.Table {
	t.Helper()
	dir := t.TempDir()
	for name, records := range files {
		run, suffix, _ := strings.Cut(name, "|")
		eventtest.Write(t, filepath.Join(dir, run, eventtest.FileName+suffix), records)
	}
	return runstest.Load(t, logs.Root{Path: dir})
}

// every logs the values stride steps and one second apart, from the given second on.
func every(tag string, stride int64, second float64, values ...float64) (records []byte) {
	for i, value := range values {
		records = append(records, eventtest.Scalar(tag, int64(i)*stride, eventtest.Epoch+second+float64(i), float32(value))...)
	}
	return records
}

func noise(count int, seed uint64) []float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, count)
	for i := range values {
		values[i] = float64(rng.Float32())
	}
	return values
}

func draw(t testing.TB, table *runs.Table, spec Spec) *Chart {
	t.Helper()
	if spec.Runs == nil {
		for _, run := range table.Runs {
			spec.Runs = append(spec.Runs, runs.Spec{Name: run.Name})
		}
	}
	if spec.Quantities == nil {
		spec.Quantities = []Quantity{{Tag: "loss"}}
	}
	chart, err := Draw(t.Context(), table, &spec)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

func xOf(row Row) float64    { return row.X }
func yOf(row Row) float64    { return row.Y }
func lowOf(row Row) float64  { return row.Low }
func highOf(row Row) float64 { return row.High }
func nOf(row Row) float64    { return float64(row.N) }

func expect(t *testing.T, line Line, field func(Row) float64, want ...float64) {
	t.Helper()
	got := make([]float64, len(line.Rows))
	for i, row := range line.Rows {
		got[i] = field(row)
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool {
		return a == b || math.Abs(a-b) <= 1e-9*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b)
	}) {
		t.Errorf("got %.12v, want %.12v", got, want)
	}
}

func TestEachColumnKeepsItsFirstLowestHighestAndLast(t *testing.T) {
	values := noise(100_001, 1)
	values[31337] = 50
	table := load(t, logFiles{"a": every("loss", 1, 0, values...)})
	for _, c := range []struct{ from, to, width int }{{0, 100_000, 20}, {0, 100_000, 1000}, {30_000, 34_000, 250}, {31_300, 31_364, 64}} {
		per := (c.to - c.from) / c.width
		// The half step keeps points off the columns' edges.
		rows := draw(t, table, Spec{Width: c.width, Range: &[2]float64{float64(c.from) - 0.5, float64(c.to) - 0.5}}).Lines[0].Rows
		kept := map[int]float64{}
		for _, row := range rows {
			kept[int(row.Step)] = row.Y
		}
		for start := c.from; start < c.to; start += per {
			column := values[start : start+per]
			for _, at := range []int{0, per - 1, slices.Index(column, slices.Min(column)), slices.Index(column, slices.Max(column))} {
				if value, found := kept[start+at]; !found || value != column[at] {
					t.Fatalf("%+v: step %d is missing", c, start+at)
				}
			}
		}
		if len(rows) > 4*(c.width+2) || kept[31337] != 50 {
			t.Errorf("%+v: %d rows", c, len(rows))
		}
	}
}

func TestSmoothingMatchesItsDefinitionsOverAllPoints(t *testing.T) {
	values := noise(3000, 2)
	values[700], values[701], values[1000] = math.NaN(), math.Inf(1), float64(float32(3e38))
	table := load(t, logFiles{"a": every("loss", 1, 0, values...)})
	for smoothing, define := range map[Smoothing]func(seen []float64) float64{
		{Kind: "ema", Weight: 0.9}: func(seen []float64) (m float64) {
			for _, value := range seen {
				m = 0.9*m + 0.1*value
			}
			return m / (1 - math.Pow(0.9, float64(len(seen))))
		},
		{Kind: "mean", Window: 300}: func(seen []float64) float64 { return mean(seen[max(len(seen)-300, 0):]) },
		{Kind: "min"}:               slices.Min[[]float64],
		{Kind: "max"}:               slices.Max[[]float64],
	} {
		line := draw(t, table, Spec{Smoothing: smoothing, Width: 30}).Lines[0]
		var want []float64
		marks := 0
		for _, row := range line.Rows {
			if !series.Finite(values[row.Step]) {
				want, marks = append(want, values[row.Step]), marks+1
			} else {
				want = append(want, define(slices.DeleteFunc(slices.Clone(values[:row.Step+1]), func(v float64) bool { return !series.Finite(v) })))
			}
		}
		if expect(t, line, yOf, want...); marks != 2 {
			t.Errorf("%v: %d non-finite points were kept", smoothing, marks)
		}
	}
}

func TestASmoothedConstantIsExactlyConstant(t *testing.T) {
	table := load(t, logFiles{"a": every("loss", 1, 0, slices.Repeat([]float64{0.001}, 500)...)})
	for _, row := range draw(t, table, Spec{Smoothing: Smoothing{Kind: "ema", Weight: 0.97}}).Lines[0].Rows {
		if row.Y != row.Raw {
			t.Fatalf("%v became %v", row.Raw, row.Y)
		}
	}
}

func TestGroupsInterpolateAndCountTheirRuns(t *testing.T) {
	table := load(t, logFiles{"a": every("iou", 1, 0, 0, 2, 4, 6, 8), "b": every("iou", 2, 0, 2, 6), "c": every("iou", 1, 0, 10, math.NaN())})
	group := func(center, band string) Line {
		return draw(t, table, Spec{Runs: []runs.Spec{{Name: "a", Group: "g"}, {Name: "b", Group: "g"}, {Name: "c", Group: "g"}}, Quantities: []Quantity{{Tag: "iou"}}, Center: center, Band: band}).Lines[0]
	}
	line := group("", "")
	expect(t, line, yOf, 4, 3, 5, 6, 8)
	expect(t, line, nOf, 3, 2, 2, 1, 1)
	expect(t, line, highOf, 4+math.Sqrt(28), 3+math.Sqrt2, 5+math.Sqrt2, 6, 8)
	expect(t, group("", "sem"), lowOf, 4-math.Sqrt(28.0/3), 2, 4, 6, 8)
	expect(t, group("median", "minmax"), yOf, 2, 3, 5, 6, 8)
	expect(t, group("median", "minmax"), highOf, 10, 4, 6, 6, 8)
	if line.Members != 3 || !slices.Equal(line.Diverged, []float64{1}) {
		t.Errorf("got %+v", line.Identity)
	}
}

func TestAGroupOnManyGridsKeepsASpike(t *testing.T) {
	files := logFiles{}
	var seeds []runs.Spec
	for i := range 300 {
		values := make([]float64, 200)
		if i == 77 {
			values[120] = 300
		}
		name := string(rune('a'+i%26)) + string(rune('a'+i/26))
		files[name], seeds = every("loss", 1, float64(i)/301, values...), append(seeds, runs.Spec{Name: name, Group: "g"})
	}
	rows := draw(t, load(t, files), Spec{Runs: seeds, X: "wall", Band: "minmax", Width: 100}).Lines[0].Rows
	if !slices.ContainsFunc(rows, func(row Row) bool { return row.High == 300 && row.Y == 1 }) {
		t.Error("the spike is gone")
	}
}

func TestFinalScoresGroupWhateverTheirSteps(t *testing.T) {
	table := load(t, logFiles{"a": eventtest.Points("loss", 10, 11, 0), "b": eventtest.Points("loss", 20, 21, 0)})
	expect(t, draw(t, table, Spec{Runs: []runs.Spec{{Name: "a", Group: "g"}, {Name: "b", Group: "g"}}}).Lines[0], yOf, 15)
}

func TestRestartsInEveryMode(t *testing.T) {
	table := load(t, logFiles{"a": eventtest.Points("loss", 0, 5, 0), "a|.2": eventtest.Points("loss", 2, 4, 100)})
	lines := func(mode logs.Mode, x string) []Line {
		return draw(t, table, Spec{Runs: []runs.Spec{{Name: "a", Mode: mode}}, X: x}).Lines
	}
	latest := lines("", "")
	expect(t, latest[0], yOf, 2, 3, 4)
	expect(t, latest[1], yOf, 0, 1, 102, 103)
	if !latest[0].Faint || latest[1].Superseded != 3 || !slices.Equal(latest[1].Restarts, []float64{2}) {
		t.Errorf("got %+v and %+v", latest[0].Identity, latest[1].Identity)
	}
	expect(t, lines(logs.ModeAll, "")[0], yOf, 0, 1, 2, 102, 3, 103, 4)
	expect(t, lines(logs.ModeAttempts, "")[0], yOf, 0, 1, 2, 3, 4)
	expect(t, lines(logs.ModeAttempts, "")[1], yOf, 102, 103)
	expect(t, lines("", "relative")[1], xOf, 0, 1, 102, 103)
	expect(t, lines("", "running")[1], xOf, 0, 1, 4, 5)
	expect(t, lines(logs.ModeAll, "relative")[0], xOf, 0, 1, 2, 3, 4, 102, 103)
}

func TestRequeuesJoinAndSummariesFollow(t *testing.T) {
	table := load(t, logFiles{"version_0": eventtest.Points("loss", 0, 5, 0), "version_1": eventtest.Points("loss", 1, 3, 100)})
	table, run := runstest.Joining(table, "version_0", "version_1"), runs.Spec{Name: "version_0"}
	expect(t, draw(t, table, Spec{Runs: []runs.Spec{run}}).Lines[1], yOf, 0, 101, 102)
	for mode, last := range map[logs.Mode]float64{"": 102, logs.ModeAll: 4} {
		if s, _, err := table.Run(run.Name).Find(format.Scalars, "loss").Summarize(mode); err != nil || s.Last.Value != last || s.Min.Value != 0 || s.Max.Value != 102 {
			t.Errorf("mode %q: got %+v and %v", mode, s, err)
		}
	}
}

func TestParallelWritersAreAMeanWithTheirRange(t *testing.T) {
	table := load(t, logFiles{"a|.0": every("loss", 1, 0, 1, 2, 3), "a|.1": every("loss", 1, 0.1, 3, 8)})
	line := draw(t, table, Spec{}).Lines[0]
	expect(t, line, yOf, 2, 5, 3)
	expect(t, line, lowOf, 1, 2, 3)
	expect(t, line, nOf, 2, 2, 1)
	if split := draw(t, table, Spec{Runs: []runs.Spec{{Name: "a", Mode: logs.ModeAttempts}}}).Lines; len(split) != 2 || !line.Writers || line.Restarts != nil {
		t.Errorf("%d lines when split; %+v", len(split), line.Identity)
	}
}

func TestTheBestOfParallelWritersIsOnTheirDrawnMean(t *testing.T) {
	table := load(t, logFiles{"a|.0": every("loss", 1, 0, 1, 9, 6, 4), "a|.1": every("loss", 1, 0.1, 3, 1, 6, 2)})
	s, _, err := table.Run("a").Find(format.Scalars, "loss").Summarize(logs.ModeCounted)
	if err != nil || s.Max.Value != 6 || s.Max.Step != 2 || s.Min.Value != 2 || s.Min.Step != 0 || s.Last.Value != 3 {
		t.Errorf("got %+v and %v", s, err)
	}
}

func TestATagAlwaysAtStepZeroComesInOrderOfArrival(t *testing.T) {
	line := draw(t, load(t, logFiles{"a": every("loss", 0, 0, 5, 3, 4)}), Spec{}).Lines[0]
	expect(t, line, xOf, 0, 1, 2)
	if expect(t, line, yOf, 5, 3, 4); !line.Arrival {
		t.Error("it is not marked")
	}
}

func TestExpressionsAliasesAndOtherAxes(t *testing.T) {
	table := load(t, logFiles{
		"a": slices.Concat(every("train/loss", 1, 0, 1, 2, 3, 4), every("val loss", 2, 0, 10, 30), every("epoch", 3, 0, 0, 6)),
		"b": every("Loss/train", 1, 0, 7),
	})
	for text, want := range map[string][]float64{
		`exp(train/loss)`:                {math.E, math.Exp(2), math.Exp(3), math.Exp(4)},
		`"val loss" / train/loss`:        {10, 10},
		`train/loss - 'val loss' * 2`:    {-19, -38, -57},
		`-train/loss ^ 2 + max(step, 2)`: {1, -2, -7, -13},
		`2 ** 3 ** 0 - 1 - train/loss`:   {0, -1, -2, -3},
	} {
		expect(t, draw(t, table, Spec{Quantities: []Quantity{{Expression: text}}}).Lines[0], yOf, want...)
	}
	spec := Spec{Quantities: []Quantity{{Tag: "train/loss"}}, Aliases: logs.Aliases{"train/loss": {"Loss/train"}}}
	expect(t, draw(t, table, spec).Lines[1], yOf, 7)
	spec.X, spec.XTag = "tag", "epoch"
	chart := draw(t, table, spec)
	if expect(t, chart.Lines[0], xOf, 0, 2, 4, 6); len(chart.Lines) != 1 || len(chart.Notes) != 1 {
		t.Errorf("the run without an epoch gives %d lines and the notes %q", len(chart.Lines), chart.Notes)
	}
}

func TestBadSpecsNameTheirFault(t *testing.T) {
	table := load(t, logFiles{})
	for want, spec := range map[string]Spec{
		"no function sin":        {Quantities: []Quantity{{Expression: "sin(x)"}}},
		"it ends where ) should": {Quantities: []Quantity{{Expression: "(a + b"}}},
		"b stands where":         {Quantities: []Quantity{{Expression: "a b"}}},
		"names no tag":           {Quantities: []Quantity{{Expression: "1 + 2"}}},
		"must be one of":         {X: "epoch"},
		"the width":              {Width: 1 << 30},
		"the smoothing weight":   {Smoothing: Smoothing{Weight: 1}},
	} {
		if _, err := Draw(t.Context(), table, &spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzExpression(f *testing.F) {
	f.Add(`max(a/b, -"c d") ** 2 / log(step + 1e-3)`)
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := parseExpression(text); err == nil {
			if len(parsed.tags) == 0 {
				t.Fatal("no tags")
			}
			parsed.evaluate(1, make([]float64, len(parsed.tags)))
		}
	})
}

func TestSamplingKeepsTheEndsAndTheExtremes(t *testing.T) {
	values := noise(5000, 3)
	values[1234], values[4321] = 50, -50
	merged, _ := load(t, logFiles{"a": every("loss", 1, 0, values...)}).Runs[0].Find(format.Scalars, "loss").Merged()
	for _, limit := range []int{1, 2, 4, 11, 1000, 4999} {
		points, err := Sample(merged.Counted, limit)
		has := func(step int64) bool {
			return slices.ContainsFunc(points, func(p series.Point) bool { return p.Step == step })
		}
		if err != nil || len(points) > limit || !has(4999) || !slices.IsSortedFunc(points, series.Compare) || limit >= 4 && (!has(0) || !has(1234) || !has(4321)) {
			t.Errorf("limit %d: %d points, and %v", limit, len(points), err)
		}
	}
}

func BenchmarkChartOfEightLongRuns(b *testing.B) {
	files := logFiles{}
	for i := range uint64(8) {
		files[string(rune('a'+i))] = every("loss", 1, 0, noise(250_000, i)...)
	}
	table := load(b, files)
	for name, spec := range map[string]Spec{
		"plain": {Width: 1000}, "plain-100px": {Width: 100}, "smoothed": {Width: 1000, Smoothing: Smoothing{Kind: "ema", Weight: 0.6}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := draw(b, table, spec).MarshalJSON(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
