package watch

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"tbgo/internal/source"
)

// Limits on one board's walk.
const (
	MaxDepth   = 32
	MaxFolders = 500_000
)

// largeTree is the number of folders from which a linked tree without runs is searched through its first link only.
const largeTree = 32

// layout is a board's part of the graph, as of the last walk.
type layout struct {
	places  []place // the folders with event or side files, by name
	nodes   []*node
	files   []*eventFile
	links   []*link
	refused []Problem
	visited []*folder
}

type place struct {
	name   string
	path   string // as the user would type it, links and all
	root   Root
	folder *folder
}

// walker follows the graph from a board's roots, in memory, and creates the
// folders that listings and links have named since the last walk.
type walker struct {
	*Library
	*layout
	awake     bool
	root      Root
	ancestors []*folder
	reached   *[]*node
	listed    map[*node]bool
	barren    map[string]bool // large trees without runs, such as a data set that every run links to
	cuts      int             // folders left out for the way by which they were reached
}

// walk lays out every board, sets each node's pace, and drops what no board reaches.
func (l *Library) walk() {
	l.reshaped = false
	l.generation++
	var reached []*node
	for _, board := range l.boards {
		board.layout = layout{}
		w := walker{Library: l, layout: &board.layout, awake: board.awake, reached: &reached, listed: map[*node]bool{}, barren: map[string]bool{}}
		for _, w.root = range board.roots {
			if l.roots[w.root.Path] == nil {
				l.roots[w.root.Path] = newLink(w.root.Path)
				l.roots[w.root.Path].isRoot = true
			}
			w.follow(l.roots[w.root.Path], ".", paceRoot)
		}
		slices.SortStableFunc(board.places, func(a, b place) int { return strings.Compare(a.name, b.name) })
		board.places = slices.CompactFunc(board.places, func(a, b place) bool { return a.name == b.name })
	}
	l.sweep()
	l.activate(reached)
}

// reach notes a node, and reports whether it is new to this board.
func (w *walker) reach(n *node, p pace) bool {
	if n.generation != w.generation {
		n.generation, n.pace, n.active = w.generation, paceFar, false
		*w.reached = append(*w.reached, n)
	}
	n.pace, n.active = min(n.pace, p), n.active || w.awake
	if w.listed[n] {
		return false
	}
	w.listed[n] = true
	w.nodes = append(w.nodes, n)
	return true
}

func (w *walker) follow(k *link, relative string, p pace) (hasRuns bool) {
	if k.target != "" && (k.isRoot || !w.barren[k.target]) {
		visited, cuts := len(w.visited), w.cuts
		hasRuns = w.visit(k.target, k.targetDevice, relative)
		if !hasRuns && len(w.visited)-visited >= largeTree && w.cuts == cuts {
			w.barren[k.target] = true
		}
	}
	if hasRuns {
		p = min(p, paceRuns)
	} else if k.isFile && relative != "." {
		p = paceFar
	}
	if w.reach(&k.node, p) {
		w.links = append(w.links, k)
	}
	return hasRuns
}

func (w *walker) visit(resolved string, device uint64, relative string) (hasRuns bool) {
	f := w.folders[resolved]
	if f != nil && slices.Contains(w.ancestors, f) || !w.withinLimits(resolved) {
		return false
	}
	if f == nil {
		f = newFolder(resolved, device)
		// A folder that appears while we watch is likely to be filled next.
		if len(w.ancestors) > 0 && w.ancestors[len(w.ancestors)-1].hot && w.counts[paceHot] < 4*maxPresumedHot {
			f.active = w.awake
			w.heat(&f.node, time.Now().Add(30*time.Second-hotFor))
		}
		w.folders[resolved] = f
	}
	w.visited = append(w.visited, f)
	if len(f.files)+len(f.sideNames) > 0 {
		w.places = append(w.places, place{w.root.nameOf(escapeInvalid(relative)), source.Join(w.root.Path, relative), w.root, f})
	}
	for _, file := range f.files {
		if w.reach(&file.node, paceRuns) {
			w.files = append(w.files, file)
		}
	}

	w.ancestors = append(w.ancestors, f)
	hasRuns = w.visitChildren(f, relative) || len(f.files) > 0
	w.ancestors = w.ancestors[:len(w.ancestors)-1]
	switch {
	case relative == ".":
		w.reach(&f.node, paceRoot)
	case hasRuns:
		w.reach(&f.node, paceRuns)
	default:
		w.reach(&f.node, paceFar)
	}
	// Folders inside a run are its checkpoints; those beside runs may become runs.
	if len(f.files) == 0 && (hasRuns || len(w.ancestors) <= 1) {
		w.promoteChildren(f)
	}
	return hasRuns
}

