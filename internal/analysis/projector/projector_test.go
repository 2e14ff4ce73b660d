package projector

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/analysis/projector/reduce"
)

const testdata = "../../../tests/testdata/"

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func loadFirst(t *testing.T, dir string) (*Dataset, error) {
	t.Helper()
	dir, _ = filepath.Abs(dir)
	catalog := ReadCatalog(dir)
	if len(catalog.Embeddings) == 0 {
		return nil, fmt.Errorf("no embeddings: %v", catalog.Problems)
	}
	return NewStore().Load(t.Context(), catalog.Embeddings[0])
}

func mustLoad(t *testing.T, dir string) *Dataset {
	t.Helper()
	d, err := loadFirst(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// checkpointFiles returns the digits checkpoint under another prefix.
func checkpointFiles(t *testing.T, prefix string) map[string]string {
	files := map[string]string{}
	for _, suffix := range []string{".index", ".data-00000-of-00001"} {
		data, err := os.ReadFile(testdata + "tf-projector/embedding.ckpt-1" + suffix)
		if err != nil {
			t.Fatal(err)
		}
		files[prefix+suffix] = string(data)
	}
	return files
}

func TestTSVAndCheckpointHoldTheSameDigits(t *testing.T) {
	torch, tf := mustLoad(t, testdata+"torch-everything"), mustLoad(t, testdata+"tf-projector")
	if torch.Points != 500 || tf.Points != 600 || tf.Dims != 64 || len(torch.Notes)+len(tf.Notes) > 0 {
		t.Fatal(torch.Points, tf.Points, tf.Dims, torch.Notes, tf.Notes)
	}
	if !slices.Equal(torch.matrix.Data, tf.matrix.Data[:500*64]) || !slices.Equal(torch.Columns[0].Values, tf.Columns[0].Values[:500]) {
		t.Error("the two readers disagree")
	}
	if *torch.Sprite != (Sprite{8, 8, 23}) || torch.Columns[1].Name != "parity" {
		t.Error(torch.Sprite, torch.Columns[1].Name)
	}
	found, err := tf.Neighbours(t.Context(), 0, 10, reduce.Cosine, nil)
	if err != nil || len(found) != 10 || slices.ContainsFunc(found, func(n reduce.Neighbour) bool { return tf.Columns[0].Values[n.Index] != "0" }) {
		t.Error(found, err)
	}
	if among, _ := tf.Neighbours(t.Context(), 0, 10, reduce.Cosine, []int{1, 10}); len(among) != 2 || among[0].Index != 10 {
		t.Error(among)
	}
}

func TestStepsOfOneEmbedding(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, checkpointFiles(t, "m-10"))
	write(t, dir, checkpointFiles(t, "m-20"))
	write(t, dir, map[string]string{
		stateName: `model_checkpoint_path: "/other/machine/m-20" all_model_checkpoint_paths: ["m-5", "m-10", "/other/machine/m-20"]`,
		configName: `embeddings { tensor_name: "w:00000" tensor_path: "a" } embeddings { tensor_name: "w:00100" tensor_path: "old" }
			embeddings { tensor_name: "w:00100" tensor_path: "new" } embeddings { metadata_path: "lent.tsv" } embeddings { tensor_name: "gone" }`,
	})
	catalog := ReadCatalog(dir)
	var got []string
	for _, e := range catalog.Embeddings {
		got = append(got, strings.Join([]string{e.Title, e.Step, e.Config.TensorPath + e.Config.MetadataPath}, " "))
	}
	if want := []string{"w 0 a", "w 100 new", "embedding 10 lent.tsv", "embedding 20 lent.tsv"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
	if fmt.Sprint(catalog.Problems) != `[m-20 has no matrix named "gone"]` {
		t.Error(catalog.Problems)
	}
}

func TestFilesOutsideTheDirectoryAreNeverRead(t *testing.T) {
	top := t.TempDir()
	run := filepath.Join(top, "logs", "run")
	write(t, top, map[string]string{"secret.tsv": "1\t2\n", "logs/run-2/secret.tsv": "1\t2\n", "logs/run/x": ""})
	write(t, top, checkpointFiles(t, "secret"))
	for link, target := range map[string]string{"link.tsv": "secret.tsv", "up": ".", "c.index": "secret.index"} {
		if err := os.Symlink(filepath.Join(top, target), filepath.Join(run, link)); err != nil {
			t.Fatal(err)
		}
	}
	var configs []string
	for _, path := range []string{"../../secret.tsv", top + "/secret.tsv", "link.tsv", "up/secret.tsv", "../run-2/secret.tsv", `..\..\secret.tsv`} {
		configs = append(configs, fmt.Sprintf(`embeddings { tensor_path: %q }`, path))
		write(t, run, map[string]string{"ok.tsv": "1\t2\n", configName: fmt.Sprintf(
			`embeddings { tensor_path: "ok.tsv" metadata_path: %[1]q bookmarks_path: %[1]q sprite { image_path: %[1]q } }`, path)})
		e := ReadCatalog(run).Embeddings[0]
		for _, read := range []func() ([]byte, error){e.Metadata, e.Bookmarks} {
			if data, err := read(); err == nil {
				t.Errorf("%s gave %q", path, data)
			}
		}
	}
	for _, prefix := range []string{"../../secret", top + "/secret", "up/secret", "c"} {
		configs = append(configs, fmt.Sprintf(`model_checkpoint_path: %q`, prefix))
	}
	for _, config := range configs {
		write(t, run, map[string]string{configName: config})
		if _, err := loadFirst(t, run); err == nil || !strings.Contains(err.Error(), "the config's directory") {
			t.Errorf("%s: %v", config, err)
		}
	}
}

func TestFindsWhatMoved(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"another machine":     {"run/" + configName: `embeddings { tensor_path: "/home/u/logs/v.tsv" }`, "run/v.tsv": "1\t2\n"},
		"windows":             {"run/" + configName: "\ufeff" + `embeddings { tensor_path: "C:\\logs\\0\\v.tsv" }`, "run/0/v.tsv": "1\t2\n"},
		"plugin folder":       {"run/" + pluginFolder + "/" + configName: `embeddings { tensor_path: "v" }`, "run/" + pluginFolder + "/v": "1\t2\n"},
		"parent's state":      {stateName: `model_checkpoint_path: "m"`, "run/x": ""},
		"parent's checkpoint": {"run/" + configName: `model_checkpoint_path: "../m"`},
	} {
		dir := t.TempDir()
		write(t, dir, files)
		write(t, dir, checkpointFiles(t, "m"))
		if _, err := loadFirst(t, dir+"/run"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAForeignCheckpointIsNoProblem(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{stateName: "PK\x03\x04", configName: `embeddings { tensor_path: "v" }`})
	if catalog := ReadCatalog(dir); len(catalog.Embeddings) != 1 || len(catalog.Problems) > 0 {
		t.Error(catalog)
	}
}

func TestRawTensors(t *testing.T) {
	dir := t.TempDir()
	for _, values := range [][]float32{{1, 2, 3, 4}, {0, 0, 0, 0}, {0.1, -0.7, 1e-3, 5.3}} {
		write(t, dir, map[string]string{configName: `embeddings { tensor_path: "v" tensor_shape: [2, 2] }`, "v": string(FloatBytes(values))})
		if got := mustLoad(t, dir).matrix.Data; !slices.Equal(got, values) {
			t.Error(got)
		}
	}
	write(t, dir, map[string]string{configName: `embeddings { tensor_path: "v" tensor_shape: [4000000000, 4000000000] }`})
	if _, err := loadFirst(t, dir); err == nil || !strings.Contains(err.Error(), "16 bytes are not") {
		t.Error(err)
	}
}

func TestFaultsBecomeNotesAndEditsAreSeen(t *testing.T) {
	dir, store := t.TempDir(), NewStore()
	write(t, dir, map[string]string{
		configName: `embeddings { tensor_path: "v" metadata_path: "m" sprite { image_path: "gone.png" } }`, "v": "1\t2\n3\tnan\n5\t6\n", "m": "a\nb\n",
	})
	e := ReadCatalog(dir).Embeddings[0]
	d, err := store.Load(t.Context(), e)
	if err != nil || !d.Mismatched || d.Sprite != nil {
		t.Fatal(d, err)
	}
	for i, want := range []string{"first in point 1", "2 rows of labels for 3 points", "drawn as dots: gone.png"} {
		if !strings.Contains(d.Notes[i], want) {
			t.Errorf("%q lacks %q", d.Notes[i], want)
		}
	}
	write(t, dir, map[string]string{"m": "a\nb\nc\n"})
	if fixed, _ := store.Load(t.Context(), e); fixed.Mismatched || fixed.Key == d.Key {
		t.Error("the edit went unseen")
	}
}

func TestCustomAxes(t *testing.T) {
	d, err := NewStore().Upload(t.Context(), []byte("0\t0\n4\t0\n2\t3\n"), nil)
	if err != nil {
		t.Fatal(err)
	}
	got, err := d.Along(Selection{Rows: []int{1, 2}}, []Axis{{From: []int{1}, To: []int{0}}, {To: []int{2}}})
	if want := FloatBytes([]float32{-2, -1, 0, 0, 2, 0}); !slices.Equal([]byte(got), want) || err != nil {
		t.Error(got, err)
	}
	if _, err := d.Along(Selection{}, []Axis{{From: []int{3}}}); err == nil {
		t.Error("a point out of range was accepted")
	}
}

func TestJobsSampleTheSelection(t *testing.T) {
	d, store := mustLoad(t, testdata+"tf-projector"), NewStore()
	spec := JobSpec{Selection: Selection{Rows: reduce.Sample(600, 50, 3)}, Method: "umap", Dims: 2, Metric: reduce.Euclidean, Sample: 20, Neighbours: 5}
	job, err := store.Start(t.Context(), d, spec)
	if err != nil || len(job.Rows) != 20 || slices.ContainsFunc(job.Rows, func(row int) bool { return !slices.Contains(spec.Rows, row) }) {
		t.Fatal(job, err)
	}
	var frame Frame
	for !frame.Finished {
		if frame, err = job.Advance(t.Context(), false); err != nil || len(frame.Positions) != 20*12 {
			t.Fatal(frame, err)
		}
	}
	store.Stop(job.ID)
	if _, err := store.Job(job.ID); err == nil {
		t.Error("the job outlived Stop")
	}
}
