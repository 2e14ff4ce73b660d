package projector

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"tbgo/internal/format/pb"
	"tbgo/internal/source"
)

const maxCheckpoints = 100

// checkpointPrefix is the prefix of a checkpoint's files, and the folder that they may not leave.
type checkpointPrefix struct {
	home   folder
	prefix string
}

func (c checkpointPrefix) open(suffix string) (source.File, error) {
	file, err := c.home.inside(c.prefix + suffix)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path.Base(c.prefix)+suffix, err)
	}
	return source.Open(file)
}

// step is the number that ends a prefix such as "model.ckpt-500".
func (c checkpointPrefix) step() string {
	step, err := strconv.ParseInt(c.prefix[strings.LastIndexByte(c.prefix, '-')+1:], 10, 64)
	if err != nil {
		return ""
	}
	return strconv.FormatInt(step, 10)
}

// findCheckpoints returns the checkpoint that a config names, or else those in the
// "checkpoint" file of the run, its train folder or its parent, with the newest last.
func findCheckpoints(run, home folder, named string) ([]checkpointPrefix, error) {
	parent := folder(source.Dir(string(run)))
	if named != "" {
		found, err := locateCheckpoint(home, named)
		for _, other := range []folder{run, parent} {
			if err != nil {
				if beside, missing := locateCheckpoint(other, path.Base(named)); missing == nil {
					found, err = beside, nil
				}
			}
		}
		if err != nil {
			return nil, err
		}
		return []checkpointPrefix{found}, nil
	}
	places := []folder{run, parent}
	if below, err := run.inside(source.Join(string(run), kerasFolder)); err == nil {
		places = slices.Insert(places, 1, folder(below))
	}
	for _, dir := range places {
		var state pb.CheckpointState
		if err := readText(dir, stateName, &state); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		return savedCheckpoints(dir, &state)
	}
	return nil, nil
}

func savedCheckpoints(dir folder, state *pb.CheckpointState) ([]checkpointPrefix, error) {
	newest, err := locateCheckpoint(dir, state.ModelCheckpointPath)
	if err != nil {
		return nil, err
	}
	var saved []checkpointPrefix
	all := state.AllModelCheckpointPaths
	for _, name := range all[max(0, len(all)-maxCheckpoints):] {
		c, err := locateCheckpoint(dir, name) // older ones are often deleted
		if err == nil && c != newest && c.step() != "" && !slices.Contains(saved, c) {
			saved = append(saved, c)
		}
	}
	return append(saved, newest), nil
}

func locateCheckpoint(in folder, name string) (checkpointPrefix, error) {
	prefix, err := in.locate(name, ".index")
	if err != nil {
		return checkpointPrefix{}, fmt.Errorf("the checkpoint cannot be opened (only the v2 format is read): %w", err)
	}
	return checkpointPrefix{in, prefix}, nil
}

// missingCheckpoint explains why a tensor that the config names cannot be read.
func missingCheckpoint(run folder, tensor string) error {
	for _, below := range []string{kerasFolder, "."} {
		entries, _ := source.List(source.Join(string(run), below)) // it need not exist
		for _, entry := range entries {
			if ending := path.Ext(entry.Name); ending == ".h5" || ending == ".keras" {
				return fmt.Errorf("%s holds Keras weights in HDF5, which tbgo does not read. Save the layer's matrix with "+
					`numpy.savetxt("vectors.tsv", layer.get_weights()[0], delimiter="\t") beside %s, and add tensor_path: "vectors.tsv" to its entry there`,
					path.Join(below, entry.Name), configName)
			}
		}
	}
	return fmt.Errorf("%s gives %q no tensor_path, and there is no checkpoint to read it from", configName, tensor)
}
