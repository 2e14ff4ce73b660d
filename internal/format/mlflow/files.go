package mlflow

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"path"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tbgo/internal/format"
	"tbgo/internal/format/config"
	"tbgo/internal/format/setting"
	"tbgo/internal/source"
)

const runIDLength = 32

// inRun finds a file in one of a run's folders, such as metrics. It returns the file's path below that, and the run's place.
func inRun(dir, name, folder string) (key, place string, found bool) {
	for end := len(dir); ; {
		if end = strings.LastIndex(dir[:end], "/"+folder); end <= runIDLength {
			return "", "", false
		}
		below, id := dir[end+1+len(folder):], dir[end-runIDLength:end]
		if (below == "" || below[0] == '/') && dir[end-runIDLength-1] == '/' && strings.Trim(id, "0123456789abcdef") == "" {
			return path.Join(below, name)[min(len(below), 1):], path.Clean(strings.Repeat("../", 1+strings.Count(below, "/"))), !inTrash(dir)
		}
	}
}

// inTrash is true of deleted experiments.
func inTrash(dir string) bool { return strings.Contains(dir, "/.trash/") }

func claimIn(dir, name, folder string) format.Claim {
	if _, _, found := inRun(dir, name, folder); found {
		return format.Certain
	}
	return format.Unclaimed
}

// pieceOf returns the sink of the run to which a file in one of its folders adds, and the file's key.
func pieceOf(file format.Input, folder string, sink format.Sink) (format.RunSink, string) {
	key, place, _ := inRun(source.Dir(file.Path), path.Base(file.Path), folder)
	run := sink.Run(place)
	run.UpdateAbout(func(a *format.About) { a.Standing, a.Role = format.OfMLflow, format.Piece })
	return run, key
}

// Meta is the format of meta.yaml, which describes a run or an experiment.
type Meta struct {
	format.Rewritten
	format.OnlyNumbers
}

// Name implements format.Format.
func (Meta) Name() string { return tracker }

// Claim implements format.Format.
func (Meta) Claim(dir, name string) format.Claim {
	if name == "meta.yaml" && !inTrash(dir) {
		return format.Likely
	}
	return format.Unclaimed
}

// Examine implements format.Log.
func (Meta) Examine(_ format.Input, head []byte) (string, error) {
	if !bytes.Contains(head, []byte("experiment_id:")) || !bytes.Contains(head, []byte("artifact_")) || bytes.Contains(head, []byte("model_id:")) {
		return "It describes no MLflow run or experiment.", nil
	}
	return "", nil
}

// NewReader implements format.Log.
func (Meta) NewReader(file format.Input, _ format.Position, sink format.Sink) format.Reader {
	return format.AtOnce(file, func(position *format.Position) error {
		data, err := file.ReadAll(config.MaxFileSize)
		if err != nil {
			return err
		}
		var texts struct {
			Name    string `yaml:"name"`
			RunName string `yaml:"run_name"`
			RunID   string `yaml:"run_id"`
			RunUUID string `yaml:"run_uuid"`
			Status  string `yaml:"status"`
			Stage   string `yaml:"lifecycle_stage"`
			Start   int64  `yaml:"start_time"`
			End     int64  `yaml:"end_time"`
		}
		if err := yaml.Unmarshal(data, &texts); err != nil {
			position.AddProblem(format.Problem{Path: file.Path, Cause: "Its run is not shown: " + setting.Text(err.Error()) + ".", Remedy: "Correct the file."})
			return nil //nolint:nilerr // The file's fault is a problem, and not worth another try.
		}
		run, id := sink.Run("."), cmp.Or(texts.RunID, texts.RunUUID)
		if id == "" {
			addExperiment(run, texts.Name, texts.Stage == "deleted")
			return nil
		}
		runInfo{standing: format.OfMLflow, id: id, name: cmp.Or(texts.RunName, texts.Name), status: texts.Status, deleted: texts.Stage == "deleted"}.addTo(run)
		run.SetPeriod(seconds(texts.Start), seconds(max(texts.Start, texts.End)))
		position.Identity = crc32.ChecksumIEEE([]byte(id))
		position.EarlyIdentity = position.Identity
		return nil
	})
}

// Property is the format of a param or a tag, whose file holds only its value.
type Property struct {
	format.Rewritten
	format.OnlyNumbers
}

// Name implements format.Format.
func (Property) Name() string { return "MLflow param or tag" }

