package trace

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

// chromeEvent is one element of traceEvents, its values still undecoded.
type chromeEvent struct {
	event
	phase, pid, tid, timestamp, duration, id []byte
}

// chromeSink turns Chrome's events into spans.
type chromeSink struct {
	*builder
	threads   map[string]*chromeThread
	processes map[string]*chromeProcess
	models    map[string]string      // by device number
	open      map[string][]openEvent // begun and not yet ended
	threadKey []byte
	latest    int64
	flows     int
	others    int
}

type chromeThread struct {
	pid, tid string
	track    *Track
}

type chromeProcess struct {
	name  string
	order int64
	isGPU bool
}

type openEvent struct {
	track          *Track
	start          int64
	name, category []byte
	args           []byte
}

func newChromeSink(b *builder) *chromeSink {
	return &chromeSink{
		builder: b, threads: map[string]*chromeThread{}, processes: map[string]*chromeProcess{},
		models: map[string]string{}, open: map[string][]openEvent{},
	}
}

func (s *chromeSink) take(e *chromeEvent) {
	if len(e.phase) == 0 {
		// TensorFlow ends its list with {}.
		if len(e.name) > 0 {
			s.repair("events without a phase were left out")
		}
		return
	}
	phase := e.phase[0]
	switch phase {
	case 'M':
		s.takeMetadata(e)
		return
	case 's', 't', 'f':
		// Launch arrows are drawn from correlation ids, which say the same.
		if category := string(e.category); category != "ac2g" && category != "async" && category != "async_gpu" {
			s.flows++
		}
		return
	case 'X', 'B', 'E', 'b', 'e', 'S', 'F', 'i', 'I', 'n', 'R', 'C':
	default:
		s.others++
		return
	}
	var ok bool
	if e.start, ok = nanoseconds(e.timestamp); !ok {
		s.repair("events with an impossible time were left out")
		return
	}
	e.end = e.start
	if phase == 'X' && len(e.duration) > 0 {
		duration, ok := nanoseconds(e.duration)
		e.end += duration
		if !ok {
			e.end = e.start - 1 // add reports it
		}
	}
	if phase != 'i' {
		s.latest = max(s.latest, e.end)
	}
	e.name, e.facts[factLongName] = unescape(e.name), unescape(e.facts[factLongName])

	switch phase {
	case 'B', 'E':
		s.beginOrEnd(e, phase == 'B', string(e.pid)+"\x00"+string(e.tid))
	case 'b', 'e', 'S', 'F':
		e.tid = append([]byte("async "), e.category...)
		key := string(e.pid) + "\x00" + string(e.tid) + "\x00" + string(e.id)
		if phase == 'S' || phase == 'F' { // The older kind does not nest, and pairs by name too.
			key += "\x00" + string(e.name)
		}
		if phase == 'b' || phase == 'S' {
			s.thread(e).track.concurrent = true
		}
		s.beginOrEnd(e, phase == 'b' || phase == 'S', key)
	default:
		if phase == 'C' {
			e.tid = []byte("counters")
		}
		thread := s.thread(e)
		switch string(e.category) {
		case "kernel", "Kernel", "gpu_memcpy", "gpu_memset", "Memcpy", "Memset", "gpu_user_annotation":
			if thread.track.Device == "" {
				thread.track.Device = "GPU " + thread.pid
				s.process(thread.pid).isGPU = true
			}
		}
		s.add(thread.track, &e.event)
	}
}

func (s *chromeSink) beginOrEnd(e *chromeEvent, begins bool, key string) {
	stack := s.open[key]
	switch {
	case begins:
		s.open[key] = append(stack, openEvent{
			track: s.thread(e).track, start: e.start, name: bytes.Clone(e.name), category: bytes.Clone(e.category), args: bytes.Clone(e.args),
		})
		s.spend(labelBytes + len(e.name) + len(e.args))
	case len(stack) == 0:
		s.repair("ends of events that never began were left out")
	default:
		begun := stack[len(stack)-1]
		s.open[key] = stack[:len(stack)-1]
		if len(stack) == 1 {
			delete(s.open, key)
		}
		s.spend(-(labelBytes + len(begun.name) + len(begun.args)))
		s.end(begun, e.start, e.args)
	}
}

