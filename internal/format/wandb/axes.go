package wandb

import (
	"math"
	"strings"

	"tbgo/internal/format/pb"
)

// W&B's own step often only counts the calls of log. A step metric is a logged value that takes its place for some keys.

// maxDefinitions is how many calls of define_metric are followed.
const maxDefinitions = 10_000

// axes holds which keys have which step metric.
type axes struct {
	ByName map[string]string
	// ByPrefix is for the globs, which end in a star.
	ByPrefix map[string]string
	Metrics  map[string]*stepMetric
	// Version rises with each definition.
	Version int
}

type stepMetric struct {
	// Value is the latest, if Known. Steps are whole numbers, so a metric that once was not is Unfit from then on.
	Value        int64
	Known, Unfit bool
}

func (m *stepMetric) set(value float64) {
	if m.Unfit = m.Unfit || value != math.Trunc(value) || math.Abs(value) >= 1<<63; !m.Unfit {
		m.Value, m.Known = int64(value), true
	}
}

func (a *axes) define(record *pb.WandbMetric) {
	metric := text(record.StepMetric)
	if metric == "" || len(a.ByName)+len(a.ByPrefix) >= maxDefinitions {
		return
	}
	if a.Metrics == nil {
		a.ByName, a.ByPrefix, a.Metrics = map[string]string{}, map[string]string{}, map[string]*stepMetric{}
	}
	if len(record.Glob) > 0 {
		a.ByPrefix[strings.TrimSuffix(text(record.Glob), "*")] = metric
	} else {
		a.ByName[text(record.Name)] = metric
	}
	if a.Metrics[metric] == nil {
		a.Metrics[metric] = new(stepMetric)
	}
	a.Version++
}

// metricOf returns the name of a key's step metric, or "". A step metric is its own.
func (a *axes) metricOf(key string) string {
	if a.Metrics[key] != nil {
		return key
	}
	if metric, named := a.ByName[key]; named {
		return metric
	}
	for length := len(key); length >= 0 && len(a.ByPrefix) > 0; length-- {
		if metric, found := a.ByPrefix[key[:length]]; found {
			return metric
		}
	}
	return ""
}

// isGlobalStep is true of the keys in which the TensorBoard sync and the frameworks' loggers put a row's real step.
func isGlobalStep(key string) bool {
	return key == "global_step" || strings.HasSuffix(key, "/global_step")
}
