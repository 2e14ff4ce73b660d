package wandb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
	"tbgo/internal/format/pyjson"
	"tbgo/internal/source"
)

// MaxMediaSize is the most bytes in one image, clip or page.
const MaxMediaSize = 64 << 20

// mediaObject holds the fields of an image, a histogram or the like, as JSON.
type mediaObject map[string][]byte

func (m mediaObject) text(name string) string { return pyjson.Text(m[name]) }

// mediaFile is one sample. Its path is relative to the run's files.
type mediaFile struct{ path, caption string }

// describe returns what the object is shown as, or Unknown, and its files. The oldest clients name those by key and step.
func (m mediaObject) describe(key string, step int64) (kind format.Kind, files []mediaFile) {
	own := []mediaFile{{path: m.text("path"), caption: m.text("caption")}}
	listed := func(name string) {
		for _, element := range pyjson.List(m[name]) {
			object := mediaObject(pyjson.Fields(element))
			files = append(files, mediaFile{path: object.text("path"), caption: object.text("caption")})
		}
	}
	switch m.text("_type") {
	case "histogram":
		return format.Histograms, nil
	case "image-file":
		return format.Images, own
	case "audio-file":
		return format.Audio, own
	case "html-file":
		return format.Text, own
	case "table-file", "incremental-table-file":
		return format.Tables, own
	case "html":
		kind = format.Text
		listed("html")
	case "audio":
		kind = format.Audio
		listed("audio")
	case "images/separated":
		kind = format.Images
		for _, name := range pyjson.List(m["filenames"]) {
			files = append(files, mediaFile{path: pyjson.Text(name)})
		}
		count, _ := pyjson.Number(m["count"])
		for i := 0; m["filenames"] == nil && float64(i) < min(count, format.MaxSamples); i++ {
			files = append(files, mediaFile{path: fmt.Sprintf("media/images/%s_%d_%d.%s", key, step, i, m.text("format"))})
		}
	}
	for i, caption := range pyjson.List(m["captions"]) {
		if i < len(files) && files[i].caption == "" {
			files[i].caption = pyjson.Text(caption)
		}
	}
	return kind, files
}

// ReadValue implements format.Log.
func (Format) ReadValue(ctx context.Context, file format.Input, at format.Address) (format.Value, error) {
	from := records{file: file, offset: at.Ref.Offset(), ahead: 1}
	record, err := from.next()
	if _, damaged := errors.AsType[damage](err); damaged || errors.Is(err, io.EOF) || err == nil && from.start != at.Ref.Offset() {
		err = format.ErrChanged
	}
	if err != nil {
		return format.Value{}, err
	}
	if at.Kind == format.Console {
		var parsed pb.WandbRecord
		err := proto.Unmarshal(record, &parsed)
		return format.Value{Cells: [][]byte{outputOf(&parsed).GetText()}}, err
	}
	var parsed row
	if _, message := rowIn(record); parsed.parse(message) != nil {
		return format.Value{}, format.ErrChanged
	}
	objects, step := parsed.takeMedia(), parsed.step
	for _, leaf := range parsed.items {
		if at.Kind == format.Text && format.EscapeInvalid(string(leaf.key)) == at.Tag {
			return format.Value{Cells: [][]byte{[]byte(pyjson.Text(leaf.value))}}, nil
		}
		if number, ok := pyjson.Number(leaf.value); ok && string(leaf.key) == stepKey {
			step = int64(number)
		}
	}
	kind, files := objects[at.Tag].describe(at.Tag, step)
	switch {
	case kind != at.Kind:
		return format.Value{}, format.ErrChanged
	case kind == format.Histograms:
		return objects[at.Tag].histogram()
	}
	return readMedia(ctx, source.Join(source.Dir(file.Path), filesFolder), kind, files)
}

func readMedia(ctx context.Context, dir string, kind format.Kind, files []mediaFile) (value format.Value, err error) {
	limit, copies := int64(MaxMediaSize), int64(1)
	if kind == format.Tables {
		limit, copies = pyjson.MaxTableSize, 4
	}
	for _, file := range files[:min(len(files), format.MaxSamples)] {
		data, err := readBelow(ctx, dir, file.path, limit, copies)
		switch {
		case err != nil:
		case kind == format.Tables:
			value.Table, err = pyjson.Table(data)
		case kind == format.Text:
			// Indented, a page is shown as its source.
			value.Cells = append(value.Cells, []byte("    "+strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ").Replace(string(data))))
		default:
			value.Samples = append(value.Samples, format.Sample{Data: data, Label: file.caption})
		}
		if err != nil {
			return format.Value{}, err
		}
	}
	return value, nil
}

func readBelow(ctx context.Context, dir, name string, limit, copies int64) ([]byte, error) {
	if name = strings.ReplaceAll(name, `\`, "/"); !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%q is not a file in the run's folder", name)
	}
	file, err := source.Open(source.Join(dir, name))
	if err != nil {
		return nil, fmt.Errorf("%s/%s cannot be read: %s", filesFolder, name, format.Reason(err))
	}
	defer file.Close()
	return format.Input{File: file, Path: name}.ReadReserved(ctx, limit, copies)
}

func (m mediaObject) histogram() (value format.Value, err error) {
	numbers := func(list []byte) (all []float64) {
		for _, element := range pyjson.List(list) {
			number, _ := pyjson.Number(element)
			all = append(all, number)
		}
		return all
	}
	counts, edges := numbers(m["values"]), numbers(m["bins"])
	if lowest, packed := pyjson.Number(m["packedBins.min"]); packed && edges == nil {
		width, _ := pyjson.Number(m["packedBins.size"])
		for i := range len(counts) + 1 {
			edges = append(edges, lowest+float64(i)*width)
		}
	}
	if len(edges) != len(counts)+1 {
		return value, fmt.Errorf("the histogram has %d counts and %d edges", len(counts), len(edges))
	}
	for i, count := range counts {
		value.Buckets = append(value.Buckets, format.Bucket{Left: edges[i], Right: edges[i+1], Count: count})
	}
	return value, nil
}
