package tbroutes

import (
	"tbgo/internal/analysis/media"
	"tbgo/internal/format"
)

func imagesPlugin() plugin {
	return plugin{name: "images", hasData: hasKind(format.Images), routes: map[string]route{
		"tags":            tagsRoute(format.Images, true),
		"images":          images,
		"individualImage": imageRoute("blob_key"),
	}}
}

func images(r *request) (any, error) {
	type entry struct {
		stamp
		Query string `json:"query"`
	}
	samples, err := r.requestedSamples(format.Images)
	entries := make([]entry, len(samples))
	for i, sample := range samples {
		entries[i] = entry{sample.stamp, "blob_key=" + sample.key}
	}
	return entries, err
}

// imageRoute gives the bytes as they were logged, typed as an image only if they are one.
func imageRoute(parameter string) route {
	return func(r *request) (any, error) {
		address, err := r.address(parameter)
		if err != nil {
			return nil, err
		}
		data, err := address.Image(r.snapshot)
		return body{media.ImageType(data), data}, missingAsNotFound(err)
	}
}
