package tbroutes

import (
	"net/url"

	"tbgo/internal/analysis/media"
	"tbgo/internal/format"
)

func audioPlugin() plugin {
	return plugin{name: "audio", hasData: hasKind(format.Audio), routes: map[string]route{
		"tags":            tagsRoute(format.Audio, true),
		"audio":           audio,
		"individualAudio": individualAudio,
	}}
}

func audio(r *request) (any, error) {
	type entry struct {
		stamp
		Label       string `json:"label"`
		ContentType string `json:"contentType"`
		Query       string `json:"query"`
	}
	samples, err := r.requestedSamples(format.Audio)
	entries := make([]entry, len(samples))
	for i, sample := range samples {
		query := url.Values{"blob_key": {sample.key}, "content_type": {media.WAV}}
		entries[i] = entry{stamp: sample.stamp, Label: "", ContentType: media.WAV, Query: query.Encode()}
	}
	return entries, err
}

// individualAudio types the bytes by what they are, whatever the query's content_type.
func individualAudio(r *request) (any, error) {
	address, err := r.address("blob_key")
	if err != nil {
		return nil, err
	}
	data, _, err := address.Audio(r.snapshot)
	return body{media.AudioType(data), data}, missingAsNotFound(err)
}
