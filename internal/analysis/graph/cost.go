package graph

import (
	"strings"

	"tbgo/internal/format/pb"
)

// Cost is what ops took in a profiled step.
type Cost struct {
	Micros int64 `json:"micros,omitempty"`
	Bytes  int64 `json:"bytes,omitempty"`
}

func (c *Cost) add(other Cost) {
	c.Micros += other.Micros
	c.Bytes += other.Bytes
}

// addCosts reports whether the stats mention any op. They also supply the devices
// and shapes that the graph left open.
func addCosts(ops []*op, stats *pb.StepStats) (found bool) {
	byName := make(map[string]*op, len(ops))
	for _, o := range ops {
		if o.function == "" {
			byName[o.name] = o
		}
	}
	for _, device := range stats.DevStats {
		costs := map[*op]Cost{}
		for _, node := range device.NodeStats {
			name, _, _ := strings.Cut(node.NodeName, ":") // GPU streams append ":OpType"
			o := byName[name]
			if o == nil {
				continue
			}
			cost := costs[o] // an op in a loop runs many times
			cost.Micros += max(0, node.AllEndRelMicros)
			for _, memory := range node.Memory {
				cost.Bytes += max(0, memory.TotalBytes)
			}
			costs[o], found = cost, true
			if !strings.Contains(device.Device, "/stream:") && !strings.Contains(device.Device, "/memcpy") {
				o.device = device.Device
			}
			for _, output := range node.Output {
				if shape := output.TensorDescription.GetShape(); shape != nil && int(output.Slot) == len(o.shapes) {
					o.shapes = append(o.shapes, shape)
				}
			}
		}
		// A GPU op is listed under its launch, its stream and "stream:all"; adding those up would count it thrice.
		for o, cost := range costs {
			o.cost = Cost{max(o.cost.Micros, cost.Micros), max(o.cost.Bytes, cost.Bytes)}
		}
	}
	return found
}
