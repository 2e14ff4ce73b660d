package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/format/trace/tracetest"
	"tbgo/internal/source"
	"tbgo/internal/util/memlimit"
)

const tinyTrace = `{"traceEvents":[{"ph":"X","name":"a","pid":1,"ts":1,"dur":1}]}`

func TestFindingCaptures(t *testing.T) {
	files := map[string][]byte{"config.json": []byte(`{"lr": 1}`), "strace.trace": []byte("open() = 3"), "saved_model.pb": {1}}
	for _, name := range []string{
		"tf/train/events.out.tfevents.1.h.profile-empty",
		"tf/train/plugins/profile/t1/a.b.com.xplane.pb", "tf/train/plugins/profile/t1/a.b.com.trace.json.gz",
		"tf/train/plugins/profile/t1/c_6003.xplane.pb", "tf/train/plugins/profile/t1/perfetto_trace.json.gz",
		"tf/train/plugins/profile/t1/._c_6003.xplane.pb", "tf/train/plugins/profile/t2/local.trace",
		"copied/xplane.pb", "zipped/local.trace.gz", "lonely/events.out.tfevents.1.h.profile-empty",
		"torch/w0.1700000000000.pt.trace.json", "torch/w1.1700000000900000000.pt.trace.json.gz",
		"torch/w0.1700000005000.pt.trace.json", "torch/w1.1700000005001.pt.trace.json", "torch/w2.1800000000000.pt.trace.json",
		"named/before.json", "named/before.json.gz", "named/after.trace.json", "ranks/trace_rank10.json", "ranks/trace_rank2.json",
	} {
		files[name] = []byte(tinyTrace)
	}
	root := writeFiles(t, files)
	must(t, os.Symlink(root, filepath.Join(root, "loop")))
	specs, explanations := find(t, root)
	var got []string
	for _, spec := range specs {
		var hosts []string
		for _, host := range spec.Hosts {
			hosts = append(hosts, host.Name)
		}
		got = append(got, fmt.Sprint(spec.Name, hosts))
	}
	want := []string{
		"copied[host]", "named/after[after]", "named/before[before]", "ranks[rank2 rank10]", "tf/train/t1[c_6003 a.b.com]", "tf/train/t2[local]",
		"torch/w0.1700000000000[w0 w1]", "torch/w0.1700000005000[w0 w1]", "torch/w2.1800000000000[w2]", "zipped[local]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if len(explanations) != 1 || !strings.Contains(explanations[0], "lonely/events") {
		t.Errorf("explanations: %q", explanations)
	}
	file := filepath.Join(root, "named/before.json")
	info, err := source.Stat(file)
	must(t, err)
	if picked := FindFile(file, info); len(picked) != 1 || picked[0].Path != file {
		t.Errorf("given one file: %+v", picked)
	}
	if own, _ := find(t, filepath.Join(root, "tf/train/plugins/profile/t2")); len(own) != 1 || own[0].Name != "t2" {
		t.Errorf("in the capture's own folder: %+v", own)
	}
}

func TestOneBadFileDoesNotHideTheRest(t *testing.T) {
	whole := tracetest.XSpace(plane("/host:CPU", line("main", at("a:Add", 0, 5))))
	_, o := loadOnly(t, writeFiles(t, map[string][]byte{
		"a.xplane.pb": whole, "b.xplane.pb": []byte("junk"),
		"c.xplane.pb": whole[:len(whole)-5], "c.trace.json.gz": tracetest.Gzip([]byte(tinyTrace)),
	}))
	notes := strings.Join(o.Notes, "\n")
	if len(o.Hosts) != 2 || !strings.Contains(notes, "b.xplane.pb: not a trace") || !strings.Contains(notes, "c.trace.json.gz is shown instead") {
		t.Errorf("%d hosts, notes %q", len(o.Hosts), notes)
	}
}

