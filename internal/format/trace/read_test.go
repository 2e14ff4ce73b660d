package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tbgo/internal/format/trace/tracetest"
)

var samplePlanes = []tracetest.Plane{
	{Name: "/host:CPU", Lines: []tracetest.Line{{Name: "python", Events: []tracetest.Event{
		{Name: "dense/MatMul:MatMul", Start: 110, Duration: 20, Stats: map[string]any{"shape": "(float[2,3])"}},
		{Name: "train", Start: 100, Duration: 50, Stats: map[string]any{"step_num": "7"}},
		{Name: "launch", Start: 112, Duration: 2, Stats: map[string]any{"correlation_id": "5"}},
	}}}},
	{Name: "/device:GPU:0", Lines: []tracetest.Line{{Name: "Stream #1", Events: []tracetest.Event{
		{Name: "sgemm", Start: 120, Duration: 40, Stats: map[string]any{"correlation_id": "5"}},
	}}}},
}

const sampleJSON = `{"traceEvents": [
{"ph":"M","pid":1,"name":"process_name","args":{"name":"/host:CPU"}},
{"ph":"M","pid":2,"name":"process_name","args":{"name":"/device:GPU:0"}},
{"ph":"X","pid":1,"tid":1,"ts":110,"dur":20,"name":"MatMul","args":{"long_name":"dense/MatMul:MatMul","shape":"(float[2,3])"}},
{"ph":"B","pid":1,"tid":1,"ts":100,"name":"train","args":{"step_num":"7"}},
{"ph":"X","pid":1,"tid":1,"ts":1.12e2,"dur":2,"name":"launch","args":{"correlation_id":5}},
{"ph":"E","pid":1,"tid":1,"ts":150},
{"ph":"X","pid":2,"tid":1,"ts":120,"dur":40,"name":"sgemm","args":{"correlation_id":5}},
{}]}`

func mustRead(t *testing.T, name string, data []byte) *Trace {
	t.Helper()
	read, err := Read(t.Context(), name, bytes.NewReader(data), Options{})
	if err != nil {
		t.Fatal(err)
	}
	checkInvariants(t, read)
	return read
}

func checkInvariants(t *testing.T, read *Trace) {
	t.Helper()
	for i, track := range read.Tracks {
		inRows := 0
		for depth, row := range track.Rows {
			inRows += len(row)
			for j := 1; j < len(row) && depth < maxRows-1; j++ {
				if track.Spans[row[j]].Start < track.Spans[row[j-1]].End {
					t.Fatalf("spans overlap in row %d of %s", depth, track.Name)
				}
			}
		}
		if inRows != len(track.Spans) {
			t.Fatalf("%d of %d spans have a row", inRows, len(track.Spans))
		}
		for j, span := range track.Spans {
			if span.Start < 0 || span.End < span.Start || int(span.Parent) >= j || int(span.Label) >= len(read.Labels) {
				t.Fatalf("span %d is malformed: %+v", j, span)
			}
			read.Args(Ref{int32(i), int32(j)})
		}
	}
}

func outline(read *Trace) (lines []string) {
	for _, track := range read.Tracks {
		for _, span := range track.Spans {
			label := read.Label(&span)
			lines = append(lines, fmt.Sprintf("%s|%s|%d-%d|kind %d|parent %d|%s%s",
				track.Device, label.Name, span.Start, span.End, label.Kind, span.Parent, label.OpType, label.Shapes))
		}
	}
	return lines
}

func TestEveryFormatGivesTheSameSpans(t *testing.T) {
	want := []string{
		fmt.Sprintf("GPU 0|sgemm|20000-60000|kind %d|parent -1|", Kernel),
		fmt.Sprintf("|train|0-50000|kind %d|parent -1|", StepMarker),
		fmt.Sprintf("|dense/MatMul:MatMul|10000-30000|kind %d|parent 0|MatMul(float[2,3])", Operation),
		fmt.Sprintf("|launch|12000-14000|kind %d|parent 1|", Launch),
	}
	for name, data := range map[string][]byte{
		"a.xplane.pb":         tracetest.XSpace(samplePlanes...),
		"a.xplane.pb.gz":      tracetest.Gzip(tracetest.XSpace(samplePlanes...)),
		"local.trace":         tracetest.Legacy(samplePlanes...),
		"a.trace.json.gz":     tracetest.Gzip([]byte(sampleJSON)),
		"twice.json.gz":       tracetest.Gzip(tracetest.Gzip([]byte(sampleJSON))),
		"unzipped.json.gz":    []byte(sampleJSON),
		"notepad.json":        []byte("\ufeff" + strings.ReplaceAll(sampleJSON, "\n", "\r\n")),
		"open-array.trace":    []byte(strings.TrimSuffix(strings.TrimPrefix(sampleJSON, `{"traceEvents": `), "{}]}")),
		"long-preamble.json":  []byte(`{"about": "` + strings.Repeat("x", 3*firstWindow) + `",` + sampleJSON[1:]),
		"trailing-comma.json": []byte(strings.Replace(sampleJSON, "{}]", "]", 1)),
	} {
		t.Run(name, func(t *testing.T) {
			read := mustRead(t, name, data)
			if got := outline(read); !slices.Equal(got, want) || read.Events != 4 || len(read.Repairs) > 0 {
				t.Fatalf("got %d events, repairs %v:\n%s", read.Events, read.Repairs, strings.Join(got, "\n"))
			}
			if launcher, found := read.Launcher(Ref{0, 0}); !found || launcher != (Ref{1, 2}) {
				t.Errorf("the kernel's launcher is %v, %v", launcher, found)
			}
			if step := read.Arg(Ref{1, 0}, "step_num"); step != "7" {
				t.Errorf("step_num is %q", step)
			}
		})
	}
}

