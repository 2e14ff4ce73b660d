package format

import (
	"strconv"
)

// SystemPrefix starts the tags of system metrics. They are drawn against time. They belong to no step of training,
// so a tracker's samples have their Unix second as their step.
const SystemPrefix = "system/"

// The tags of system metrics, whoever recorded them. Percentages run from 0 to 100.
const (
	// SystemCPU is the use of the cores that the program may use, and SystemCPUCores the same as a number of busy cores.
	SystemCPU      = SystemPrefix + "cpu_percent"
	SystemCPUCores = SystemPrefix + "cpu_cores"
	// SystemMemory is the program's own resident memory.
	SystemMemory  = SystemPrefix + "memory_bytes"
	SystemThreads = SystemPrefix + "threads"
	// SystemMemoryOfLimit is the share of the job's memory limit that is taken.
	SystemMemoryOfLimit = SystemPrefix + "memory_percent_of_limit"

	// These are the whole machine's, other users' programs included.
	SystemHostCPU           = SystemPrefix + "host_cpu_percent"
	SystemHostMemory        = SystemPrefix + "host_memory_bytes"
	SystemHostMemoryPercent = SystemPrefix + "host_memory_percent"
	SystemDiskPercent       = SystemPrefix + "disk_full_percent"

	// These are totals since the start.
	SystemDiskRead        = SystemPrefix + "disk_read_bytes"
	SystemDiskWritten     = SystemPrefix + "disk_written_bytes"
	SystemNetworkReceived = SystemPrefix + "network_received_bytes"
	SystemNetworkSent     = SystemPrefix + "network_sent_bytes"
)

// GPUMeasure is something that is measured for each GPU.
type GPUMeasure string

// The measures of a GPU. Its memory is what is allocated.
const (
	GPUUse           GPUMeasure = "use_percent"
	GPUMemory        GPUMeasure = "memory_bytes"
	GPUMemoryPercent GPUMeasure = "memory_percent"
	GPUPower         GPUMeasure = "power_watts"
	GPUPowerPercent  GPUMeasure = "power_percent"
	GPUTemperature   GPUMeasure = "temperature_celsius"
)

// SystemGPU returns the tag of one GPU's measure, such as system/gpu_0_use_percent.
func SystemGPU(index int, measure GPUMeasure) string {
	return SystemPrefix + "gpu_" + strconv.Itoa(index) + "_" + string(measure)
}
