package usage

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const nvidiaTimeout = 10 * time.Second

// gpuReader reads the GPUs that belong to a process: those that it computes on, and those that its job was given.
type gpuReader struct {
	// allotted are Slurm's numbers for the job's GPUs.
	allotted []string
	// own holds UUIDs and render nodes in the order in which they were found, so that each keeps its number.
	own    []string
	drmDir string
}

func newGPUReader(variable func(string) string) gpuReader {
	listed := cmp.Or(variable("SLURM_STEP_GPUS"), variable("SLURM_JOB_GPUS"))
	return gpuReader{allotted: strings.FieldsFunc(listed, func(c rune) bool { return c == ',' }), drmDir: "/sys/class/drm"}
}

// read also returns the processor time that nvidia-smi took.
func (r *gpuReader) read(ctx context.Context, pids []int, renderNodes []string) (gpus []GPU, cost time.Duration) {
	query := func(what string) (rows [][]string) {
		ctx, cancel := context.WithTimeout(ctx, nvidiaTimeout)
		defer cancel()
		command := exec.CommandContext(ctx, "nvidia-smi", what, "--format=csv,noheader,nounits")
		command.WaitDelay = time.Second
		text, err := command.Output()
		if command.ProcessState != nil {
			cost += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}
		if err != nil {
			return nil // Most machines have none.
		}
		for line := range strings.Lines(string(text)) {
			rows = append(rows, strings.Split(strings.TrimSpace(line), ", "))
		}
		return rows
	}
	readings := map[string]GPU{}
	devices := slices.DeleteFunc(query("--query-gpu=uuid,utilization.gpu,memory.used,memory.total,power.draw"), func(cells []string) bool { return len(cells) != 5 })
	for i, cells := range devices {
		readings[cells[0]] = GPU{Use: reading(cells[1], 1), Memory: reading(cells[2], 1<<20), MemoryTotal: reading(cells[3], 1<<20), Power: reading(cells[4], 1)}
		// A device cgroup shows only the job's GPUs, and numbers them anew.
		if len(devices) == len(r.allotted) || slices.Contains(r.allotted, strconv.Itoa(i)) {
			r.own = withListed(r.own, cells[0])
		}
	}
	if len(devices) > len(r.own) {
		for _, cells := range query("--query-compute-apps=gpu_uuid,pid,used_gpu_memory") {
			if len(cells) == 3 && slices.Contains(pids, int(numberIn(cells[1]))) {
				r.own = withListed(r.own, cells[0])
			}
		}
	}
	for _, node := range renderNodes {
		if gpu := readAMD(filepath.Join(r.drmDir, node, "device")); gpu.Use != nil {
			readings[node], r.own = gpu, withListed(r.own, node)
		}
	}
	for _, name := range r.own {
		gpus = append(gpus, readings[name])
	}
	return gpus, cost
}

func readAMD(device string) GPU {
	gpu := GPU{
		Use: reading(textOf(device, "gpu_busy_percent"), 1), Memory: reading(textOf(device, "mem_info_vram_used"), 1),
		MemoryTotal: reading(textOf(device, "mem_info_vram_total"), 1),
	}
	sensors, _ := filepath.Glob(filepath.Join(device, "hwmon/*")) // The pattern is valid.
	for _, dir := range sensors {
		gpu.Power = cmp.Or(gpu.Power, reading(textOf(dir, "power1_average"), 1e-6), reading(textOf(dir, "power1_input"), 1e-6))
	}
	return gpu
}

// reading returns nil for a cell such as "[N/A]".
func reading(cell string, unit float64) *float64 {
	if _, err := strconv.ParseFloat(strings.TrimSpace(cell), 64); err != nil {
		return nil
	}
	return new(numberIn(cell) * unit)
}
