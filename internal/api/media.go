package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"tbgo/internal/analysis/media"
	"tbgo/internal/format"
	"tbgo/internal/runs"
)

// mediaDashboard has no tab: its cards are on the metrics page.
func mediaDashboard() dashboard {
	texts := media.NewTextLists()
	return dashboard{name: "media", methods: append(tableMethods(),
		NewMethod("media.steps", func(ctx context.Context, call *Call, selection media.Selection) (*media.Timeline, error) {
			return selection.Timeline(ctx, call.Table)
		}),
		NewMethod("media.list", mediaList),
		NewFile("media.file", mediaFile),
		NewMethod("media.image", mediaImage),
		NewMethod("media.clip", mediaClip),
		NewMethod("media.mesh", func(ctx context.Context, call *Call, address media.Address) (*media.Mesh, error) {
			return address.Mesh(ctx, call.Table)
		}),
		NewMethod("media.histograms", func(ctx context.Context, call *Call, spec media.HistogramSpec) (*media.Histograms, error) {
			return spec.Read(ctx, call.Table)
		}),
		NewMethod("media.prCurves", func(ctx context.Context, call *Call, spec media.PRSpec) (map[string]media.RunCurve, error) {
			return spec.Read(ctx, call.Table)
		}),
		NewMethod("media.texts", func(ctx context.Context, call *Call, spec media.TextSpec) (*media.TextPage, error) {
			return texts.Page(ctx, call.Table, spec)
		}),
		NewMethod("media.overlays", func(ctx context.Context, call *Call, address media.Address) (format.Overlays, error) {
			return address.Overlays(ctx, call.Table)
		}),
		NewMethod("media.text", func(ctx context.Context, call *Call, params textParams) (media.TextEntry, error) {
			return params.Text(ctx, call.Table, params.Raw)
		}),
	)}
}

type textParams struct {
	media.Address
	Raw bool `json:"raw"`
}

// mediaFileParams is the signed part of a link: any value of one run's tag.
type mediaFileParams struct {
	Kind format.Kind `json:"kind"`
	Run  runs.Spec   `json:"run"`
	Tag  string      `json:"tag"`
}

func mediaList(ctx context.Context, call *Call, selection media.Selection) (map[string]*media.Listing, error) {
	const mostRuns = 256
	if len(selection.Runs) > mostRuns {
		return nil, fmt.Errorf("%d runs are more than the limit of %d that are listed at once", len(selection.Runs), mostRuns)
	}
	lists := map[string]*media.Listing{}
	for _, run := range selection.Runs {
		list, err := selection.List(ctx, call.Table, run)
		if err == nil {
			list.Link, err = call.Link("media.file", mediaFileParams{selection.Kind, run, selection.Tag})
		}
		if err != nil {
			return nil, err
		}
		lists[run.Name] = list
	}
	return lists, nil
}

// readMedia returns an image or a clip, only if it is one.
func readMedia(ctx context.Context, table *runs.Table, kind format.Kind, address media.Address) (data []byte, contentType string, err error) {
	check := media.CheckImage
	if kind == format.Audio {
		data, _, err = address.Audio(ctx, table)
		check = media.CheckAudio
	} else {
		data, err = address.Image(ctx, table)
	}
	if err == nil {
		contentType, err = check(data)
	}
	if _, missing := errors.AsType[media.MissingError](err); missing {
		err = refusal{http.StatusNotFound, err.Error()}
	}
	return data, contentType, err
}

func mediaFile(w http.ResponseWriter, r *http.Request, call *Call, params mediaFileParams) error {
	query := r.URL.Query()
	step, stepErr := strconv.ParseInt(query.Get("step"), 10, 64)
	sample, sampleErr := strconv.Atoi(cmp.Or(query.Get("sample"), "0"))
	if stepErr != nil || sampleErr != nil {
		return errors.New("step and sample must be integers")
	}
	address := media.Address{Run: params.Run, Tag: params.Tag, Step: step, Key: query.Get("key"), Sample: sample}
	data, contentType, err := readMedia(r.Context(), call.Table, params.Kind, address)
	if err != nil {
		return err
	}
	serveItem(w, r, address, contentType, data)
	return nil
}

func serveItem(w http.ResponseWriter, r *http.Request, address media.Address, contentType string, data []byte) {
	w.Header().Set("Content-Type", contentType)
	if address.Key != "" {
		w.Header().Set("Cache-Control", "private, max-age=3600, immutable")
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

type inlineImage struct {
	Type string `json:"type"`
	Data []byte `json:"data"`
}

// mediaImage gives an image in the answer itself, for a page that cannot follow links.
func mediaImage(ctx context.Context, call *Call, address media.Address) (inlineImage, error) {
	data, contentType, err := readMedia(ctx, call.Table, format.Images, address)
	return inlineImage{contentType, data}, err
}

type clip struct {
	media.Waveform
	Label string `json:"label"`
}

func mediaClip(ctx context.Context, call *Call, address media.Address) (clip, error) {
	data, label, err := address.Audio(ctx, call.Table)
	if err != nil {
		return clip{}, err
	}
	wave, err := media.Outline(data)
	return clip{wave, label}, err
}