func (w *walker) visitChildren(f *folder, relative string) (hasRuns bool) {
	for _, name := range f.folderNames {
		if below := path.Join(relative, name); !w.skips(name, below) {
			hasRuns = w.visit(source.Join(f.path, name), f.device, below) || hasRuns
		}
	}
	linkPace := paceBeside
	if relative == "." {
		linkPace = paceRoot
	}
	for _, name := range f.linkNames {
		if below := path.Join(relative, name); !w.skips(name, below) {
			hasRuns = w.follow(f.links[name], below, linkPace) || hasRuns
		}
	}
	return hasRuns
}

func (w *walker) skips(name, relative string) bool {
	excluded := w.excludes(name, relative)
	if excluded {
		w.cuts++
	}
	return excluded
}

func (w *walker) promoteChildren(f *folder) {
	for _, name := range f.folderNames {
		if child := w.folders[source.Join(f.path, name)]; child != nil && child.generation == w.generation {
			child.pace = min(child.pace, paceBeside)
		}
	}
}

func (w *walker) withinLimits(resolved string) bool {
	var cause string
	switch {
	case len(w.ancestors) > MaxDepth:
		cause = fmt.Sprintf("Not searched: it lies more than %d folders deep.", MaxDepth)
	case len(w.visited) >= MaxFolders:
		cause = fmt.Sprintf("Not searched, like all that follow: there are more than %d folders.", MaxFolders)
	default:
		return true
	}
	w.cuts++
	if !slices.ContainsFunc(w.refused, func(p Problem) bool { return p.Cause == cause }) {
		w.refused = append(w.refused, Problem{Path: resolved, Cause: cause, Remedy: "Point --logdir closer to the runs, or skip folders with --exclude."})
	}
	return false
}

func (l *Library) sweep() {
	for key, root := range l.roots {
		if root.generation != l.generation {
			l.drop(&root.node)
			delete(l.roots, key)
		}
	}
	var gone []string
	for key, f := range l.folders {
		if f.generation == l.generation {
			continue
		}
		l.drop(&f.node)
		for _, file := range f.files {
			l.drop(&file.node)
		}
		for _, k := range f.links {
			l.drop(&k.node)
		}
		delete(l.folders, key)
		gone = append(gone, key)
	}
	if l.notify != nil {
		l.unwatch = append(l.unwatch, gone...)
	}
}

func (l *Library) activate(reached []*node) {
	l.counts = [paces]int{paceHot: l.counts[paceHot]}
	for _, n := range reached {
		if n.active {
			l.counts[n.pace]++
		}
	}
	for _, n := range reached {
		switch {
		case !n.active:
			l.unschedule(n)
			l.setHot(n, false)
		case !n.wasActive && (!l.options.Once || !n.polled || n.loading):
			n.polled = false
			if n.phase == idle || n.phase == waiting {
				l.enqueue(n, false)
			}
		case n.phase == waiting: // its pace may have risen
			l.schedule(n, n.endedAt.Add(l.interval(n)+tick))
		}
		n.wasActive = n.active
	}
}
