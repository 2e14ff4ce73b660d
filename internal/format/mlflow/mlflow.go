// Package mlflow reads MLflow's two stores: a tree of small files, and a SQLite database. Both keep artifacts in the tree.
package mlflow

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/setting"
)

const (
	tracker      = "MLflow"
	paramsSource = "MLflow params"
)

func seconds(milliseconds int64) float64 { return float64(milliseconds) / 1000 }

// describable is the part of a format.RunSink that takes what a store says about a run.
type describable interface {
	UpdateAbout(change func(*format.About))
	UpdateProcess(change func(*format.Process))
}

// runInfo is what both stores say of a run.
type runInfo struct {
	standing         format.Standing
	id, name, status string
	deleted          bool
}

func roleOf(deleted bool, otherwise format.Role) format.Role {
	if deleted {
		return format.Deleted
	}
	return otherwise
}

func (info runInfo) addTo(run describable) {
	run.UpdateAbout(func(a *format.About) {
		a.Standing, a.Role, a.ID = info.standing, roleOf(info.deleted, format.Main), info.id
		a.Name = cmp.Or(setting.Text(info.name), a.Name)
	})
	run.UpdateProcess(func(p *format.Process) {
		// A killed run stays "running" for ever, so that word is no evidence.
		p.Tracker, p.Status, p.Interrupted = tracker, "", false
		switch info.status {
		case "FINISHED", "3":
			p.Status = format.StatusSuccess
		case "FAILED", "4":
			p.Status = format.StatusFailure
		case "KILLED", "5":
			p.Status, p.Interrupted = format.StatusFailure, true
		}
	})
}

func addExperiment(sink format.RunSink, name string, deleted bool) {
	sink.UpdateAbout(func(a *format.About) {
		*a = format.About{Standing: format.OfMLflow, Role: roleOf(deleted, format.Container), Name: setting.Text(name)}
	})
}

// tagReaders has the tags that tbgo uses.
var tagReaders = map[string]func(run describable, value string){
	"mlflow.runName": func(run describable, v string) {
		run.UpdateAbout(func(a *format.About) { a.Name = cmp.Or(a.Name, v) })
	},
	"mlflow.parentRunId":       func(run describable, v string) { run.UpdateAbout(func(a *format.About) { a.Parent = v }) },
	"mlflow.note.content":      func(run describable, v string) { run.UpdateAbout(func(a *format.About) { a.Notes = v }) },
	"mlflow.source.name":       func(run describable, v string) { run.UpdateProcess(func(p *format.Process) { p.Command = v }) },
	"mlflow.source.git.commit": func(run describable, v string) { run.UpdateProcess(func(p *format.Process) { p.Commit = v }) },
}

// isRead is false of those of MLflow's own tags that tbgo has no use for.
func isRead(tag string) bool { return tagReaders[tag] != nil || !strings.HasPrefix(tag, "mlflow.") }

func addTag(run describable, key, value string) {
	if read := tagReaders[key]; read != nil {
		read(run, setting.Text(value))
	} else if isRead(key) {
		run.UpdateAbout(func(a *format.About) { a.AddTag(setting.Text(strings.TrimSuffix(key+"="+value, "="))) })
	}
}

// addParam reads the text as a boolean, or as the number that Python prints so. A version or a commit may only look like one.
func addParam(run format.RunSink, key, text string) {
	value := setting.Literal(text)
	if number, isNumber := value.(float64); isNumber && text != strconv.FormatFloat(number, 'f', 0, 64) && text != asPythonPrints(number) {
		value = text
	}
	run.AddSettings(format.Settings{Source: paramsSource, Values: setting.Map{setting.Name(key): setting.Shared(value)}})
}

func asPythonPrints(number float64) string {
	if size := math.Abs(number); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(number, 'e', -1, 64)
	}
	if number == math.Trunc(number) {
		return strconv.FormatFloat(number, 'f', 1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// MLflow's megabytes are decimal.
const megabyte = 1e6

type systemMetric struct {
	tag    string
	factor float64
}

var (
	systemMetrics = map[string]systemMetric{
		"cpu_utilization_percentage":     {format.SystemHostCPU, 1},
		"system_memory_usage_megabytes":  {format.SystemHostMemory, megabyte},
		"system_memory_usage_percentage": {format.SystemHostMemoryPercent, 1},
		"disk_usage_percentage":          {format.SystemDiskPercent, 1},
		"network_receive_megabytes":      {format.SystemNetworkReceived, megabyte},
		"network_transmit_megabytes":     {format.SystemNetworkSent, megabyte},
	}
	gpuMetric   = regexp.MustCompile(`^gpu_(\d{1,4})_(.*)$`)
	gpuMeasures = map[string]format.GPUMeasure{
		"utilization_percentage": format.GPUUse, "memory_usage_percentage": format.GPUMemoryPercent, "memory_usage_megabytes": format.GPUMemory,
		"power_usage_watts": format.GPUPower, "power_usage_percentage": format.GPUPowerPercent,
	}
)

// systemMetricOf returns the zero systemMetric for a key that MLflow's monitor does not write.
func systemMetricOf(key string) systemMetric {
	name, isSystem := strings.CutPrefix(key, "system/")
	if !isSystem {
		return systemMetric{}
	}
	if match := gpuMetric.FindStringSubmatch(name); match != nil && gpuMeasures[match[2]] != "" {
		index, _ := strconv.Atoi(match[1])
		if gpuMeasures[match[2]] == format.GPUMemory {
			return systemMetric{format.SystemGPU(index, format.GPUMemory), megabyte}
		}
		return systemMetric{format.SystemGPU(index, gpuMeasures[match[2]]), 1}
	}
	if strings.HasSuffix(name, "_percentage") || strings.HasSuffix(name, "_megabytes") {
		return cmp.Or(systemMetrics[name], systemMetric{key, 1})
	}
	return systemMetric{}
}

// metric takes one key's points.
type metric struct {
	column format.Column
	system systemMetric
}

func newMetric(run format.RunSink, key string) (m metric, err error) {
	m.system = systemMetricOf(key)
	tag := cmp.Or(m.system.tag, format.EscapeInvalid(key))
	m.column, _, err = run.Column(format.ColumnKey{Tag: tag, Kind: format.Scalars, Numbers: true}, format.Meta{System: m.system.tag != ""}, 0)
	return m, err
}

func (m metric) add(step int64, wall, value float64) {
	if m.system.tag != "" {
		step, value = int64(wall), value*m.system.factor
	}
	if m.column != nil {
		m.column.AddNumber(step, wall, value)
	}
}

// period is the time from a run's first record to its last.
type period struct{ Start, Latest float64 }

func (p *period) include(wall float64) {
	if wall > 0 && (p.Start == 0 || wall < p.Start) {
		p.Start = wall
	}
	p.Latest = max(p.Latest, wall)
}
