package profile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/trace"
	"tbgo/internal/format/trace/tracetest"
)

func TestAgreesWithTheTrainingLoopsOwnClock(t *testing.T) {
	for name, verdict := range map[string]Verdict{"profile-input-bound": HighlyInputBound, "profile-compute-bound": NotInputBound} {
		measured, err := os.ReadFile(recorded(name + "/measured.txt"))
		must(t, err)
		var steps int
		var stepMs, input float64
		_, err = fmt.Sscanf(string(measured), "steps %d\nmean_step_ms %f\ninput_percent %f", &steps, &stepMs, &input)
		must(t, err)
		_, o := loadOnly(t, recorded(name))
		near(t, name+" step time", *o.MeanStepMs, stepMs, 0.03*stepMs)
		near(t, name+" input share", *o.InputPercent, input, 4)
		if o.StepCount != steps || o.Verdict != verdict {
			t.Errorf("%s: %d steps, %s", name, o.StepCount, o.Verdict)
		}
	}
}

func TestStarvedRunsAreInputBoundAndTheCulpritIsNamed(t *testing.T) {
	for _, c := range []struct {
		name    string
		steps   int
		source  StepSource
		culprit string
	}{
		{"profile-keras-callback", 11, MarkedSteps, "stage Map is the bottleneck"},
		{"profile-unmarked", 20, InferredSteps, "slowest operation is PyFunc"},
		{"profile-torch", 6, MarkedSteps, "num_workers above 0"},
	} {
		_, o := loadOnly(t, recorded(c.name))
		if o.Verdict != HighlyInputBound || o.StepCount != c.steps || o.StepSource != c.source || !strings.Contains(fmt.Sprint(o.Advice), c.culprit) {
			t.Errorf("%s: %s, %d steps from %s, advice %v", c.name, o.Verdict, o.StepCount, o.StepSource, o.Advice)
		}
	}
}

func TestInputWaitShowsBesideAGPU(t *testing.T) {
	capture, o := loadPlanes(t,
		plane("/host:CPU", line("python", repeat(4, 10_000, func(n int) []event {
			return []event{
				at("train", 0, 8000, "step_num", n, "_r", 1), at("IteratorGetNextOp::DoCompute", 0, 6000),
				at("cuLaunchKernel", 6500, 500, "correlation_id", n),
			}
		})...)),
		plane("/device:GPU:0",
			line("Stream #1(Compute)", repeat(4, 10_000, func(n int) []event {
				return []event{at("volta_h884gemm", 7000, 3000, "correlation_id", n, "tf_op", "dense/MatMul:MatMul",
					"kernel_details", "regs:99999 static_shared:16 dynamic_shared:32 grid:2,1,1 block:64,1,1 occ_pct:50")}
			})...),
			line("Stream #2(MemcpyH2D)", repeat(4, 10_000, func(int) []event { return []event{at("MemcpyH2D", 6000, 500)} })...),
			line("TensorFlow Ops", at("dense/MatMul:MatMul", 0, 40_000))),
		plane("/device:GPU:1"))
	checkMean(t, o, 4, MarkedSteps, Breakdown{InputWait: 6, InputTransfer: 0.5, KernelLaunch: 0.5, DeviceCompute: 3})
	exactly(t, "input share", *o.InputPercent, 65)
	if len(o.Devices) != 1 || o.Devices[0].BusyPercent != 30 || o.Top[0] != (Operation{"Device", "MatMul", "dense/MatMul", "", 4, 12, 12}) {
		t.Errorf("devices %v, top %v", o.Devices, o.Top)
	}
	want := Kernel{KernelConfig{"volta_h884gemm", "dense/MatMul", "2,1,1", "64,1,1", -1, 48, 50, true}, 4, 12, 3, 3}
	if !slices.Equal(capture.all.Kernels, []Kernel{want}) {
		t.Errorf("kernels %+v", capture.all.Kernels)
	}
}