func TestFractionalUnixMicrosecondsStayExact(t *testing.T) {
	read := mustRead(t, "a.json", []byte(`[{"ph":"X","name":"a","ts":1712195498123456.001,"dur":0.002},{"ph":"X","name":"b","ts":1712195498123456.0049,"dur":1}]`))
	if spans := read.Tracks[0].Spans; spans[0].End != 2 || spans[1].Start != 3 || read.Epoch != 1712195498123456001 {
		t.Errorf("got %+v from %d", spans, read.Epoch)
	}
}

func TestInvalidJSONIsRepairedAndCounted(t *testing.T) {
	const good = `{"ph":"X","name":"good","ts":1,"dur":1}`
	for name, c := range map[string]struct {
		event  string
		events int
		repair string
	}{
		"bare word":         {`{"ph":"X","name":"a","ts":1,"dur":1,"args":{"occupancy": N/A}}`, 3, "not JSON"},
		"unescaped quote":   {`{"ph":"X","name":"say "hi" {x}","ts":1,"dur":1,"args":{"name":"inner"}}`, 2, "skipped"},
		"half an event":     {`{"ph":"X","name":"lost`, 2, "skipped"},
		"zeroed stretch":    {strings.Repeat("\x00", 2*firstWindow), 2, "skipped"},
		"endless nesting":   {`{"ph":"X","args":{"a":` + strings.Repeat("[", 10_000), 2, "skipped"},
		"negative duration": {`{"ph":"X","name":"a","ts":1,"dur":-5}`, 3, "impossible duration"},
		"wrapped duration":  {`{"ph":"X","name":"a","ts":1,"dur":18446744073709551}`, 3, "impossible duration"},
		"no time":           {`{"ph":"X","name":"a","dur":1}`, 2, "impossible time"},
		"never ended":       {`{"ph":"B","name":"a","ts":1}`, 3, "never ended"},
		"never began":       {`{"ph":"E","ts":1}`, 2, "never began"},
		"control character": {"{\"ph\":\"X\",\"name\":\"a\x01\tb\\q\xff\",\"ts\":1,\"dur\":1}", 3, ""},
	} {
		t.Run(name, func(t *testing.T) {
			read := mustRead(t, "a.json", []byte(`{"traceEvents":[`+good+",\n"+c.event+",\n"+good+"]}"))
			repaired := len(read.Repairs) == 1 && read.Repairs[0].Count == 1 && strings.Contains(read.Repairs[0].What, c.repair)
			if read.Events != c.events || repaired != (c.repair != "") {
				t.Errorf("got %d events, repairs %v", read.Events, read.Repairs)
			}
		})
	}
}

