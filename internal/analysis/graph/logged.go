package graph

import (
	"errors"
	"fmt"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// Kinds lists the kinds of series that hold a graph.
var Kinds = []tfevent.Kind{tfevent.KerasModel, tfevent.Graphs, tfevent.MetaGraphs, tfevent.RunMetadataGraph, tfevent.RunMetadata}

// Source names a series that holds a graph or a profile.
type Source struct {
	Kind tfevent.Kind `json:"kind"`
	Tag  string       `json:"tag"`
}

// Logged is one graph of a run.
type Logged struct {
	Run string `json:"run"`
	Source
	Profiles []Source `json:"profiles"`
}

// List returns a run's graphs, the most readable first. A MetaGraphDef counts only
// where there is no GraphDef, which it would repeat.
func List(run *watch.Run) []Logged {
	var graphs []Logged
	for _, kind := range Kinds {
		if !run.Has(kind) || kind == tfevent.MetaGraphs && run.Has(tfevent.Graphs) {
			continue
		}
		for _, source := range sources(run, kind) {
			logged := Logged{run.Name, source, []Source{}}
			switch kind {
			case tfevent.Graphs, tfevent.MetaGraphs:
				logged.Profiles = append(logged.Profiles, sources(run, tfevent.TaggedRunMetadata)...)
			case tfevent.RunMetadata:
				logged.Profiles = append(logged.Profiles, source)
			default:
			}
			graphs = append(graphs, logged)
		}
	}
	return graphs
}

func sources(run *watch.Run, kind tfevent.Kind) []Source {
	var found []Source
	for _, s := range run.Series {
		if s.Kind == kind {
			found = append(found, Source{kind, s.Tag})
		}
	}
	return found
}

// newest returns the value at a series' highest step.
func newest(s *watch.Series) (watch.Blob, error) {
	blobs, err := s.Blobs()
	if err != nil {
		return watch.Blob{}, err
	}
	if len(blobs) == 0 {
		return watch.Blob{}, fmt.Errorf("%q has no value", s.Tag)
	}
	return blobs[len(blobs)-1], nil
}

// Identity is a text that changes when the series' newest value does.
func Identity(s *watch.Series) (string, error) {
	blob, err := newest(s)
	return fmt.Sprintln(s.Kind, s.Tag, blob.Path, blob.Ref, blob.Wall), err
}

func payload(s *watch.Series) ([]byte, error) {
	blob, err := newest(s)
	if err != nil {
		return nil, err
	}
	value, err := blob.Value()
	if err != nil {
		return nil, err
	}
	texts := value.GetTensor().GetStringVal()
	if len(texts) == 0 {
		return nil, errors.New("the logged graph is not a string tensor")
	}
	return texts[0], nil
}

// Read returns the newest graph in a series of one of the Kinds.
func Read(s *watch.Series) (*pb.GraphDef, error) {
	data, err := payload(s)
	if err != nil {
		return nil, err
	}
	switch s.Kind {
	case tfevent.Graphs:
		return DecodeGraph(data)
	case tfevent.MetaGraphs:
		return DecodeMetaGraph(data)
	case tfevent.KerasModel:
		return DecodeKeras(data)
	case tfevent.RunMetadata, tfevent.RunMetadataGraph:
		return DecodeTrace(data)
	default:
		return nil, fmt.Errorf("%q holds %s, not a graph", s.Tag, s.Kind)
	}
}

// ReadProfile returns the newest RunMetadata in a series.
func ReadProfile(s *watch.Series) (*pb.RunMetadata, error) {
	data, err := payload(s)
	if err != nil {
		return nil, err
	}
	return DecodeRunMetadata(data)
}