func TestFindingSteps(t *testing.T) {
	host := func(lines ...tracetest.Line) []tracetest.Plane {
		return []tracetest.Plane{plane("/host:CPU", lines...)}
	}
	fetchThen := func(name string, values ...any) []event {
		return repeat(5, 4000, func(int) []event {
			return []event{at("IteratorGetNext:IteratorGetNext", 0, 3000), at(name, 3000, 1000, values...), at("a:Add", 3000, 1000)}
		})
	}
	starved := Breakdown{InputWait: 3, HostCompute: 1}
	for name, c := range map[string]struct {
		planes []tracetest.Plane
		steps  int
		source StepSource
		mean   Breakdown
	}{
		"input fetched outside the marker": {host(line("python", fetchThen("train", "step_num", 1)...)), 5, MarkedSteps, starved},
		"steps inside an epoch's marker": {
			host(line("python", append(fetchThen("train", "step_num", 1), at("epoch", 0, 20_000, "step_num", 0))...)), 5, MarkedSteps, starved,
		},
		"one function call a batch": {host(line("python", fetchThen("FunctionRun")...)), 5, InferredSteps, starved},
		"a plain loop":              {host(line("python", fetchThen("forward")...)), 5, InferredSteps, starved},
		"a loop that runs out of data": {host(line("python", append(repeat(5, 4000, func(int) []event {
			return []event{at("IteratorGetNext", 0, 3000), at("collate", 2900, 100), at("a:Add", 3000, 1000)}
		}), at("IteratorGetNext", 20_000, 10))...)), 5, InferredSteps, starved},
		"a loop with no recorded input": {host(line("python", repeat(4, 3000, func(int) []event {
			return []event{at("a:Add", 0, 1000), at("b:Mul", 1000, 2000)}
		})...)), 4, InferredSteps, Breakdown{HostCompute: 3}},
		"the pipeline's own calls are neither steps nor waits": {host(
			line("python", fetchThen("FunctionRun", "id", 1)...),
			line("", at("InstantiatedCapturedFunction::Run", 0, 20_000, "id", 2)),
			line("", at("FunctionRun", 0, 20_000, "id", 2, "name", "map_fn"), at("IteratorGetNextOp::DoCompute", 0, 20_000, "id", 2)),
		), 5, InferredSteps, starved},
		"nothing repeats": {host(line("python", at("a:Add", 0, 1000), at("b:Mul", 3000, 1000))), 0, NoSteps, Breakdown{HostCompute: 2, Other: 2}},
		"a TPU's programs": {[]tracetest.Plane{plane("/device:TPU:0",
			line("XLA Modules", repeat(3, 4000, func(int) []event { return []event{at("jit_step(12)", 0, 4000)} })...),
			line("XLA Ops", repeat(3, 4000, func(int) []event {
				return []event{
					at("infeed.1", 0, 1000, "hlo_category", "infeed"), at("while.1", 1000, 3000, "hlo_category", "while"),
					at("fusion.2", 1000, 2000, "hlo_category", "convolution"), at("all-reduce.3", 3000, 1000, "hlo_category", "all-reduce"),
				}
			})...))}, 3, InferredSteps, Breakdown{InputWait: 1, DeviceCompute: 2, Communication: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			_, o := loadPlanes(t, c.planes...)
			checkMean(t, o, c.steps, c.source, c.mean)
			if record := o.Record(""); (c.steps == 0) != (record.MeanStepMs == nil && record.InputPercent == nil && record.Verdict == nil) {
				t.Errorf("record %+v", record)
			}
		})
	}
}

func TestBottleneckIsWhatBlocksAndNotWhatIsBusiest(t *testing.T) {
	const root = "Iterator::Root"
	_, o := loadPlanes(t, plane("/host:CPU",
		line("python", at("IteratorGetNextOp::DoCompute", 10_000, 4000), at(root, 10_000, 4000), at(root+"::Zip", 10_000, 4000),
			at(root+"::Zip[0]::Prefetch", 10_000, 100), at(root+"::Zip[1]::FlatMap", 10_100, 3900),
			at(root+"::Zip[1]::FlatMap[0]::TFRecord", 10_200, 1800), at(root+"::Zip[1]::FlatMap[1]::TFRecord", 12_000, 2000)),
		line("tf_data_iterator_resource", at(root+"::Zip[0]::Prefetch::Map", 0, 9000))))
	var got []string
	for _, s := range o.Pipeline.Stages {
		got = append(got, fmt.Sprintf("%d %s %d %g %v", s.Depth, s.Name, s.Calls, s.BlockingMs, s.Bottleneck))
	}
	want := []string{"0 Root 1 0 false", "1 Zip 1 0 false", "2 Prefetch 1 0 false", "3 Map 1 0.1 false", "2 FlatMap 1 0.1 false", "3 TFRecord 2 3.8 true"}
	if !slices.Equal(got, want) || !slices.Equal(o.Pipeline.HostSplit, []Share{{preprocessing, 9.1}, {demandedRead, 3.8}}) {
		t.Errorf("stages %q, split %v", got, o.Pipeline.HostSplit)
	}
}