func (s *chromeSink) end(begun openEvent, at int64, moreArgs []byte) {
	if len(begun.args) == 0 {
		begun.args = moreArgs
	} else if len(moreArgs) > 0 {
		begun.args = slices.Concat(begun.args[:len(begun.args)-1], []byte(","), moreArgs[1:])
	}
	e := event{start: begun.start, end: at, name: begun.name, category: begun.category, args: begun.args}
	eachMember(e.args, e.setFact)
	s.add(begun.track, &e)
}

func (s *chromeSink) thread(e *chromeEvent) *chromeThread {
	s.threadKey = append(append(append(s.threadKey[:0], e.pid...), 0), e.tid...)
	thread := s.threads[string(s.threadKey)]
	if thread == nil {
		thread = &chromeThread{pid: text(e.pid), tid: text(e.tid), track: s.newTrack(decodeChromeArgs)}
		thread.track.order[1] = integer(e.tid)
		s.threads[string(s.threadKey)] = thread
		s.spend(2 * len(s.threadKey))
	}
	return thread
}

func (s *chromeSink) process(pid string) *chromeProcess {
	if s.processes[pid] == nil {
		s.processes[pid] = &chromeProcess{}
		s.spend(labelBytes + len(pid))
	}
	return s.processes[pid]
}

func (s *chromeSink) takeMetadata(e *chromeEvent) {
	eachMember(e.args, func(key, raw []byte) {
		s.spend(len(raw))
		value := text(unescape(raw))
		switch string(e.name) + "." + string(key) {
		case "process_name.name":
			s.process(text(e.pid)).name = value
		case "process_sort_index.sort_index":
			s.process(text(e.pid)).order = integer(raw)
		case "thread_name.name":
			s.thread(e).track.Name = value
		case "thread_sort_index.sort_index":
			s.thread(e).track.order[1] = integer(raw)
		}
	})
}

// close ends what is still open and names the tracks, whose metadata may come last.
func (s *chromeSink) close() {
	for _, key := range slices.Sorted(maps.Keys(s.open)) {
		for _, begun := range s.open[key] {
			s.repair("events that never ended were closed at the end of the trace")
			s.end(begun, s.latest, nil)
		}
	}
	for _, thread := range s.threads {
		track, process := thread.track, s.process(thread.pid)
		track.order[0] = process.order
		track.Name = cmp.Or(track.Name, numbered("Thread", thread.tid))
		switch {
		// Python frames without a thread are filed under process 0, which is also GPU 0.
		case process.isGPU && (track.Device != "" || thread.tid != "0"):
			track.Device, track.Process, track.Model = "GPU "+thread.pid, "GPU "+thread.pid, s.models[thread.pid]
		case process.name == "":
			// These are mostly the profiler's own bookkeeping.
			track.Process, track.order[0] = numbered("Process", thread.pid), math.MaxInt64
		case strings.Contains(process.name, "/host:") || strings.Contains(process.name, "/device:"):
			track.Process = process.name
		default:
			track.Process = process.name + " " + thread.pid
		}
	}
	if s.flows > 0 {
		s.note("%d flow events other than kernel launches are not drawn.", s.flows)
	}
	if s.others > 0 {
		s.note("%d object, sample and memory-dump events are not drawn.", s.others)
	}
}

func numbered(noun, id string) string {
	if strings.Trim(id, "-0123456789") == "" {
		return strings.TrimSpace(noun + " " + id)
	}
	return id
}

func decodeChromeArgs(data []byte) (args []Arg) {
	eachMember(data, func(key, value []byte) { args = append(args, Arg{text(unescape(key)), text(unescape(value))}) })
	return args
}
