package profile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/trace"
	"tbgo/internal/source"
)

const maxSavedBytes = 64 << 20

// savedReaders read the analyses that TensorFlow 2.2 to 2.10 left beside a
// trace, by the end of the file's name. Each adds what the report lacks.
var savedReaders = []struct {
	suffix string
	read   func(*Report, []byte) error
}{
	{"input_pipeline.pb", readSavedPipeline},
	{"overview_page.pb", readSavedOverview},
	{"tensorflow_stats.pb", readSavedOperations},
	{"kernel_stats.pb", readSavedKernels},
	{"memory_profile.json.gz", readSavedMemory},
}

func addSaved(r *Report, files []File) (failures error) {
	for _, reader := range savedReaders {
		for _, file := range files {
			if !strings.HasSuffix(file.Path, reader.suffix) {
				continue
			}
			data, err := source.ReadFile(file.Path, maxSavedBytes)
			if err == nil && len(data) > 0 {
				err = reader.read(r, data)
			}
			if err != nil {
				failures = errors.Join(failures, fmt.Errorf("%s cannot be read: %w", file.name(), err))
			}
		}
	}
	return failures
}

// sane turns what cannot be a time or a share, and what JSON cannot hold, into zero.
func sane(value float64) float64 {
	if value > 0 && value < math.MaxInt64 {
		return value
	}
	return 0
}

func readSavedOverview(r *Report, data []byte) error {
	var overview pb.SavedOverview
	if err := proto.Unmarshal(data, &overview); err != nil {
		return err
	}
	return useSavedPipeline(r, overview.GetInputPipeline())
}

func readSavedPipeline(r *Report, data []byte) error {
	var saved pb.SavedInputPipeline
	if err := proto.Unmarshal(data, &saved); err != nil {
		return err
	}
	return useSavedPipeline(r, &saved)
}

func useSavedPipeline(r *Report, saved *pb.SavedInputPipeline) error {
	if len(r.Pipeline.Stages) == 0 {
		stages := map[string]*stageActivity{}
		for _, op := range saved.GetInputOps() {
			stage := entry(stages, stagePath(op.GetName()), stageActivity{})
			stage.count += int(op.GetCount())
			stage.total += int64(sane(op.GetTotalMs() * 1e6))
			stage.self += int64(sane(op.GetSelfMs() * 1e6))
		}
		r.Pipeline.Stages = stageTree(stages)
		split := saved.GetHostSplit()
		r.Pipeline.HostSplit = slices.DeleteFunc([]Share{
			{preprocessing, sane(split.GetPreprocessingUs() / 1000)}, {demandedRead, sane(split.GetDemandedReadUs() / 1000)},
			{advancedRead, sane(split.GetAdvancedReadUs() / 1000)}, {enqueueing, sane(split.GetEnqueueUs() / 1000)},
			{"Other", sane(split.GetOtherUs() / 1000)},
		}, func(share Share) bool { return share.Ms == 0 })
	}
	if r.StepSource == SavedSteps {
		return nil
	}
	var steps []Step
	for i, packed := range saved.GetSteps() {
		step := Step{Name: strconv.Itoa(i)}
		if strings.HasSuffix(packed.GetTypeUrl(), "PerGenericStepDetails") {
			var s pb.SavedStep
			if err := proto.Unmarshal(packed.GetValue(), &s); err != nil {
				return err
			}
			step.Name = cmp.Or(s.GetName(), strconv.Itoa(int(s.GetNumber())))
			step.Causes = Breakdown{
				DeviceCompute: sane(s.GetDeviceCompute()), DeviceCopy: sane(s.GetOutput() + s.GetDeviceToDevice()),
				Communication: sane(s.GetCollectives()), InputWait: sane(s.GetInputWait()), InputTransfer: sane(s.GetHostToDevice()),
				Compilation: sane(s.GetCompile()), KernelLaunch: sane(s.GetLaunch()), HostCompute: sane(s.GetHostCompute()),
			}
			step.Causes[Other] = sane(s.GetTotal() - step.Causes.Total())
		} else {
			// A TPU's steps have another layout; the means are common to all.
			total := sane(saved.GetStepMs().GetMean())
			step.Causes[InputWait] = total * min(100, sane(saved.GetInputPercent().GetMean())) / 100
			step.Causes[Other] = sane(total - step.Causes[InputWait])
		}
		steps = append(steps, step)
	}
	if len(steps) == 0 {
		return nil
	}
	if len(steps) == len(r.Steps) {
		for i := range steps {
			steps[i].Start, steps[i].End = r.Steps[i].Start, r.Steps[i].End
		}
	}
	r.Steps, r.StepSource, r.SeesInput = steps, SavedSteps, true
	r.StepNote = "Steps are from the analysis that TensorFlow saved with the capture."
	return nil
}

