// Package projector finds embeddings in a log directory, loads them with their
// labels, and keeps the projections that pages are looking at.
package projector

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/checkpoint"
	"tbgo/internal/format/pb"
	"tbgo/internal/source"
	"tbgo/internal/util/textfile"
)

const (
	configName     = "projector_config.pbtxt"
	stateName      = "checkpoint"
	kerasFolder    = "train" // where Keras's callback saves weights, below its config
	pluginFolder   = "plugins/org_tensorflow_tensorboard_projector"
	variableSuffix = "/.ATTRIBUTES/VARIABLE_VALUE"
	maxConfigSize  = 16 << 20
)

// PyTorch and tensorboardX name a tensor "tag:00042".
var stepSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*):(\d{5,18})$`) })

// Embedding is a matrix that can be loaded, and the files that describe its rows.
type Embedding struct {
	ID    string `json:"id"`             // unique in its run
	Title string `json:"title"`          // the same for all steps of one embedding
	Step  string `json:"step,omitempty"` // in decimal

	Config     *pb.ProjectorConfig_Embedding `json:"-"`
	Checkpoint string                        `json:"-"` // the prefix, if the values are in one
	Older      bool                          `json:"-"` // from a checkpoint before the newest

	home, checkpointHome folder
}

// Catalog lists a run's embeddings.
type Catalog struct {
	Embeddings []Embedding
	Problems   []string
}

// Find returns the embedding with the given ID, or tensor name.
func (c Catalog) Find(id string) (Embedding, error) {
	for _, e := range c.Embeddings {
		if e.ID == strings.TrimSuffix(id, ":0") {
			return e, nil
		}
	}
	return Embedding{}, errors.New(strings.Join(append([]string{fmt.Sprintf("there is no embedding named %q", id)}, c.Problems...), "; "))
}

// ReadCatalog reads the config and the checkpoint index of the run in dir.
func ReadCatalog(dir string) Catalog {
	var catalog Catalog
	report := func(err error) {
		if err != nil {
			catalog.Problems = append(catalog.Problems, err.Error())
		}
	}
	run, err := resolveFolder(dir)
	if err != nil {
		report(err)
		return catalog
	}
	config, home, err := readConfig(run)
	report(err)

	var inCheckpoint []*pb.ProjectorConfig_Embedding
	places := map[string]int{}
	for _, entry := range config.Embeddings {
		if entry.TensorPath == "" {
			inCheckpoint = append(inCheckpoint, entry)
			continue
		}
		if entry.TensorName == "" {
			entry.TensorName = entry.TensorPath
		}
		e := Embedding{ID: strings.TrimSuffix(entry.TensorName, ":0"), Config: entry, home: home}
		e.Title = e.ID
		if parts := stepSuffix().FindStringSubmatch(e.ID); parts != nil {
			step, _ := strconv.ParseInt(parts[2], 10, 64) // the pattern admits nothing else
			e.Title, e.Step = parts[1], strconv.FormatInt(step, 10)
		}
		if at, seen := places[e.ID]; seen { // a rerun appends to the config
			catalog.Embeddings[at] = e
		} else {
			places[e.ID] = len(catalog.Embeddings)
			catalog.Embeddings = append(catalog.Embeddings, e)
		}
	}

	saved, err := findCheckpoints(run, home, config.ModelCheckpointPath)
	// Where nothing asks for one, a file named "checkpoint" may well be another framework's.
	if len(inCheckpoint) > 0 || len(catalog.Embeddings) == 0 || config.ModelCheckpointPath != "" {
		report(err)
	}
	if len(saved) == 0 {
		if err == nil && len(inCheckpoint) > 0 {
			report(missingCheckpoint(run, inCheckpoint[0].TensorName))
		}
		return catalog
	}
	variables, problems := variablesOf(saved, home, inCheckpoint)
	catalog.Embeddings = append(catalog.Embeddings, variables...)
	for _, problem := range problems {
		report(problem)
	}
	return catalog
}

// readConfig returns the run's config, empty if it has none, and the folder that its paths start from.
func readConfig(run folder) (*pb.ProjectorConfig, folder, error) {
	for _, name := range []string{configName, pluginFolder + "/" + configName} {
		config := &pb.ProjectorConfig{}
		if err := readText(run, name, config); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return &pb.ProjectorConfig{}, run, err
		}
		home, err := resolveFolder(source.Join(string(run), path.Dir(name)))
		return config, home, err
	}
	return &pb.ProjectorConfig{}, run, nil
}

func readText(in folder, name string, message proto.Message) error {
	file, err := in.inside(source.Join(string(in), name))
	if err != nil {
		return err
	}
	if info, err := source.Stat(file); err == nil && info.IsDir {
		return fs.ErrNotExist
	}
	data, err := source.ReadFile(file, maxConfigSize)
	if err != nil {
		return err
	}
	if err := (prototext.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(textfile.Decode(data), message); err != nil {
		return fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return nil
}

// variablesOf offers the newest checkpoint's matrices, those in the config first, at every saved step.
func variablesOf(saved []checkpointPrefix, home folder, listed []*pb.ProjectorConfig_Embedding) (embeddings []Embedding, problems []error) {
	newest := saved[len(saved)-1]
	index, err := checkpoint.Open(newest.open)
	if err != nil {
		return nil, []error{fmt.Errorf("%s: %w", path.Base(newest.prefix), err)}
	}
	offered := map[string]bool{}
	offer := func(v checkpoint.Variable, like *pb.ProjectorConfig_Embedding) {
		if offered[v.Name] {
			return
		}
		offered[v.Name] = true
		config := proto.CloneOf(like)
		if config.TensorName == "" {
			config.TensorName = v.Name
		}
		config.TensorShape = []uint32{uint32(v.Rows), uint32(v.Cols)}
		for _, c := range saved {
			e := Embedding{
				ID: strings.TrimSuffix(config.TensorName, ":0"), Title: strings.TrimSuffix(v.Name, variableSuffix), Step: c.step(),
				Config: config, Checkpoint: c.prefix, Older: c != newest, home: home, checkpointHome: c.home,
			}
			if e.Older {
				e.ID += "@" + path.Base(c.prefix)
			}
			embeddings = append(embeddings, e)
		}
	}
	for _, entry := range listed {
		if v, ok := findVariable(index, entry.TensorName); ok {
			offer(v, entry)
		} else if entry.TensorName != "" {
			problems = append(problems, fmt.Errorf("%s has no matrix named %q", path.Base(newest.prefix), entry.TensorName))
		}
	}
	lender := &pb.ProjectorConfig_Embedding{}
	if at := slices.IndexFunc(listed, func(e *pb.ProjectorConfig_Embedding) bool { return e.TensorName == "" }); at >= 0 {
		lender = listed[at]
	}
	for _, v := range index.Variables() {
		if !index.IsOptimizerState(v) {
			offer(v, lender)
		}
	}
	return embeddings, problems
}

func findVariable(index *checkpoint.Bundle, name string) (checkpoint.Variable, bool) {
	name = strings.TrimSuffix(name, ":0")
	if v, ok := index.Variable(name); ok {
		return v, true
	}
	return index.Variable(name + variableSuffix)
}