func ranks(t *testing.T, loads ...int) string {
	files := map[string][]byte{}
	for rank, load := range loads {
		run := tracetest.Torch{Rank: rank, Steps: 3, Ops: 12, Load: load, AllReduce: slices.Max(loads) - load + 100}
		files[fmt.Sprintf("node_%d.%d.pt.trace.json", 70+rank, 1700000000000+rank)] = torchFile(t, run)
	}
	return writeFiles(t, files)
}

func TestRanksShowTogetherAndExposeTheStraggler(t *testing.T) {
	_, o := loadOnly(t, ranks(t, 200, 200, 5000, 200))
	for i, host := range o.Hosts {
		exactly(t, host.Name+" step", host.StepMs, 6.3)
		if host.Straggler != (i == 2) || host.CommunicationMs > 1 == host.Straggler {
			t.Errorf("%+v", host)
		}
	}
	if len(o.Hosts) != 4 || o.StepCount != 3 || !strings.Contains(fmt.Sprint(o.Advice), "node_72 (rank 2) is the straggler") {
		t.Errorf("%d hosts, %d steps, advice %v", len(o.Hosts), o.StepCount, o.Advice)
	}
	if _, even := loadOnly(t, ranks(t, 200, 210, 220)); slices.ContainsFunc(even.Hosts, func(h HostRow) bool { return h.Straggler }) {
		t.Errorf("even hosts have a straggler: %+v", even.Hosts)
	}
}

func TestPyTorchOperationsAndComparison(t *testing.T) {
	load := func(run tracetest.Torch) *Report {
		capture, _ := loadOnly(t, writeFiles(t, map[string][]byte{"a.pt.trace.json": torchFile(t, run)}))
		return capture.all
	}
	baseline, current := load(tracetest.Torch{Steps: 2, Ops: 12, Load: 1000}), load(tracetest.Torch{Steps: 5, Ops: 12, Load: 100})
	var addmm []string
	for _, op := range Group(baseline.Operations, ByName) {
		if op.Name == "aten::addmm" {
			addmm = append(addmm, fmt.Sprintf("%s %d %.3f %.3f", op.Side, op.Count, op.TotalMs, op.SelfMs))
		}
	}
	if want := []string{"Host 6 0.600 0.576", "Device 6 0.360 0.360"}; !slices.Equal(addmm, want) {
		t.Errorf("aten::addmm is %q, want %q", addmm, want)
	}
	if shapes := len(Group(baseline.Operations, ByShapes)); shapes != 2*4*3+2 {
		t.Errorf("%d rows by shape", shapes)
	}
	c := Compare(baseline, current, ByType)
	exactly(t, "change in step time", *c.Current.MeanStepMs-*c.Baseline.MeanStepMs, -0.9)
	exactly(t, "largest change", c.Operations[0].CurrentMs-c.Operations[0].BaselineMs, -0.9)
	exactly(t, "next change", c.Operations[1].CurrentMs-c.Operations[1].BaselineMs, 0)
}

func TestMemoryPeakAndItsOwners(t *testing.T) {
	memory := func(name string, start, size, total, address int, op string) event {
		return at(name, start, 0, "allocator_name", "GPU_0_bfc", "allocation_bytes", size, "bytes_allocated", total, "addr", address, "tf_op", op)
	}
	capture, _ := loadPlanes(t, plane("/host:CPU", line("main",
		memory("MemoryAllocation", 0, 100, 1100, 1, "a"), memory("MemoryDeallocation", 1, 100, 1000, 1, ""),
		memory("MemoryAllocation", 2, 300, 1300, 1, "b"), memory("MemoryAllocation", 3, 300, 1600, 2, "b"),
		memory("MemoryDeallocation", 4, 300, 1300, 2, ""))))
	got := capture.all.Memory[0]
	want := []Allocation{{Op: "(allocated before the capture)", Bytes: 1000}, {Op: "b", Count: 2, Bytes: 600}}
	if got.PeakBytes != 1600 || got.PeakTime != 3000 || !slices.Equal(got.AtPeak, want) {
		t.Errorf("%+v", got)
	}

	points := make([]MemoryPoint, 100_000)
	for i := range points {
		points[i] = MemoryPoint{Time: int64(i), InUse: int64(i % 7)}
	}
	points[54_321].InUse = 99
	if kept := extremes(points); len(kept) > 3*memoryBuckets || !slices.Contains(kept, points[54_321]) {
		t.Errorf("%d points kept, or the spike lost", len(kept))
	}
}

