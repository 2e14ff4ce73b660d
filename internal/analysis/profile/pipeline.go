package profile

import (
	"slices"
	"strings"

	"tbgo/internal/format/trace"
)

// Pipeline describes the input pipeline over the whole capture.
type Pipeline struct {
	HostSplit []Share `json:"hostSplit"`
	// Stages lists tf.data's iterators, each followed by those that feed it.
	Stages  []Stage  `json:"stages"`
	Loaders []Loader `json:"loaders"`
	// SlowestOp is the operation that took longest inside the pipeline's functions.
	SlowestOp string `json:"slowestOp"`
}

// Share is one named part of a total.
type Share struct {
	Name string  `json:"name"`
	Ms   float64 `json:"ms"`
}

// Stage is one tf.data iterator.
type Stage struct {
	Path    string  `json:"path"`
	Name    string  `json:"name"`
	Depth   int     `json:"depth"`
	Calls   int     `json:"calls"`
	TotalMs float64 `json:"totalMs"`
	SelfMs  float64 `json:"selfMs"`
	// BlockingMs is how long the consumer waited on this stage's own work, and not on its inputs.
	BlockingMs float64 `json:"blockingMs"`
	Bottleneck bool    `json:"bottleneck"`
}

// relays tells the stage that only hands another pipeline's batches to a device.
func (s Stage) relays() bool { return strings.HasSuffix(s.Path, "Prefetch::Generator") }

// Loader is one kind of PyTorch DataLoader iterator.
type Loader struct {
	Name    string  `json:"name"`
	Workers bool    `json:"workers"` // it loads in other processes
	Calls   int     `json:"calls"`
	TotalMs float64 `json:"totalMs"`
	MaxMs   float64 `json:"maxMs"`
}

const (
	demandedRead  = "Reading files on demand"
	advancedRead  = "Reading files ahead"
	preprocessing = "Preprocessing"
	enqueueing    = "Sending to the device"
)

type stageActivity struct {
	tally
	active intervals
}

func findPipeline(t *trace.Trace, a *activity) Pipeline {
	byLabel, loaders, functionOps := map[uint32]*stageActivity{}, map[string]*Loader{}, map[string]*Share{}
	isStage := func(label *trace.Label) bool { return label.Kind == trace.InputStage }
	var enqueued int64
	eachSpan(t, func(track *trace.Track, _ trace.Ref, span *trace.Span, label *trace.Label) {
		switch {
		case label.Kind == trace.InputStage:
			stage := entry(byLabel, span.Label, stageActivity{})
			stage.count++
			stage.total += span.Duration()
			stage.self += span.Duration()
			stage.active.add(span.Start, span.End)
			if parent := ancestor(t, track, span, isStage); parent != nil {
				entry(byLabel, parent.Label, stageActivity{}).self -= span.Duration()
			}
		case label.Kind == trace.Transfer:
			enqueued += span.Duration()
		case label.OpType == "DataLoader":
			_, name, _ := strings.Cut(strings.TrimSuffix(label.Name, ".__next__"), "#")
			loader := entry(loaders, name, Loader{Name: name, Workers: strings.Contains(name, "MultiProcessing")})
			loader.Calls++
			loader.TotalMs += millis(span.Duration())
			loader.MaxMs = max(loader.MaxMs, millis(span.Duration()))
		case label.Kind == trace.Operation && (isPipelineThread(track) || len(a.inputFunctions) > 0 && insidePipeline(t, track, span)):
			entry(functionOps, label.OpType, Share{Name: label.OpType}).Ms += millis(span.Duration())
		}
	})
	stages := map[string]*stageActivity{}
	for id, part := range byLabel {
		stage := entry(stages, stagePath(t.Labels[id].Name), stageActivity{})
		stage.count, stage.total, stage.self = stage.count+part.count, stage.total+part.total, stage.self+part.self
		stage.active = append(stage.active, part.active...)
	}
	pipeline := Pipeline{
		Stages:  stageTree(stages),
		Loaders: ranked(loaders, func(l *Loader) float64 { return l.TotalMs }, func(l *Loader) string { return l.Name }),
	}
	pipeline.HostSplit = hostSplit(pipeline.Stages, millis(enqueued))
	if ops := rankShares(functionOps); len(ops) > 0 {
		pipeline.SlowestOp = ops[0].Name
	}
	return pipeline
}

func rankShares(shares map[string]*Share) []Share {
	return ranked(shares, func(s *Share) float64 { return s.Ms }, func(s *Share) string { return s.Name })
}

