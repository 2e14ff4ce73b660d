package tracetest

import (
	"bufio"
	"fmt"
	"io"
)

// Torch describes one rank of a GPU training run. Each step loads a batch, runs
// Ops operations that launch a kernel each, and then waits in an all-reduce. Times are microseconds.
type Torch struct {
	Rank, Steps, Ops int
	Load, AllReduce  int
}

// The times of one of a Torch's operations and of its kernel.
const (
	OpMicros     = 100
	KernelMicros = 60
)

// StepMicros is the length of one step.
func (t Torch) StepMicros() int { return t.Load + t.Ops*OpMicros + t.AllReduce }

// Write writes the trace as PyTorch 2 lays it out.
func (t Torch) Write(w io.Writer) error {
	const host, gpu = `"pid": 4021, "tid": 4021`, `"pid": 0, "tid": 7`
	out := bufio.NewWriterSize(w, 1<<20)
	span := func(category, name, where string, start, duration int, args string) {
		fmt.Fprintf(out, "  {\n    \"ph\": \"X\", \"cat\": %q, \"name\": %q, %s,\n    \"ts\": %d.125, \"dur\": %d.000,\n    \"args\": {\n      %s\n    }\n  },\n",
			category, name, where, start, duration, args)
	}
	fmt.Fprintf(out, `{"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "Test GPU"}], "distributedInfo": {"rank": %d},`+"\n\"traceEvents\": [\n", t.Rank)
	now, id := 1_700_000_000_000_000, 0
	for step := range t.Steps {
		span("user_annotation", fmt.Sprintf("ProfilerStep#%d", step), host, now, t.StepMicros(), `"External id": 0`)
		span("gpu_user_annotation", fmt.Sprintf("ProfilerStep#%d", step), gpu, now+t.Load, t.StepMicros()-t.Load, `"External id": 0`)
		span("user_annotation", "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__", host, now, t.Load, `"External id": 0`)
		now += t.Load
		for op := range t.Ops {
			id++
			name := [...]string{"addmm", "conv2d", "relu", "layer_norm"}[op%4]
			span("cpu_op", "aten::"+name, host, now, OpMicros, fmt.Sprintf(
				`"External id": %d, "Sequence number": %d, "Input type": ["float", "float"], "Input Dims": [[64, %d], [128]], "Ev Idx": %d`, id, id, 128<<(op%3), id))
			span("cpu_op", "aten::empty", host, now+2, 4, fmt.Sprintf(`"External id": %d, "Ev Idx": %d`, id, id))
			span("cuda_runtime", "cudaLaunchKernel", host, now+10, 10, fmt.Sprintf(`"External id": %d, "cbid": 211, "correlation": %d`, id, id))
			span("kernel", name+"_kernel<float>", gpu, now+30, KernelMicros, fmt.Sprintf(
				`"External id": %d, "device": 0, "stream": 7, "correlation": %d, "registers per thread": 32, "shared memory": 1024, `+
					`"grid": [%d, 1, 1], "block": [256, 1, 1], "est. achieved occupancy %%": 50`, id, id, 8<<(op%3)))
			fmt.Fprintf(out, "  {\n    \"ph\": \"s\", \"id\": %d, %s, \"ts\": %d.125,\n    \"cat\": \"ac2g\", \"name\": \"ac2g\"\n  },\n", id, host, now+10)
			fmt.Fprintf(out, "  {\n    \"ph\": \"f\", \"id\": %d, %s, \"ts\": %d.125,\n    \"cat\": \"ac2g\", \"name\": \"ac2g\", \"bp\": \"e\"\n  },\n", id, gpu, now+30)
			now += OpMicros
		}
		if t.AllReduce > 0 {
			span("kernel", "ncclDevKernel_AllReduce_Sum_f32", `"pid": 0, "tid": 20`, now, t.AllReduce, `"device": 0`)
			now += t.AllReduce
		}
	}
	fmt.Fprintf(out, `  {"name": "process_name", "ph": "M", %s, "args": {"name": "python"}}`+"\n]}\n", host)
	return out.Flush()
}
