package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	et "tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/format/trace/tracetest"
)

// load is some logs, and what a page asks of them.
type load struct {
	logs     string
	write    func(logdir string)
	requests []request
	inTurn   bool // otherwise all at once
}

type request struct {
	method string
	params object
}

var firstRun = []object{{"name": "run00000"}}

var loads = map[string]load{
	"groups": {logs: "seeds", write: shaped("seeds"), requests: each(4, func(n int) request {
		runs := each(100, func(run int) object { return object{"name": fmt.Sprintf("run%05d", run), "group": fmt.Sprint(run / 5)} })
		return request{"metrics.chart", object{"runs": runs, "quantities": []object{{"tag": fmt.Sprint("group0/metric", n%2)}}, "width": 400 + n}}
	})},
	"xtag": {logs: "pair", write: shaped("pair"), requests: []request{
		{"metrics.chart", object{"runs": firstRun, "quantities": []object{{"tag": "group0/metric0"}}, "x": "tag", "xTag": "group0/metric1"}},
	}},
	"expression": {logs: "pair", write: shaped("pair"), requests: []request{
		{"metrics.chart", object{"runs": firstRun, "quantities": []object{{"expression": `"group0/metric0" - "group0/metric1"`}}}},
	}},
	"steps": {logs: "images", write: writeImages, requests: each(50, func(int) request {
		return request{"media.steps", object{"kind": "images", "tag": "samples", "runs": firstRun}}
	})},
	"imageroute": {logs: "images", write: writeImages, requests: []request{{"/data/plugin/images/images?run=run00000&tag=samples&sample=0", nil}}},
	"hugeimage": {logs: "hugeimage", write: writeHugeImage, requests: []request{
		{"media.image", object{"run": firstRun[0], "tag": "samples", "step": "0"}},
	}},
	"pca": {logs: "vocabulary", write: writeVocabulary, requests: []request{
		{"projector.pca", object{"run": "run00000", "id": "e", "components": []int{0, 1, 2}, "spherize": true}},
	}},
	"table": {logs: "markdown", write: writeWideTable, requests: []request{
		{"media.texts", object{"run": firstRun[0], "tag": "notes/text_summary", "count": 10}},
	}},
	"traces": {logs: "traces", write: writeTraces, inTurn: true, requests: each(3, func(n int) request {
		return request{"profile.overview", object{"capture": fmt.Sprint("run", n)}}
	})},
}

func each[T any](count int, item func(int) T) (items []T) {
	for n := range count {
		items = append(items, item(n))
	}
	return items
}

func shaped(name string) func(string) { return func(logdir string) { generate(name, logdir, 1) } }

func firstFile(logdir string) string { return filepath.Join(logdir, "run00000", et.FileName) }

func imageRecord(step int64, size int) []byte {
	encoded := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, size)...)
	return et.Record(step, et.Epoch+float64(step), et.Summary("samples", et.Field(4, et.Int(1, 1), et.Int(2, 1), et.Field(4, encoded))))
}

func writeImages(logdir string) {
	et.Write(fatal{}, firstFile(logdir), slices.Concat(each(1_000_000, func(step int) []byte { return imageRecord(int64(step), 60) })...))
}

func writeHugeImage(logdir string) { et.Write(fatal{}, firstFile(logdir), imageRecord(0, 200<<20)) }

func writeWideTable(logdir string) {
	table := strings.Repeat("|a", 3000) + "\n" + strings.Repeat("|-", 3000) + "\n" + strings.Repeat("x\n", 2000)
	et.Write(fatal{}, firstFile(logdir), et.Note("notes", 0, et.Epoch, table))
}

func writeVocabulary(logdir string) {
	var vectors []byte
	for range 100_000 * 768 {
		vectors = binary.LittleEndian.AppendUint32(vectors, math.Float32bits(rand.Float32()))
	}
	et.Write(fatal{}, filepath.Join(logdir, "run00000", "v.bytes"), vectors)
	config := `embeddings { tensor_name: "e" tensor_path: "v.bytes" tensor_shape: [100000, 768] }`
	et.Write(fatal{}, filepath.Join(logdir, "run00000", "projector_config.pbtxt"), []byte(config))
}

// writeTraces writes three of 1.1 GB.
func writeTraces(logdir string) {
	for n := range 3 {
		path := filepath.Join(logdir, fmt.Sprint("run", n), "node.pt.trace.json")
		et.Write(fatal{}, path)
		file := must(os.Create(path))
		must(0, tracetest.Torch{Steps: 200, Ops: 4200, Load: 50_000, AllReduce: 10_000}.Write(file))
		must(0, file.Close())
	}
}

// writeTrials writes 20,000 runs with 100 settings each.
func writeTrials(logdir string) {
	for run := range 20_000 {
		var pairs []any
		for n := range 100 {
			pairs = append(pairs, fmt.Sprint("setting", n), float64(rand.IntN(1+n)))
		}
		et.Write(fatal{}, filepath.Join(logdir, fmt.Sprintf("run%05d", run), et.FileName), et.HParams(et.Epoch, pairs...), et.Points("loss", 0, 20, 0))
	}
}