// Claim implements format.Format.
func (Property) Claim(dir, name string) format.Claim {
	if key, _, isTag := inRun(dir, name, "tags"); isTag && isRead(key) {
		return format.Certain
	}
	return claimIn(dir, name, "params")
}

// Gathers implements format.Gathered. MLflow refuses to change a param, while it rewrites a tag.
func (Property) Gathers(dir string) bool { return claimIn(dir, "", "params") == format.Certain }

// Examine implements format.Log.
func (Property) Examine(format.Input, []byte) (string, error) { return "", nil }

// NewReader implements format.Log.
func (Property) NewReader(file format.Input, _ format.Position, sink format.Sink) format.Reader {
	return format.AtOnce(file, func(*format.Position) error {
		value, err := file.ReadAll(config.MaxFileSize)
		if err != nil {
			return err
		}
		if claimIn(source.Dir(file.Path), path.Base(file.Path), "tags") == format.Certain {
			run, key := pieceOf(file, "tags", sink)
			addTag(run, key, string(value))
		} else {
			run, key := pieceOf(file, "params", sink)
			addParam(run, key, string(value))
		}
		return nil
	})
}

// Metric is the format of one key's points. Each line has a time in milliseconds, a value and, since MLflow 1.0, a step.
type Metric struct{ format.OnlyNumbers }

// Name implements format.Format.
func (Metric) Name() string { return "MLflow metric" }

// Claim implements format.Format.
func (Metric) Claim(dir, name string) format.Claim { return claimIn(dir, name, "metrics") }

// Examine implements format.Log.
func (Metric) Examine(format.Input, []byte) (string, error) { return "", nil }

type metricState struct {
	period
	Lines   int64
	LastSum uint32
}

// Continues implements format.Log.
func (Metric) Continues(file format.Input, from format.Position) (bool, error) {
	var saved metricState
	sum, err := file.SumBefore(from.End)
	return from.LoadState(&saved) && sum == saved.LastSum, err
}

type metricReader struct {
	metricState
	file     format.Input
	run      format.RunSink
	key      string
	lines    *format.Lines
	position format.Position
}

// NewReader implements format.Log.
func (Metric) NewReader(file format.Input, from format.Position, sink format.Sink) format.Reader {
	r := &metricReader{file: file, lines: format.NewLines(file, file.Info().Size, from.End), position: from}
	r.run, r.key = pieceOf(file, "metrics", sink)
	from.LoadState(&r.metricState)
	return r
}

func (r *metricReader) Read(budget int64) (done bool, err error) {
	points, err := newMetric(r.run, r.key)
	for limit := r.lines.Offset + budget; err == nil && r.lines.Offset <= limit; {
		offset := r.lines.Offset
		var line []byte
		if line, err = r.lines.Next(); err != nil && !errors.Is(err, format.ErrLongLine) {
			break
		}
		r.Lines++
		if step, wall, value, ok := parsePoint(string(line)); ok {
			r.include(wall)
			points.add(step, wall, value)
		} else if err != nil || len(bytes.TrimSpace(line)) > 0 {
			r.position.AddProblem(format.Problem{
				Path: r.file.Path, Offset: offset, Cause: fmt.Sprintf("Line %d is skipped: it is not a time, a value and a step.", r.Lines), Remedy: "Correct or remove the line.",
			})
		}
		err = nil
	}
	r.run.SetPeriod(r.Start, r.Latest)
	r.position.End, r.position.Torn = r.lines.Offset, errors.Is(err, format.ErrUnended)
	if done = r.position.Torn || errors.Is(err, io.EOF); done || err == nil {
		r.LastSum, err = r.file.SumBefore(r.position.End)
	}
	return done, err
}

func parsePoint(line string) (step int64, wall, value float64, ok bool) {
	fields, count := [3]string{2: "0"}, 0
	for field := range strings.FieldsSeq(line) {
		if count < len(fields) {
			fields[count] = field
		}
		count++
	}
	milliseconds, timeErr := strconv.ParseInt(fields[0], 10, 64)
	value, valueErr := strconv.ParseFloat(fields[1], 64)
	step, stepErr := strconv.ParseInt(fields[2], 10, 64)
	return step, seconds(milliseconds), value, timeErr == nil && valueErr == nil && stepErr == nil
}

func (r *metricReader) Position() format.Position { return r.position.WithState(r.metricState) }
func (r *metricReader) Close()                    {}
