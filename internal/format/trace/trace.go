// Package trace reads profiler files into one model: tracks of nested spans.
// It knows XSpace, the 2019 Trace protobuf and Chrome's JSON, gzipped or not.
// A damaged file yields what can be read, with every repair counted.
package trace

// Trace is one host's recording. Times are nanoseconds from its first event.
// It does not change once read, and is safe for concurrent use.
type Trace struct {
	Format   string
	Tracks   []*Track
	Labels   []Label
	Memory   []MemoryEvent // by time
	Events   int           // every event read, including those without a position
	Duration int64
	Epoch    int64    // the clock at time zero, for aligning hosts; 0 if unknown
	Rank     int      // -1 if the file names none
	Repairs  []Repair // what was wrong with the file
	Partial  bool     // the rest of the file is lost, or did not fit in memory
	Notes    []string // what its writer complained of, and what is not drawn
	Bytes    int64    // the memory it occupies, roughly

	args  argStore
	links []link // by id
}

// Repair counts one kind of damage that the reader worked around.
type Repair struct {
	What  string `json:"what"`
	Count int    `json:"count"`
}

// Track is one thread or device stream.
type Track struct {
	Process string
	Name    string
	Device  string    // "GPU 0"; empty on the host
	Model   string    // the device's product name, if known
	Derived bool      // repeats time that other tracks hold, so stays out of sums
	Spans   []Span    // by start; a parent comes before its children
	Rows    [][]int32 // indexes of Spans by drawing depth

	concurrent bool // its spans overlap without calling each other
	decodeArgs func([]byte) []Arg
	full       [][]Span // filled chunks while reading, to avoid regrowing one huge slice
	order      [2]int64 // sort indexes of the process and the thread
}

// Span is one event. An instant has Start == End.
type Span struct {
	Start, End int64
	Label      uint32 // index into Trace.Labels
	Parent     int32  // index of the enclosing span on the same track, or -1
	link       uint32 // shared by a launch and the device work it caused; 0 for none
	args       uint32 // 0 for none
}

// Duration is the span's length in nanoseconds.
func (s *Span) Duration() int64 { return s.End - s.Start }

// Label is what many spans have in common.
type Label struct {
	Name     string
	Category string
	Kind     Kind
	Op       string // the framework operation that the span is or belongs to
	OpType   string
	Shapes   string
	Launch   string // a kernel's grid, block, registers and so on, as "key:value key:value"
}

// Kind is a span's role, the same for every writer.
type Kind uint8

// The kinds of span.
const (
	Activity      Kind = iota // host work with no better description
	Wrapper                   // encloses work without being any, such as a Python frame
	StepMarker                // one step, as marked by the program
	FunctionRun               // one call of a compiled function or session
	Operation                 // a framework operation
	InputWait                 // the program asking for its next batch
	InputStage                // one stage of an input pipeline
	InputFunction             // a function that tf.data runs
	Launch                    // a call into the device's runtime, or a wait for it
	Compile                   // tracing or compiling a function
	Kernel                    // computation on a device
	Transfer                  // a copy to a device, which may be of input
	Copy                      // any other copy or fill on a device
	Collective                // communication between ranks or devices
	Program                   // one run of a compiled program on a device
)

// MemoryEvent is one allocation or release.
type MemoryEvent struct {
	Time     int64
	Bytes    int64 // negative for a release
	InUse    int64 // after the event; -1 if the writer keeps no total
	Stack    int64 // the part of InUse that is set aside for compiled programs
	Reserved int64 // what the allocator holds, in use or not
	Address  uint64
	Label    uint32 // Name is the allocator; Op and Shapes say who asked
	Track    *Track
}

// Ref names one span of a trace.
type Ref struct {
	Track, Span int32
}

// Span returns the span that ref names.
func (t *Trace) Span(ref Ref) *Span { return &t.Tracks[ref.Track].Spans[ref.Span] }

// Label returns a span's label.
func (t *Trace) Label(span *Span) *Label { return &t.Labels[span.Label] }
