package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
)

const (
	firstWindow = 256 << 10
	// maxWindow is the size of the largest single event or top-level value.
	maxWindow = 64 << 20
)

// chromeReader streams Chrome trace JSON through a window.
type chromeReader struct {
	scanner
	*builder
	source      io.Reader
	ended       bool
	failure     error
	endsInEvent bool
	sink        *chromeSink
}

func readChrome(b *builder, source io.Reader) error {
	b.trace.Format = "Chrome trace"
	r := &chromeReader{builder: b, source: source, sink: newChromeSink(b)}
	r.data = make([]byte, 0, firstWindow)
	r.refill()
	var found, complete bool
	if r.peek() == '[' {
		// The format allows a bare array to stay open, but not an event.
		complete = r.readEvents() || !r.endsInEvent
		found = b.trace.Events > 0
	} else {
		found, complete = r.readDocument()
	}
	if r.failure != nil {
		return r.failure
	}
	if !found {
		return ErrNotTrace
	}
	if !complete && !b.stopped {
		b.repair(repairCutOff)
	}
	r.sink.close()
	return nil
}

// refill drops what precedes the position and reads more. It reports whether anything came.
func (r *chromeReader) refill() bool {
	kept := r.data[r.at:]
	if r.ended || len(kept) >= maxWindow {
		return false
	}
	if len(kept) > cap(r.data)/2 && cap(r.data) < maxWindow {
		r.data = make([]byte, 0, 2*cap(r.data))
	}
	r.data, r.at = append(r.data[:0], kept...), 0
	n, err := io.ReadFull(r.source, r.data[len(kept):cap(r.data)])
	r.data = r.data[:len(kept)+n]
	if r.ended = err != nil; r.ended && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		r.failure = err
	}
	return n > 0
}

// attempt runs parse until it has had enough input. On failure the position is unchanged.
func (r *chromeReader) attempt(parse func()) bool {
	for {
		start := r.at
		r.failed, r.short, r.bareWords = false, false, 0
		parse()
		if !r.failed {
			r.repairMany("values that are not JSON, such as N/A, were read as text", r.bareWords)
			return true
		}
		r.at = start
		if !r.short || !r.refill() {
			return false
		}
	}
}

func (r *chromeReader) readDocument() (foundEvents, complete bool) {
	r.at++
	for !r.stopped {
		var key string
		var value []byte
		more, isEvents := false, false
		if !r.attempt(func() {
			var raw []byte
			if raw, more = r.nextKey(); more {
				key = string(raw)
				if isEvents = key == "traceEvents" && r.peek() == '['; !isEvents {
					value = r.value(0)
				}
			}
		}) {
			if foundEvents || !r.skipToEvents() {
				return foundEvents, false
			}
			r.repair("an unreadable header was skipped")
			more, isEvents = true, true
		}
		switch {
		case !more:
			return foundEvents, true
		case isEvents:
			foundEvents = true
			if !r.readEvents() {
				return true, false
			}
		default:
			r.readHeader(key, value)
		}
	}
	return foundEvents, false
}

// skipToEvents looks for the event array in the window, past a damaged header.
func (r *chromeReader) skipToEvents() bool {
	const key = `"traceEvents"`
	n := bytes.Index(r.data[r.at:], []byte(key))
	if n < 0 {
		return false
	}
	r.at += n + len(key)
	for r.peek() == ':' {
		r.at++
	}
	return r.peek() == '['
}

func (r *chromeReader) readHeader(key string, value []byte) {
	switch key {
	case "schemaVersion":
		r.trace.Format = "PyTorch trace"
	case "baseTimeNanoseconds":
		if base := integer(value); base > 0 && base < maxTime {
			r.trace.Epoch = base
		}
	case "distributedInfo":
		eachMember(value, func(key, value []byte) {
			if rank, err := strconv.Atoi(string(value)); string(key) == "rank" && err == nil {
				r.trace.Rank = rank
			}
		})
	case "deviceProperties":
		var devices []struct {
			ID   int
			Name string
		}
		if json.Unmarshal(value, &devices) == nil {
			for _, device := range devices {
				r.sink.models[strconv.Itoa(device.ID)] = device.Name
			}
		}
	}
}

// readEvents reads the array that starts here, and reports whether it was closed.
func (r *chromeReader) readEvents() bool {
	r.at++
	var e chromeEvent
	parse := func() { r.parseEvent(&e) }
	for !r.stopped {
		r.short = false
		switch c := r.peek(); {
		case r.short:
			if !r.refill() {
				return false
			}
		case c == ',':
			r.at++
		case c == ']':
			r.at++
			return true
		case c == '{' && r.attempt(parse):
			r.sink.take(&e)
		default:
			r.repair(repairSkipped)
			if r.endsInEvent = !r.skipToNextEvent(); r.endsInEvent {
				return false
			}
		}
	}
	return false
}

// skipToNextEvent finds the next object that opens as an event does and is no member's value.
func (r *chromeReader) skipToNextEvent() bool {
	const lookAhead = 256
	previous := byte(0)
	for r.at++; ; r.at++ {
		if len(r.data)-r.at < lookAhead && !r.refill() && r.at >= len(r.data) {
			return false
		}
		c := r.data[r.at]
		if c == '{' && previous != ':' {
			ahead := scanner{data: r.data[r.at+1 : min(len(r.data), r.at+lookAhead)]}
			switch key, _ := ahead.nextKey(); string(key) {
			case "ph", "name", "cat", "pid", "tid", "ts", "dur", "args", "id":
				return true
			}
		}
		if c > ' ' {
			previous = c
		}
	}
}

func (r *chromeReader) parseEvent(e *chromeEvent) {
	*e = chromeEvent{}
	r.at++
	for key, more := r.nextKey(); more; key, more = r.nextKey() {
		if string(key) == "args" && r.peek() == '{' {
			start := r.at
			r.at++
			for key, more := r.nextKey(); more; key, more = r.nextKey() {
				e.setFact(key, r.value(1))
			}
			e.args = r.data[start:r.at]
			continue
		}
		value := r.value(0)
		switch string(key) {
		case "ph":
			e.phase = value
		case "name":
			e.name = value
		case "cat":
			e.category = value
		case "pid":
			e.pid = value
		case "tid":
			e.tid = value
		case "ts":
			e.timestamp = value
		case "dur":
			e.duration = value
		case "id", "id2":
			e.id = value
		}
	}
}