func TestFinishedAnalysesOpenWithoutATrace(t *testing.T) {
	encode := func(m proto.Message) []byte {
		data, err := proto.Marshal(m)
		must(t, err)
		return data
	}
	step := &pb.SavedInputPipeline_PackedStep{
		TypeUrl: "type.googleapis.com/tensorflow.profiler.PerGenericStepDetails",
		Value:   encode(&pb.SavedStep{Total: 10, InputWait: 7, DeviceCompute: 2}),
	}
	capture, o := loadOnly(t, writeFiles(t, map[string][]byte{
		"h.overview_page.pb": encode(&pb.SavedOverview{InputPipeline: &pb.SavedInputPipeline{Steps: []*pb.SavedInputPipeline_PackedStep{step, step}}}),
		"h.tensorflow_stats.pb": encode(&pb.SavedOpStats{WithoutIdle: &pb.SavedOpStats_Table{
			Rows: []*pb.SavedOpStats_Row{{Side: "Device", Type: "MatMul", Name: "m", Count: 2, TotalUs: 4000, SelfUs: 4000}},
		}}),
		"h.kernel_stats.pb": nil,
		"h.memory_profile.json.gz": tracetest.Gzip([]byte(`{"memoryProfilePerAllocator":{"GPU_0_bfc":{"memoryProfileSnapshots":[
			{"timeOffsetPs":"5000","aggregationStats":{"heapAllocatedBytes":"64"},"activityMetadata":{"allocationBytes":"64","tfOpName":"m"}}]}}}`)),
	}))
	checkMean(t, o, 2, SavedSteps, Breakdown{InputWait: 7, DeviceCompute: 2, Other: 1})
	if o.Top[0].SelfMs != 4 || len(o.Notes) > 0 || capture.all.Memory[0].AtPeak[0] != (Allocation{Op: "m", Count: 1, Bytes: 64}) {
		t.Errorf("top %v, notes %v, memory %v", o.Top, o.Notes, capture.all.Memory)
	}
}

func TestNamesCannotSteerTheTerminal(t *testing.T) {
	_, o := loadPlanes(t, plane("/host:CPU", line("main", at("\x1b[2Jwiped:Add", 0, 5))))
	var out bytes.Buffer
	must(t, o.Print(&out, "logs"))
	if strings.Contains(out.String(), "\x1b") || !strings.Contains(out.String(), "wiped") {
		t.Errorf("printed %q", out.String())
	}
}

// FuzzAnalysis checks that whatever the readers accept can be analysed and drawn.
func FuzzAnalysis(f *testing.F) {
	var torch bytes.Buffer
	_ = tracetest.Torch{Steps: 3, Ops: 1, Load: 10, AllReduce: 10}.Write(&torch)
	f.Add(torch.Bytes())
	f.Add([]byte(`[{"ph":"i","name":"[memory]","ts":1,"args":{"Bytes":4}},{"ph":"X","name":"Optimizer.step#SGD","ts":1,"dur":1}]`))
	f.Add(tracetest.XSpace(
		plane("/host:CPU", line("python", repeat(3, 9, func(n int) []event {
			return []event{at("FunctionRun", 0, 8), at("IteratorGetNext", 1, 4), at("Iterator::A", 1, 3), at("Iterator::A[0]::B", 2, 1, "correlation_id", n)}
		})...)),
		plane("/device:GPU:0", line("Stream", at("k", 5, 9, "correlation_id", 1)), line("Steps", at("0", 5, 9)))))
	f.Fuzz(func(t *testing.T, data []byte) {
		read, err := trace.Read(t.Context(), "a.xplane.pb", bytes.NewReader(data), trace.Options{MaxBytes: 16 << 20})
		if err != nil {
			return
		}
		h := &host{trace: read, report: analyse(read)}
		o, err := (&Capture{hosts: []*host{h}, all: h.report}).Overview("")
		must(t, err)
		_, err = json.Marshal([]any{o, h.report})
		must(t, err)
		timeline := newTimeline([]*host{h})
		window := everything(timeline)
		if _, err := timeline.Viewport(window, 100); err == nil {
			_, err = timeline.Select(t.Context(), window)
			must(t, err)
		}
	})
}

func TestATimelineSaysIfItsHostsShareNoClock(t *testing.T) {
	for epoch, unaligned := range map[int64]bool{0: true, 1e18: false} {
		h := &host{report: &Report{}, trace: &trace.Trace{Epoch: epoch}}
		if newTimeline([]*host{h, h}).Layout().Unaligned != unaligned || newTimeline([]*host{h}).Layout().Unaligned {
			t.Errorf("hosts with the epoch %d are misjudged", epoch)
		}
	}
}
