package tfevent

import (
	"math"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
	"tbgo/internal/format/setting"
)

const (
	experimentTag = "_hparams_/experiment"
	startTag      = "_hparams_/session_start_info"
	endTag        = "_hparams_/session_end_info"

	maxHParamsNesting = 128
)

// statuses are in the order of TensorBoard's enumeration.
var statuses = []format.Status{format.StatusUnknown, format.StatusSuccess, format.StatusFailure, format.StatusRunning}

type decodedSweep struct {
	content string
	sweep   format.EncodedSweep
}

// latestSweep spares decoding, since add_hparams repeats the same declaration for each trial.
var latestSweep atomic.Pointer[decodedSweep]

func (p *pass) addHParams(tag string, content []byte, wall float64, offset int64) {
	if latest := latestSweep.Load(); tag == experimentTag && latest != nil && latest.content == string(content) {
		p.sink.AddSweep(latest.sweep)
		return
	}
	record := new(pb.HParamsRecord)
	if (proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxHParamsNesting}).Unmarshal(content, record) != nil {
		p.sink.AddProblem(format.Problem{
			Path: p.path, Offset: offset,
			Cause: "A hyperparameter summary cannot be decoded, and is left out.", Remedy: "Write it with hp.hparams or add_hparams.",
		})
		return
	}
	switch tag {
	case experimentTag:
		sweep := sweepOf(record.GetExperiment()).Encode()
		latestSweep.Store(&decodedSweep{content: string(content), sweep: sweep})
		p.sink.AddSweep(sweep)
	case startTag:
		p.sink.AddTrial(trialOf(record.GetStart(), wall))
	case endTag:
		mark := format.Mark{Kind: format.Exit, Status: format.StatusUnknown, Wall: wall, Stated: finiteOrZero(record.GetEnd().GetEndTimeSecs())}
		if status := int(record.GetEnd().GetStatus()); status >= 0 && status < len(statuses) {
			mark.Status = statuses[status]
		}
		p.sink.AddMark(mark)
	}
}

func trialOf(start *pb.HParamsStart, wall float64) format.Trial {
	values := make(setting.Map, len(start.GetHparams()))
	addEntries(values, "", start.GetHparams())
	return format.Trial{
		Values: setting.Of(values), Wall: wall, Stated: finiteOrZero(start.GetStartTimeSecs()),
		Group: textOf(start.GetGroupName()), ModelURI: textOf(start.GetModelUri()), MonitorURL: textOf(start.GetMonitorUrl()),
	}
}

func sweepOf(experiment *pb.HParamsExperiment) *format.Sweep {
	sweep := &format.Sweep{
		Name: textOf(experiment.GetName()), Description: textOf(experiment.GetDescription()), User: textOf(experiment.GetUser()),
		Created: finiteOrZero(experiment.GetTimeCreatedSecs()),
	}
	for _, info := range experiment.GetHparams() {
		declared := format.DeclaredSetting{
			Name: textOf(info.GetName()), DisplayName: textOf(info.GetDisplayName()), Description: textOf(info.GetDescription()),
			Type: map[int32]string{1: "string", 2: "bool", 3: "number"}[info.GetType()],
		}
		for _, choice := range info.GetDiscrete().GetValues() {
			declared.Choices = append(declared.Choices, settingOf(choice))
		}
		if low, high := info.GetInterval().GetMin(), info.GetInterval().GetMax(); low < high && !math.IsInf(high-low, 0) {
			declared.Interval = &[2]float64{low, high}
		}
		sweep.Settings = append(sweep.Settings, declared)
	}
	for _, info := range experiment.GetMetrics() {
		sweep.Metrics = append(sweep.Metrics, format.DeclaredMetric{
			Group: strings.TrimPrefix(path.Clean("/"+textOf(info.GetName().GetGroup())), "/"), Tag: textOf(info.GetName().GetTag()),
			DisplayName: textOf(info.GetDisplayName()), Description: textOf(info.GetDescription()),
			Dataset: map[int32]string{1: "training", 2: "validation"}[info.GetDatasetType()],
		})
	}
	return sweep
}

func finiteOrZero(seconds float64) float64 {
	if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
		return 0
	}
	return seconds
}

func textOf(data []byte) string { return setting.Text(string(data)) }

func addEntries(values setting.Map, prefix string, entries []*pb.HParamsStart_Entry) {
	for _, entry := range entries {
		name := prefix + string(entry.GetName())
		if nested := entry.GetValue().GetNested(); nested != nil {
			addEntries(values, name+"/", nested.GetFields())
		} else {
			values[setting.Name(name)] = setting.Shared(settingOf(entry.GetValue()))
		}
	}
}

func settingOf(value *pb.HParamValue) setting.Value {
	var items []string
	switch kind := value.GetKind().(type) {
	case *pb.HParamValue_Number:
		return setting.Number(kind.Number)
	case *pb.HParamValue_Text:
		return textOf(kind.Text)
	case *pb.HParamValue_Flag:
		return kind.Flag
	case *pb.HParamValue_List_:
		for _, item := range kind.List.GetValues() {
			items = append(items, setting.Format(settingOf(item)))
		}
		return setting.Text("[" + strings.Join(items, ", ") + "]")
	case *pb.HParamValue_Nested:
		for _, field := range kind.Nested.GetFields() {
			items = append(items, string(field.GetName())+": "+setting.Format(settingOf(field.GetValue())))
		}
		slices.Sort(items)
		return setting.Text("{" + strings.Join(items, ", ") + "}")
	}
	return setting.None
}