func torchTrace(t testing.TB, steps, ops int) []byte {
	var data bytes.Buffer
	if err := (tracetest.Torch{Rank: 3, Steps: steps, Ops: ops, Load: 500}).Write(&data); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func TestArgsSurviveWindowsAndBlocks(t *testing.T) {
	read := mustRead(t, "a.json", torchTrace(t, 2, 500))
	if read.Events != 2*(3+4*500) || read.Rank != 3 || read.Tracks[0].Model != "Test GPU" || len(read.args.blocks) < 3 {
		t.Fatalf("got %d events of rank %d in %d blocks", read.Events, read.Rank, len(read.args.blocks))
	}
	kernels := 0
	for i, span := range read.Tracks[0].Spans {
		if read.Label(&span).Kind == Kernel {
			kernels++
			if id := read.Arg(Ref{0, int32(i)}, "correlation"); id != fmt.Sprint(kernels) {
				t.Fatalf("kernel %d has correlation %q", kernels, id)
			}
		}
	}
	if kernels != 1000 {
		t.Errorf("found %d kernels", kernels)
	}
}

func TestCutOffFilesShowWhatPrecedesTheCut(t *testing.T) {
	line := tracetest.Line{Name: "main"}
	for i := range 1000 {
		line.Events = append(line.Events, tracetest.Event{Name: "op", Start: i, Duration: 1})
	}
	plane := tracetest.Plane{Name: "/host:CPU", Lines: []tracetest.Line{line}}
	for name, data := range map[string][]byte{
		"a.json": torchTrace(t, 1, 250), "a.json.gz": tracetest.Gzip(torchTrace(t, 1, 250)),
		"a.xplane.pb": tracetest.XSpace(plane), "local.trace": tracetest.Legacy(plane),
	} {
		read := mustRead(t, name, data[:len(data)/2+1])
		if read.Events < 400 || read.Events > 600 || !read.Partial || !strings.Contains(fmt.Sprint(read.Repairs), "cut off") {
			t.Errorf("half of %s gave %d of about 1000 events, repairs %v", name, read.Events, read.Repairs)
		}
	}
}

func TestRefusals(t *testing.T) {
	// Gzip members concatenate, which makes a bomb of 4 GiB cheap to build.
	bomb := func(head, filler string) []byte {
		return append(tracetest.Gzip([]byte(head)), bytes.Repeat(tracetest.Gzip(bytes.Repeat([]byte(filler), 1<<20)), 4096)...)
	}
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"a.json.gz", bomb(`{"traceEvents":[`, " "), "gzip bomb"},
		{"a.json.gz", tracetest.Gzip(bomb(`{"traceEvents":[`, " ")), "gzip bomb"},
		{"a.xplane.pb.gz", bomb("\n", "\x00"), "gzip bomb"},
		{"a.json", []byte(`{"learning_rate": 0.1}`), "not a trace"},
		{"a.json", []byte(`[{"label": "cat"}]`), "not a trace"},
		{"a.xplane.pb", []byte("<html>404</html>"), "not a trace"},
		{"local.trace", []byte("execve(\"/bin/ls\") = 0\n"), "not a trace"},
		{"a.xplane.pb", nil, "empty"},
		{"a.json.gz", []byte("\x1f\x8b\x08"), "gzip header"},
		{"a.xplane.pb", []byte("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
	} {
		if _, err := Read(t.Context(), c.name, bytes.NewReader(c.data), Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestReadingStopsAtTheMemoryLimitAndSaysSo(t *testing.T) {
	read, err := Read(t.Context(), "a.json", bytes.NewReader(torchTrace(t, 1, 2000)), Options{MaxBytes: 100_000})
	if err != nil || read.Events == 0 || read.Events > 3000 || !read.Partial || len(read.Repairs) != 1 || !strings.Contains(read.Repairs[0].What, "only the first") {
		t.Errorf("got %+v, %v", read.Repairs, err)
	}
}

func TestCancellingStopsReading(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	data, consumed := torchTrace(t, 1, 2000), int64(0)
	_, err := Read(ctx, "a.json", bytes.NewReader(data), Options{Progress: func(n int64) { consumed += n; cancel() }})
	if !errors.Is(err, context.Canceled) || consumed > int64(len(data)/2) {
		t.Errorf("got %v after %d bytes", err, consumed)
	}
}

func fuzzReader(f *testing.F, name string, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
		f.Add(seed[:len(seed)*2/3])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if read, err := Read(t.Context(), name, bytes.NewReader(data), Options{MaxBytes: 16 << 20}); err == nil {
			checkInvariants(t, read)
		}
	})
}

func FuzzXSpace(f *testing.F) { fuzzReader(f, "a.xplane.pb", tracetest.XSpace(samplePlanes...)) }
func FuzzLegacy(f *testing.F) { fuzzReader(f, "local.trace", tracetest.Legacy(samplePlanes...)) }
func FuzzChrome(f *testing.F) {
	fuzzReader(f, "a.json", []byte(sampleJSON), tracetest.Gzip([]byte(sampleJSON)), torchTrace(f, 1, 1))
}

// XLA reserves 390 ids, from 0xdeadbeef as an int32, for the lines that repeat what the streams hold.
func TestDerivedLinesAreKnownByTheirIDs(t *testing.T) {
	for offset, want := range map[int]bool{-1: false, 0: true, 389: true, 390: false} {
		lines := []tracetest.Line{{Name: "any", ID: 0xdeadbeef - 1<<32 + offset, Events: []tracetest.Event{{Name: "sgemm", Duration: 5}}}}
		read := mustRead(t, "a.xplane.pb", tracetest.XSpace(tracetest.Plane{Name: "/device:GPU:0", Lines: lines}))
		if got := read.Tracks[0].Derived; got != want {
			t.Errorf("line %d: derived is %v", offset, got)
		}
	}
}

func TestAsynchronousEventsKeepTheirOwnEndsAndCallNothing(t *testing.T) {
	read := mustRead(t, "a.trace.json", []byte(`[
{"ph":"S","pid":1,"cat":"c","id":1,"ts":0,"name":"A"}, {"ph":"S","pid":1,"cat":"c","id":1,"ts":10,"name":"B"},
{"ph":"F","pid":1,"cat":"c","id":1,"ts":20,"name":"A"}, {"ph":"F","pid":1,"cat":"c","id":1,"ts":100,"name":"B"},
{"ph":"b","pid":1,"cat":"c","id":2,"ts":30,"name":"C"}, {"ph":"e","pid":1,"cat":"c","id":2,"ts":50,"name":"C"}]`))
	var got []string
	for _, span := range read.Tracks[0].Spans {
		got = append(got, fmt.Sprint(read.Label(&span).Name, " ", (span.End-span.Start)/1000, " ", span.Parent))
	}
	if want := []string{"A 20 -1", "B 90 -1", "C 20 -1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
