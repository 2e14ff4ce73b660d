package reduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// blobs scatters points around ten centres; point i belongs to centre i%10.
func blobs(rows, cols int, separation float64) Matrix {
	rng, m, centres := random(7), NewMatrix(rows, cols), NewMatrix(10, cols)
	for i := range centres.Data {
		centres.Data[i] = float32(separation * rng.NormFloat64())
	}
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = centres.Row(i % 10)[j] + float32(rng.NormFloat64())
		}
	}
	return m
}

func TestPCAAgreesWithSVD(t *testing.T) {
	for _, size := range [][2]int{{300, 20}, {60, widestCovariance + 20}, {5, 3}} {
		m := blobs(size[0], size[1], 2)
		dense := mat.NewDense(m.Rows, m.Cols, nil)
		for i := range m.Data {
			m.Data[i] += 1000 // far from the origin, where float32 products would cancel
			dense.Set(i/m.Cols, i%m.Cols, float64(m.Data[i]))
		}
		var reference stat.PC
		reference.PrincipalComponents(dense, nil)
		var vectors, scores mat.Dense
		reference.VectorsTo(&vectors)
		scores.Mul(dense, &vectors)
		variances, total := reference.VarsTo(nil), 0.0
		for _, v := range variances {
			total += v
		}
		got, err := PCA(t.Context(), m.View(nil, false), 10)
		if err != nil || len(got.Explained) != min(10, m.Cols) {
			t.Fatal(size, got.Explained, err)
		}
		for k, share := range got.Explained {
			want := mat.Col(nil, k, &scores)
			mean := stat.Mean(want, nil)
			var same, flipped float64
			for i, v := range want {
				score := float64(got.Scores.Row(i)[k])
				same, flipped = max(same, math.Abs(score-v+mean)), max(flipped, math.Abs(score+v-mean))
			}
			if min(same, flipped) > 0.01 || math.Abs(share-variances[k]/total) > 1e-5 {
				t.Errorf("%v component %d: off by %g; explains %g, want %g", size, k, min(same, flipped), share, variances[k]/total)
			}
		}
	}
}

func finish(t testing.TB, method string, m Matrix, options Options) Matrix {
	t.Helper()
	layout, err := NewUMAP(t.Context(), m, UMAPOptions{options, 15, 0.1})
	if method == "tsne" {
		layout, err = NewTSNE(t.Context(), m, TSNEOptions{Options: options, Perplexity: 10})
	}
	if err != nil {
		t.Fatal(err)
	}
	for !layout.Progress().Finished() {
		layout.Step()
	}
	return layout.Points()
}

// purity is the share of points whose nearest neighbour in the picture has their class.
func purity(picture Matrix, classes int) float64 {
	right := 0
	for i := range picture.Rows {
		if Nearest(picture, i, 1, Euclidean)[0].Index%classes == i%classes {
			right++
		}
	}
	return float64(right) / float64(picture.Rows)
}

func TestLayoutsSeparateWhatPCACannot(t *testing.T) {
	m := blobs(160, 40, 1)
	flat, _ := PCA(t.Context(), m.View(nil, false), 2)
	if p := purity(flat.Scores, 10); p > 0.9 {
		t.Fatalf("PCA alone reaches %g, so the data is too easy", p)
	}
	for _, method := range []string{"tsne", "umap"} {
		for dims, metric := range map[int]Metric{2: Euclidean, 3: Cosine} {
			picture := finish(t, method, m, Options{dims, metric, 1})
			if p := purity(picture, 10); p < 0.97 {
				t.Errorf("%s in %dD: purity %g", method, dims, p)
			}
			if flat := picture.Row(5)[2] == 0; flat != (dims == 2) {
				t.Errorf("%s in %dD: z is %g", method, dims, picture.Row(5)[2])
			}
		}
	}
}

func TestSeedDecidesThePictureAndCPUsDoNot(t *testing.T) {
	m := blobs(300, 8, 3)
	early := func(method string, seed uint64, cpus int) []float32 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cpus))
		layout, _ := NewUMAP(t.Context(), m, UMAPOptions{Options{2, Euclidean, seed}, 15, 0.1})
		if method == "tsne" {
			layout, _ = NewTSNE(t.Context(), m, TSNEOptions{Options: Options{2, Euclidean, seed}, Perplexity: 10})
		}
		for range 20 {
			layout.Step()
		}
		return layout.Points().Data
	}
	for _, method := range []string{"tsne", "umap"} {
		if !slices.Equal(early(method, 1, 1), early(method, 1, 3)) {
			t.Errorf("%s depends on the CPUs", method)
		}
		if slices.Equal(early(method, 1, 1), early(method, 2, 1)) {
			t.Errorf("%s ignores the seed", method)
		}
	}
}

