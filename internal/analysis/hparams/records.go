package hparams

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

const (
	experimentTag = "_hparams_/experiment"
	startTag      = "_hparams_/session_start_info"
	endTag        = "_hparams_/session_end_info"
)

// Status is how a trial's writer said that it ended.
type Status string

// The statuses, in the order of TensorBoard's enumeration.
const (
	Unknown Status = "unknown"
	Success Status = "success"
	Failure Status = "failure"
	Running Status = "running"
)

var statuses = []Status{Unknown, Success, Failure, Running}

// call is one use of hp.hparams, add_hparams or the like.
type call struct {
	run                         *watch.Run
	values                      Values
	group, modelURI, monitorURL string
	// wall is the record's time; started is the time that it states.
	wall, started float64
	end           ending
}

type ending struct {
	status       Status
	wall, stated float64
}

// decoded holds a series' records, by time, and a problem for the first that made no sense.
type decoded[T any] struct {
	records  []T
	problems []watch.Problem
}

var (
	starts      memo[decoded[call]]
	ends        memo[decoded[ending]]
	experiments memo[decoded[*pb.HParamsExperiment]]
)

// wholeContent is a size below which the index has surely not cut a plugin's content.
const wholeContent = 60 << 10

// soleContent returns a series' only record from memory, which spares a sweep one read for each trial.
func soleContent(s *watch.Series) (string, bool) {
	return s.Meta.Content, len(s.Meta.Content) < wholeContent && s.Written().Len() == 1
}

func decodeRecords[T any](s *watch.Series, convert func(record *pb.HParamsRecord, wall float64) T) (all decoded[T], err error) {
	blobs, err := s.Blobs()
	if err != nil {
		return all, err
	}
	slices.SortStableFunc(blobs, func(a, b watch.Blob) int { return cmp.Compare(a.Wall, b.Wall) })
	var reader watch.BlobReader
	defer reader.Close()
	sole, inMemory := soleContent(s)
	for _, blob := range blobs {
		content := []byte(sole)
		if !inMemory {
			value, err := reader.Value(blob)
			if err != nil {
				return all, err
			}
			content = value.GetMetadata().GetPluginData().GetContent()
		}
		record := new(pb.HParamsRecord)
		if err := (proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: 4 * maxDepth}).Unmarshal(content, record); err == nil {
			all.records = append(all.records, convert(record, blob.Wall))
		} else if all.problems == nil {
			all.problems = []watch.Problem{{
				Path: blob.Path, Offset: blob.Ref.Offset(),
				Cause: "A hyperparameter summary cannot be decoded, and is left out.", Remedy: "Write it with hp.hparams or add_hparams.",
			}}
		}
	}
	return all, nil
}

// recordsOf returns the records of one of a run's tags, and notes what was wrong with them.
func recordsOf[T any](r *reader, run *watch.Run, tag string, known *memo[decoded[T]], convert func(*pb.HParamsRecord, float64) T) []T {
	s := run.Find(tfevent.HParams, tag)
	if s == nil {
		return nil
	}
	all, err := known.get(s, func(s *watch.Series) (decoded[T], error) { return decodeRecords(s, convert) })
	if err != nil {
		r.note(unreadable(run.Path, err))
	}
	r.note(all.problems...)
	return all.records
}

// callsOf returns a run's calls by time, each with the last ending that was written before the next.
func (r *reader) callsOf(run *watch.Run) []call {
	calls := slices.Clone(recordsOf(r, run, startTag, &starts, toCall))
	endings := recordsOf(r, run, endTag, &ends, toEnding)
	for i := range calls {
		calls[i].run = run
		for len(endings) > 0 && (i == len(calls)-1 || endings[0].wall < calls[i+1].wall) {
			calls[i].end, endings = endings[0], endings[1:]
		}
	}
	return calls
}

func toCall(record *pb.HParamsRecord, wall float64) call {
	start := record.GetStart()
	c := call{
		values: make(Values, len(start.GetHparams())), wall: wall, started: seconds(start.GetStartTimeSecs()), end: ending{status: Unknown},
		group: textOf(start.GetGroupName()), modelURI: textOf(start.GetModelUri()), monitorURL: textOf(start.GetMonitorUrl()),
	}
	addEntries(c.values, "", start.GetHparams())
	return c
}

func toEnding(record *pb.HParamsRecord, wall float64) ending {
	end := ending{Unknown, wall, seconds(record.GetEnd().GetEndTimeSecs())}
	if status := int(record.GetEnd().GetStatus()); status >= 0 && status < len(statuses) {
		end.status = statuses[status]
	}
	return end
}

func seconds(stated float64) float64 {
	if math.IsNaN(stated) || math.IsInf(stated, 0) {
		return 0
	}
	return stated
}

func textOf(data []byte) string { return text(string(data)) }

func addEntries(values Values, prefix string, entries []*pb.HParamsStart_Entry) {
	for _, entry := range entries {
		name := prefix + string(entry.GetName())
		if nested := entry.GetValue().GetNested(); nested != nil {
			addEntries(values, name+"/", nested.GetFields())
		} else {
			values[intern(name)] = valueOf(entry.GetValue())
		}
	}
}

func valueOf(value *pb.HParamValue) Value {
	var items []string
	switch kind := value.GetKind().(type) {
	case *pb.HParamValue_Number:
		return number(kind.Number)
	case *pb.HParamValue_Text:
		return textOf(kind.Text)
	case *pb.HParamValue_Flag:
		return kind.Flag
	case *pb.HParamValue_List_:
		for _, item := range kind.List.GetValues() {
			items = append(items, Format(valueOf(item)))
		}
		return text("[" + strings.Join(items, ", ") + "]")
	case *pb.HParamValue_Nested:
		for _, field := range kind.Nested.GetFields() {
			items = append(items, string(field.GetName())+": "+Format(valueOf(field.GetValue())))
		}
		slices.Sort(items)
		return text("{" + strings.Join(items, ", ") + "}")
	}
	return none
}
