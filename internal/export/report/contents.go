package report

import (
	"context"
	"encoding/json"
	"maps"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/analysis/metrics"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/util/markdown"
	"tbgo/internal/watch"
	"tbgo/internal/workspace"
)

// mostCrossValues bounds the values that are kept of each metric at each other's best step.
const mostCrossValues = 20_000

// contents is Contents of server/web/src/report/contents.ts.
type contents struct {
	View  workspace.Settings `json:"view"`
	Notes []string           `json:"notes"`
	// Answers are those of methods without parameters.
	Answers map[string]any `json:"answers"`
	// Measured holds the answers of hparams.values, by metric and then by at.
	Measured map[string]map[string]json.RawMessage `json:"measured"`
	Details  map[string]*metrics.Details           `json:"details"`
	Markdown map[string]string                     `json:"markdown"`
	Images   map[string]map[string][]frame         `json:"images"`
	Curves   []entry                               `json:"curves"`
	// FoldKeys gives, for each run that add_scalars split off, its key.
	FoldKeys map[string]string `json:"foldKeys"`
	// Drawn lists the runs whose curves are there.
	Drawn []string `json:"drawn"`
}

func describe(ctx context.Context, f *fit, curves *curves, images *images, notes []string) (*contents, error) {
	tags := f.quantities()
	snapshot := f.narrowed(func(run *watch.Run, s *watch.Series) bool {
		_, kept := tags[s.Tag]
		return s.Kind == tfevent.Scalars && kept || s.Kind == tfevent.Images && images.folders[[2]string{s.Tag, run.Name}] ||
			s.Kind != tfevent.Scalars && s.Kind != tfevent.Images
	})
	catalog := snapshot.Catalog(tfevent.Scalars, tfevent.Images, tfevent.CustomScalars)
	c := &contents{
		View: workspace.Settings{}, Notes: append([]string{}, notes...), Images: images.frames, Curves: curves.index,
		Answers:  map[string]any{"board.tags": catalog, "views.read": f.stored(snapshot)},
		Measured: map[string]map[string]json.RawMessage{}, Details: map[string]*metrics.Details{}, Markdown: map[string]string{},
		FoldKeys: map[string]string{},
	}
	maps.Copy(c.View, f.Settings)
	if tab := c.View["tab"]; tab != "hparams" {
		delete(c.View, "tab")
	}
	for _, run := range f.drawn {
		c.Drawn = append(c.Drawn, run.Folders...)
	}
	for _, tag := range catalog.Tags {
		c.Markdown[tag.Description] = markdown.HTML(tag.Description)
	}
	// A job's output and its configuration files may hold secrets, and are not for mailing.
	withoutFiles := *snapshot
	withoutFiles.Folders = nil
	for _, run := range snapshot.Runs {
		c.Details[run.Name] = metrics.Describe(&withoutFiles, metrics.RunSpec{Name: run.Name})
		if _, key := metrics.FoldedInto(f.Snapshot.Run(run.Name)); key != "" {
			c.FoldKeys[run.Name] = key
		}
	}
	for _, method := range []string{"board.state", "metrics.layout", "hparams.table", "hparams.byRun"} {
		answer, err := f.Ask(ctx, snapshot, method, nil)
		if c.Answers[method] = answer; err != nil {
			return nil, err
		}
	}
	if note, err := hideSecrets(c.Answers); err != nil {
		return nil, err
	} else if note != "" {
		c.Notes = append(c.Notes, note)
	}
	return c, c.measure(ctx, f, snapshot)
}

func (c *contents) measure(ctx context.Context, f *fit, snapshot *watch.Snapshot) (err error) {
	table, others := hparams.Read(snapshot, nil), []string{""}
	for _, metric := range table.Metrics {
		if len(table.Metrics)*len(table.Metrics)*len(table.Trials) <= mostCrossValues {
			others = append(others, metric.Name)
		}
	}
	for _, metric := range table.Metrics {
		c.Measured[metric.Name] = map[string]json.RawMessage{}
		for _, at := range others {
			if c.Measured[metric.Name][at], err = f.Ask(ctx, snapshot, "hparams.values", map[string]string{"metric": metric.Name, "at": at}); err != nil {
				return err
			}
		}
	}
	return nil
}

// stored leaves out all that the user keeps about other runs and views.
func (f *fit) stored(snapshot *watch.Snapshot) any {
	keys := []string{"view/" + f.Settings["view"]}
	for _, run := range snapshot.Runs {
		for _, field := range []string{"name", "note", "color", "hidden"} {
			keys = append(keys, workspace.LabelKeys(run, field)...)
		}
	}
	values := workspace.Stored{}
	for _, key := range keys {
		if value, found := f.Stored[key]; found {
			values[key] = value
		}
	}
	return map[string]any{"values": values, "problems": []string{}}
}