func TestSupervisionGathersClasses(t *testing.T) {
	m, classes := blobs(100, 5, 0), make([]int, 100)
	for i := range classes {
		classes[i] = i % 2
	}
	layout, err := NewTSNE(t.Context(), m, TSNEOptions{Options: Options{2, Euclidean, 1}, Perplexity: 15, Classes: classes, Supervision: 1})
	if err != nil {
		t.Fatal(err)
	}
	for !layout.Progress().Finished() {
		layout.Step()
	}
	if p := purity(layout.Points(), 2); p < 0.95 {
		t.Errorf("purity %g", p)
	}
	before := layout.Points()
	if layout.Perturb(); layout.Progress().Finished() || slices.Equal(before.Data, layout.Points().Data) {
		t.Error("Perturb did not reopen the layout")
	}
}

func TestDegenerateDataGivesFinitePictures(t *testing.T) {
	huge := blobs(12, 3, 1)
	for i := range huge.Data {
		huge.Data[i] *= 1e30
	}
	for name, m := range map[string]Matrix{"identical": NewMatrix(12, 3), "wide zeros": NewMatrix(4, 300), "one dimension": blobs(4, 1, 1), "huge": huge} {
		components, err := PCA(t.Context(), m.View(nil, true), 10)
		if err != nil {
			t.Fatal(name, err)
		}
		for _, picture := range []Matrix{components.Scores, finish(t, "tsne", m, Options{3, Euclidean, 1}), finish(t, "umap", m, Options{2, Cosine, 1})} {
			if slices.ContainsFunc(picture.Data, func(v float32) bool { return math.IsNaN(float64(v - v)) }) {
				t.Errorf("%s: %v", name, picture.Data)
			}
		}
	}
}

func TestNeighboursAreExact(t *testing.T) {
	m := blobs(200, 6, 1)
	for metric, distance := range map[Metric]func(a, b []float32) float64{Euclidean: euclideanDistance, Cosine: cosineDistance} {
		search := newNeighbourSearch(m, 7, metric)
		for !search.done() {
			search.step()
		}
		for _, row := range []int{0, 77, 199} {
			want := slices.Delete(Sample(200, 200, 0), row, row+1)
			slices.SortFunc(want, func(a, b int) int { return cmp.Compare(distance(m.Row(row), m.Row(a)), distance(m.Row(row), m.Row(b))) })
			for k, n := range Nearest(m, row, 7, metric) {
				if n.Index != want[k] || search.found[row][k].Index != want[k] {
					t.Errorf("%s neighbour %d of %d: %d and %d, want %d", metric, k, row, n.Index, search.found[row][k].Index, want[k])
				}
			}
		}
	}
	pair := Matrix{2, 2, []float32{3, 0, 0, 4}}
	if e, c := Nearest(pair, 0, 5, Euclidean), Nearest(pair, 0, 5, Cosine); len(e) != 1 || e[0].Distance != 5 || c[0].Distance != 1 {
		t.Error(e, c)
	}
}

func TestCurveMatchesUMAPLearn(t *testing.T) {
	// From umap.umap_.find_ab_params(1, minDistance).
	for minDistance, want := range map[float64]string{0: "1.93 0.79", 0.1: "1.58 0.90", 0.5: "0.58 1.33", 1: "0.11 1.93"} {
		if a, b := fitCurve(minDistance); fmt.Sprintf("%.2f %.2f", a, b) != want {
			t.Errorf("%g: %g %g, want %s", minDistance, a, b, want)
		}
	}
}

func TestPCAStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, cols := range []int{4, 300} {
		if _, err := PCA(ctx, blobs(20, cols, 1).View(nil, false), 3); !errors.Is(err, context.Canceled) {
			t.Error(cols, err)
		}
	}
}

func BenchmarkPCA(b *testing.B) {
	m := blobs(100_000, 128, 1)
	for b.Loop() {
		if _, err := PCA(b.Context(), m.View(nil, false), 10); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkNearest(b *testing.B) {
	m := blobs(100_000, 128, 1)
	for b.Loop() {
		Nearest(m, 0, 100, Cosine)
	}
}

func BenchmarkLayout(b *testing.B) {
	m := blobs(10_000, 128, 1)
	for _, method := range []string{"tsne", "umap"} {
		b.Run(method, func(b *testing.B) {
			for b.Loop() {
				finish(b, method, m, Options{2, Euclidean, 1})
			}
		})
	}
}

func TestARowOfZerosIsNobodysNearestByCosine(t *testing.T) {
	m := blobs(200, 128, 0.8)
	clear(m.Row(0))
	search := newNeighbourSearch(m, 1, Cosine)
	for !search.done() {
		search.step()
	}
	for row := 1; row < m.Rows; row++ {
		if got, want := search.found[row][0].Index, Nearest(m, row, 1, Cosine)[0].Index; got != want {
			t.Fatalf("the nearest to %d is %d, not %d", row, want, got)
		}
	}
}
