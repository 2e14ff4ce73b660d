package workspace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/watch"
)

func load(t *testing.T, runs ...string) Source {
	dir := t.TempDir()
	for i, run := range runs {
		eventtest.Write(t, filepath.Join(dir, run, fmt.Sprint("events.out.tfevents.", i)),
			eventtest.Scalar("lr", 0, float64(1000+i), 1), eventtest.Scalar("loss", 0, float64(1000+i), 1))
	}
	if slices.Contains(runs, "job/version_1") {
		eventtest.Write(t, filepath.Join(dir, "job/version_1/hparams.yaml"), []byte("lr: 1.0e-07\n"))
	}
	library := watch.NewLibrary(watch.Options{Once: true})
	t.Cleanup(library.Close)
	snapshot, err := library.Open(runs.Root{Path: dir}).Loaded(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return Source{Snapshot: snapshot}
}

func TestRunsAndGroups(t *testing.T) {
	source := load(t, "lr=0.5/seed=10", "lr=0.5/seed=2", "lr=1e-4/seed=2", "job/version_0", "job/version_1")
	for want, settings := range map[string]Settings{
		"lr=1e-4/seed=2:lr=1e-4 lr=0.5/seed=2:lr=0.5 lr=0.5/seed=10:lr=0.5": {"runFilter": "SEED", "groupBy": "seed"},
		"lr=0.5/seed=2:seed=2":                           {"runFilter": "lr>0.1 seed!=10", "groupBy": "level:-1"},
		"job/version_1:lr=1e-7 lr=1e-4/seed=2:lr=0.0001": {"runFilter": "lr<0.1", "groupBy": "hparam:lr"},
		"job/version_*:j, v":                             {"runFilter": "job", "joins": `["job/version_*"]`, "groupBy": "regex:(j).*(v)"},
		"job/version_0:":                                 {"runs": `{"base":"none","on":["job/version_0"]}`, "groupBy": "regex:(", "joins": "7"},
	} {
		var got []string
		for _, run := range Open(source, settings).Selected() {
			got = append(got, run.Name+":"+run.Group)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%v gave %q, want %s", settings, got, want)
		}
	}
}

func TestASavedViewWithLabels(t *testing.T) {
	source := load(t, "b", "a", "c")
	source.Stored = Stored{
		LabelKeys(source.Snapshot.Run("a"), "name")[1]:   json.RawMessage(`"best"`),
		LabelKeys(source.Snapshot.Run("c"), "hidden")[0]: json.RawMessage(`true`),
		"view/mine": json.RawMessage(`{"settings":{"pins":"[\"scalars:lr\"]","charts":"[{\"id\":\"1\",\"expressions\":[\"lr*2\"]}]"}}`),
	}
	settings, err := Named(source.Stored, "mine")
	if err != nil {
		t.Fatal(err)
	}
	w := Open(source, settings)
	var got []string
	for _, run := range w.Selected() {
		got = append(got, run.Title, run.Color)
	}
	for _, card := range w.Cards() {
		got = append(got, card.Title)
	}
	if want := []string{"best", Palette[1], "b", Palette[0], "lr", "lr*2", "loss"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := Named(source.Stored, "other"); err == nil || !strings.Contains(err.Error(), `"mine"`) {
		t.Errorf("got %v", err)
	}
}

func TestThePaletteIsThePages(t *testing.T) {
	page, err := os.ReadFile("../../server/web/src/core/palette.ts")
	if err != nil || !strings.Contains(string(page), `"`+strings.Join(Palette, " ")+`"`) {
		t.Errorf("the palettes differ (%v)", err)
	}
}
