package wandb

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
	"tbgo/internal/format/pyjson"
)

const mebibyte = 1 << 20

var systemTags = map[string]string{
	"cpu": format.SystemCPU, "proc.cpu.threads": format.SystemThreads,
	"memory": format.SystemHostMemoryPercent, "memory_percent": format.SystemHostMemoryPercent,
	"disk": format.SystemDiskPercent, "disk./.usagePercent": format.SystemDiskPercent,
	"network.sent": format.SystemNetworkSent, "network.recv": format.SystemNetworkReceived,
}

var gpuMeasures = map[string]format.GPUMeasure{
	"gpu": format.GPUUse, "memoryAllocated": format.GPUMemoryPercent, "memoryAllocatedBytes": format.GPUMemory,
	"powerWatts": format.GPUPower, "powerPercent": format.GPUPowerPercent, "temp": format.GPUTemperature,
}

// systemTag returns the common name of a key, and the factor to its unit. It returns "" for a key that has none.
func systemTag(key string) (tag string, factor float64) {
	parts := strings.Split(key, ".")
	switch last := parts[len(parts)-1]; {
	case key == "proc.memory.rssMB":
		return format.SystemMemory, mebibyte
	case parts[0] == "disk" && last == "in":
		return format.SystemDiskRead, mebibyte
	case parts[0] == "disk" && last == "out":
		return format.SystemDiskWritten, mebibyte
	case parts[0] == "gpu" && len(parts) == 3 && gpuMeasures[last] != "":
		if index, err := strconv.Atoi(parts[1]); err == nil {
			return format.SystemGPU(index, gpuMeasures[last]), 1
		}
	}
	return systemTags[key], 1
}

func (r *reader) addStats(record *pb.WandbStats) error {
	var sample row
	for _, each := range record.Items {
		sample.add(each.Key, each.ValueJson, 0)
	}
	values := map[string]float64{}
	for _, leaf := range sample.items {
		tag, factor := systemTag(string(leaf.key))
		value, ok := pyjson.Number(leaf.value)
		switch {
		case !ok || tag == "":
		case tag == format.SystemDiskRead || tag == format.SystemDiskWritten: // one key for each disk
			values[tag] += value * factor
		default:
			values[tag] = value * factor
		}
	}
	wall := r.tick(secondsOf(record.Time))
	for _, tag := range slices.Sorted(maps.Keys(values)) {
		column, _, err := r.run.Column(format.ColumnKey{Tag: tag, Kind: format.Scalars, Numbers: true}, format.Meta{System: true}, r.records.start)
		if err != nil {
			return err
		}
		if column != nil {
			column.AddNumber(int64(wall), wall, values[tag])
		}
	}
	return nil
}