func readSavedOperations(r *Report, data []byte) error {
	var saved pb.SavedOpStats
	if err := proto.Unmarshal(data, &saved); err != nil || len(r.Operations) > 0 {
		return err
	}
	table := operationTable{}
	for _, row := range saved.GetWithoutIdle().GetRows() {
		table.add(Operation{
			Side: row.GetSide(), Type: row.GetType(), Name: row.GetName(), Count: int(row.GetCount()), TotalMs: sane(row.GetTotalUs() / 1000), SelfMs: sane(row.GetSelfUs() / 1000),
		})
	}
	r.Operations = table.list()
	return nil
}

func readSavedKernels(r *Report, data []byte) error {
	var saved pb.SavedKernelStats
	if err := proto.Unmarshal(data, &saved); err != nil || len(r.Kernels) > 0 {
		return err
	}
	table := kernelTable{}
	for _, row := range saved.GetRows() {
		table.add(Kernel{
			KernelConfig: kernelConfig(row.GetName(), row.GetOp(), ""), Count: int(row.GetCount()),
			TotalMs: float64(row.GetTotalNs()) / 1e6, MinMs: float64(row.GetMinNs()) / 1e6, MaxMs: float64(row.GetMaxNs()) / 1e6,
		})
	}
	r.Kernels = table.list()
	return nil
}

func readSavedMemory(r *Report, data []byte) error {
	if len(r.Memory) > 0 {
		return nil
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	var saved struct {
		MemoryProfilePerAllocator map[string]struct {
			MemoryProfileSnapshots []struct {
				TimeOffsetPs     json.Number
				AggregationStats struct{ StackReservedBytes, HeapAllocatedBytes, FreeMemoryBytes json.Number }
				ActivityMetadata struct {
					MemoryActivity, TfOpName, TensorShape string
					AllocationBytes, Address              json.Number
				}
			}
		}
	}
	if err := json.NewDecoder(io.LimitReader(unzipped, maxSavedBytes)).Decode(&saved); err != nil {
		return err
	}
	number := func(text json.Number) int64 {
		value, _ := text.Int64() // absent means zero
		return value
	}
	t := &trace.Trace{}
	for _, name := range slices.Sorted(maps.Keys(saved.MemoryProfilePerAllocator)) {
		for _, snapshot := range saved.MemoryProfilePerAllocator[name].MemoryProfileSnapshots {
			totals, request := snapshot.AggregationStats, snapshot.ActivityMetadata
			event := trace.MemoryEvent{
				Time: number(snapshot.TimeOffsetPs) / 1000, Bytes: number(request.AllocationBytes), Address: uint64(number(request.Address)),
				InUse: number(totals.StackReservedBytes) + number(totals.HeapAllocatedBytes), Label: uint32(len(t.Labels)),
			}
			event.Reserved = event.InUse + number(totals.FreeMemoryBytes)
			if request.MemoryActivity == "DEALLOCATION" {
				event.Bytes = -event.Bytes
			}
			t.Labels = append(t.Labels, trace.Label{Name: name, Op: request.TfOpName, Shapes: request.TensorShape})
			t.Memory = append(t.Memory, event)
		}
	}
	slices.SortStableFunc(t.Memory, func(a, b trace.MemoryEvent) int { return cmp.Compare(a.Time, b.Time) })
	r.Memory = findMemory(t)
	return nil
}