func TestACutOffTraceIsNotTakenForOneThatNeverWaits(t *testing.T) {
	specs, _ := find(t, recorded("profile-input-bound"))
	whole, err := os.ReadFile(specs[0].Files()[0].Path)
	must(t, err)
	half := whole[:len(whole)/2]
	_, alone := loadOnly(t, writeFiles(t, map[string][]byte{"a.xplane.pb": half}))
	if alone.Events == 0 || alone.Verdict != Unknown || alone.InputPercent != nil || !strings.Contains(alone.Headline, "only part") {
		t.Errorf("%d events: %s", alone.Events, alone.Headline)
	}
	_, intact := loadOnly(t, recorded("profile-input-bound"))
	_, both := loadOnly(t, writeFiles(t, map[string][]byte{"a.xplane.pb": half, "b.xplane.pb": whole}))
	exactly(t, "input beside a cut-off host", *both.InputPercent, *intact.InputPercent)
	if both.StepCount != intact.StepCount || !strings.Contains(strings.Join(both.Notes, " "), "a: its trace is incomplete") {
		t.Errorf("%d steps, notes %q", both.StepCount, both.Notes)
	}
}

func TestStoreRereadsOnlyWhatChanged(t *testing.T) {
	whole := torchFile(t, tracetest.Torch{Steps: 4, Ops: 5, Load: 100})
	root := writeFiles(t, map[string][]byte{"a.pt.trace.json": whole[:len(whole)/2]})
	var store Store
	open := func() *Capture {
		specs, _ := find(t, root)
		loading := store.Open(specs[0])
		capture, err := loading.Wait(t.Context())
		must(t, err)
		exactly(t, "progress", loading.Progress(), 1)
		return capture
	}
	half := open()
	if open() != half || len(half.all.Repairs) == 0 {
		t.Errorf("an unchanged file was read again, or its cut went unreported: %v", half.all.Repairs)
	}
	must(t, os.WriteFile(filepath.Join(root, "a.pt.trace.json"), whole, 0o644))
	if finished := open().all; len(finished.Steps) != 4 || len(finished.Repairs) > 0 {
		t.Errorf("%d steps, repairs %v", len(finished.Steps), finished.Repairs)
	}
}

func TestHostsThatDoNotFitTogetherStillOpenAlone(t *testing.T) {
	specs, _ := find(t, ranks(t, 100, 100))
	roomy, err := Load(t.Context(), specs[0], 0, nil)
	must(t, err)
	withTraceBytes(t, roomy.bytes)
	var store Store
	capture, err := store.Open(specs[0]).Wait(t.Context())
	must(t, err)
	all, err := store.Timeline(t.Context(), specs[0], "")
	must(t, err)
	omitted := all.Layout().Omitted
	if len(omitted) != 1 || capture.all.Events != roomy.all.Events {
		t.Fatalf("omitted %v, with %d events analysed", omitted, capture.all.Events)
	}
	alone, err := store.Timeline(t.Context(), specs[0], omitted[0])
	must(t, err)
	if len(alone.Layout().Tracks) != 3 {
		t.Errorf("tracks %v", alone.Layout().Tracks)
	}
}

func TestPrintedNamesKeepTheirEnds(t *testing.T) {
	scope := strings.Repeat("layer/", 30)
	_, o := loadPlanes(t, plane("/host:CPU", line("main", at(scope+"first:Add", 0, 5), at(scope+"second:Add", 5, 3))))
	var text strings.Builder
	must(t, o.Print(&text, "logs"))
	if !strings.Contains(text.String(), "…") || !strings.Contains(text.String(), "/second\n") {
		t.Error(text.String())
	}
}

func withTraceBytes(t *testing.T, bytes int64) {
	memlimit.SetTarget(2*bytes + 16)
	t.Cleanup(func() { memlimit.SetTarget(1 << 40) })
}

func TestTracesGiveWayToOtherWorkAndComeBack(t *testing.T) {
	specs, _ := find(t, ranks(t, 100))
	withTraceBytes(t, 64<<20)
	var store Store
	loading := store.Open(specs[0])
	_, err := loading.Wait(t.Context())
	must(t, err)
	ctx, end := memlimit.Scope(t.Context())
	must(t, memlimit.Reserve(ctx, memlimit.Shared(), "other work"))
	end()
	capture, err := loading.Wait(t.Context())
	must(t, err)
	if capture.hosts[0].trace != nil || len(capture.all.Steps) == 0 {
		t.Error("the trace should have gone, and the report stayed")
	}
	timeline, err := store.Timeline(t.Context(), specs[0], "")
	must(t, err)
	if len(timeline.Layout().Tracks) == 0 {
		t.Error("the trace was not read again")
	}
}
