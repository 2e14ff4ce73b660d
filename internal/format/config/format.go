// Package config reads the files in which training programs save their settings: YAML and JSON.
package config

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/setting"
	"tbgo/internal/source"
	"tbgo/internal/writers"
)

// Names are the files that hold settings. Where two have a key, the earlier wins.
var Names = append([]string{
	"hparams.yaml", "hparams.yml", "hparams.json", "params.json", "params.yaml", "params.yml",
	"config.yaml", "config.yml", "config.json", "args.json", "args.yaml", "args.yml",
}, writers.Gather(func(w *writers.Writer) []string { return w.SettingsFiles })...)

// Format is the format of the files in Names.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "configuration" }

// Claim implements format.Format.
func (Format) Claim(_, name string) format.Claim {
	if slices.Contains(Names, name) {
		return format.Certain
	}
	return format.Unclaimed
}

const (
	notRead, partlyRead = "Its hyperparameters are not read", "Only some of its hyperparameters are read"
	correctIt           = "Correct the file. It is read again when it changes."
)

// WithoutQuote leaves out what a parser said of a configuration, which may quote a value. Other problems stay as they are.
func WithoutQuote(problem format.Problem) format.Problem {
	if outcome, _, _ := strings.Cut(problem.Cause, ":"); problem.Remedy == correctIt && (outcome == notRead || outcome == partlyRead) {
		problem.Cause = outcome + "."
	}
	return problem
}

// Parse implements format.Side.
func (Format) Parse(file format.Input) (content format.SideContent, err error) {
	problem := func(cause, remedy string) []format.Problem {
		return []format.Problem{{Path: file.Path, Cause: cause, Remedy: remedy}}
	}
	if size := file.Info().Size; size > MaxFileSize {
		cause := fmt.Sprintf("Its hyperparameters are not read: it has %d bytes, and the limit is %d.", size, MaxFileSize)
		return format.SideContent{Problems: problem(cause, "Keep data and models out of the configuration.")}, nil
	}
	data, err := io.ReadAll(source.NewReader(file))
	if err != nil && !errors.Is(err, io.EOF) {
		return content, err
	}
	syntax := YAML
	if path.Ext(file.Path) == ".json" {
		syntax = JSON
	}
	values, err := Parse(data, syntax, separatorOf(path.Base(file.Path)))
	content.Settings = setting.Of(values)
	if err != nil {
		cause := notRead
		if content.Settings.Len() > 0 {
			cause = partlyRead
		}
		content.Problems = problem(cause+": "+setting.Text(err.Error())+".", correctIt)
	}
	return content, nil
}

// separatorOf follows each writer's own spelling of nested keys, so that trials with and without a summary share columns.
func separatorOf(name string) string {
	if name == "hparams.yaml" || name == "params.json" {
		return "/"
	}
	return "."
}