// stagePath drops the "[3]" that numbers a stage's passes, and keeps the one that numbers its inputs.
func stagePath(name string) string {
	const maxDepth = 64
	parts := strings.SplitN(strings.TrimPrefix(name, "Iterator::"), "::", maxDepth)
	for i, part := range parts {
		if kind, _, _ := strings.Cut(part, "["); kind != "Zip" && kind != "Concatenate" && kind != "DirectedInterleave" {
			parts[i] = kind
		}
		// A cache's inner iterator is named as if it were the cache's sibling.
		if outer, found := strings.CutSuffix(parts[i], "CacheImpl"); found && (i == 0 || parts[i-1] != outer+"Cache") {
			parts[i] = outer + "Cache::" + parts[i]
		}
	}
	return strings.Join(parts, "::")
}

// parentPath returns the nearest recorded stage that the path feeds, or "".
func parentPath(path string, stages map[string]*stageActivity) string {
	for {
		cut := strings.LastIndex(path, "::")
		if cut < 0 {
			return ""
		}
		path = path[:cut]
		if input := strings.LastIndexByte(path, '['); input > strings.LastIndex(path, "::") {
			path = path[:input]
		}
		if stages[path] != nil {
			return path
		}
	}
}

// stageTree orders the stages and follows the consumer's waiting down the
// tree: a stage blocks while it runs and its parent blocks, on whichever thread.
func stageTree(stages map[string]*stageActivity) []Stage {
	children := map[string][]string{}
	for path, stage := range stages {
		if path != "" {
			stage.active = stage.active.merged()
			parent := parentPath(path, stages)
			children[parent] = append(children[parent], path)
		}
	}
	tree := []Stage{}
	var working []int64 // for each row, how long it ran without its inputs
	var visit func(path string, depth int, blocked intervals)
	visit = func(path string, depth int, blocked intervals) {
		stage, row := stages[path], len(tree)
		tree = append(tree, Stage{
			Path: path, Name: stageName(path), Depth: depth,
			Calls: stage.count, TotalMs: millis(stage.total), SelfMs: millis(max(0, stage.self)),
		})
		working = append(working, 0)
		alone := stage.active
		for _, child := range children[path] {
			visit(child, depth+1, stages[child].active.intersect(blocked))
			blocked, alone = blocked.without(stages[child].active), alone.without(stages[child].active)
		}
		if tree[row].relays() { // it waits for the pipeline that it relays, which is a root of its own
			for _, root := range children[""] {
				if !strings.HasPrefix(path+"::", root+"::") {
					blocked, alone = blocked.without(stages[root].active), alone.without(stages[root].active)
				}
			}
		}
		if tree[row].Name != "Prefetch" {
			working[row] = alone.length()
		} else if shareWaiting(millis(blocked.length()), tree[row+1:], working[row+1:]) {
			return
		}
		tree[row].BlockingMs = millis(blocked.length())
	}
	for _, paths := range children {
		slices.Sort(paths)
	}
	for _, root := range children[""] {
		visit(root, 0, stages[root].active)
	}
	markBottleneck(tree)
	return tree
}

// shareWaiting divides a wait at a Prefetch among the stages behind it, by how long each works. Prefetch does no work:
// it seems to wait alone when their calls began before the capture or outlast it, and so are not recorded.
func shareWaiting(ms float64, behind []Stage, working []int64) (shared bool) {
	var total int64
	for _, ns := range working {
		total += ns
	}
	for i := 0; i < len(behind) && total > 0; i++ {
		behind[i].BlockingMs += ms * float64(working[i]) / float64(total)
	}
	return total > 0
}

func stageName(path string) string {
	parts := strings.Split(path, "::")
	return parts[len(parts)-1]
}

func markBottleneck(stages []Stage) {
	var worst *Stage
	for i := range stages {
		if stages[i].BlockingMs > 0 && (worst == nil || stages[i].BlockingMs > worst.BlockingMs) {
			worst = &stages[i]
		}
	}
	if worst != nil {
		worst.Bottleneck = true
	}
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func isReader(stage string) bool {
	return slices.Contains([]string{"TFRecord", "TextLine", "FixedLengthRecord", "SSTable", "RecordIO", "ArrayRecord", "CSV"}, stage)
}

func hostSplit(stages []Stage, enqueuedMs float64) []Share {
	shares := map[string]*Share{}
	add := func(name string, ms float64) {
		if ms > 0 {
			entry(shares, name, Share{Name: name}).Ms += ms
		}
	}
	for _, stage := range stages {
		switch {
		case stage.Name == "Prefetch", stage.relays(): // their own time is waiting for the stages behind them
		case !isReader(stage.Name):
			add(preprocessing, stage.SelfMs)
		case containsAny(stage.Path, "MemoryReader", "MemoryWriter", "Interleave", "Prefetch", "ParallelMap"):
			add(advancedRead, stage.SelfMs)
		default:
			add(demandedRead, stage.SelfMs)
		}
	}
	add(enqueueing, enqueuedMs)
	return rankShares(shares)
}
