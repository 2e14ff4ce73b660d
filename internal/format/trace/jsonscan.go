package trace

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
)

const (
	maxNesting = 64
)

// scanner walks JSON in a buffer without allocating. It accepts what trace
// writers really emit: bare words such as N/A, and stray or missing commas.
// After a failure, short tells whether more input might have helped.
type scanner struct {
	data      []byte
	at        int
	failed    bool
	short     bool
	bareWords int
}

// peek skips white space and returns the next byte, or 0 with short set.
func (s *scanner) peek() byte {
	data := s.data
	for i := s.at; i < len(data); i++ {
		if c := data[i]; c > ' ' || c == 0 {
			s.at = i
			return c
		}
	}
	s.at, s.failed, s.short = len(data), true, true
	return 0
}

// quoted returns the undecoded content of the string that starts here.
func (s *scanner) quoted() []byte {
	start := s.at + 1
	for from := start; ; {
		n := bytes.IndexByte(s.data[from:], '"')
		if n < 0 {
			s.failed, s.short = true, true
			return nil
		}
		end := from + n
		slashes := 0
		for end-slashes > start && s.data[end-slashes-1] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			s.at = end + 1
			return s.data[start:end]
		}
		from = end + 1
	}
}

// nextKey moves to the value of an object's next member. It returns false after the closing brace.
func (s *scanner) nextKey() ([]byte, bool) {
	for !s.failed {
		switch s.peek() {
		case ',':
			s.at++
		case '}':
			s.at++
			return nil, false
		case '"':
			key := s.quoted()
			if !s.failed && s.peek() == ':' {
				s.at++
				return key, true
			}
			s.failed = true
		default:
			s.failed = true
		}
	}
	return nil, false
}

// value returns a string's undecoded content, or any other value's source text.
func (s *scanner) value(depth int) []byte {
	first := s.peek()
	start := s.at
	switch {
	case s.failed || depth > maxNesting:
		s.failed = true
	case first == '"':
		return s.quoted()
	case first == '{':
		s.at++
		for _, more := s.nextKey(); more; _, more = s.nextKey() {
			s.value(depth + 1)
		}
	case first == '[':
		s.at++
		for c := s.peek(); !s.failed && c != ']'; c = s.peek() {
			if c == ',' {
				s.at++
			} else {
				s.value(depth + 1)
			}
		}
		s.at++
	default:
		return s.word()
	}
	if s.failed {
		s.at = start
		return nil
	}
	return s.data[start:s.at]
}

func (s *scanner) word() []byte {
	data, start := s.data, s.at
	for i := start; i < len(data); i++ {
		if c := data[i]; c <= ' ' || c == ',' || c == '"' || c == ':' || c|0x20 == '{' || c|0x20 == '}' { // braces and brackets
			word := data[start:i]
			s.at = i
			if len(word) == 0 {
				s.failed = true
			} else if word[0] > '9' && string(word) != "true" && string(word) != "false" && string(word) != "null" {
				s.bareWords++
			}
			return word
		}
	}
	s.failed, s.short = true, true
	return nil
}

// eachMember visits the members of a complete object.
func eachMember(object []byte, visit func(key, value []byte)) {
	s := scanner{data: object}
	if s.peek() != '{' {
		return
	}
	s.at++
	for key, more := s.nextKey(); more; key, more = s.nextKey() {
		value := s.value(0)
		if !s.failed {
			visit(key, value)
		}
	}
}

// unescape decodes a string's content, or leaves it alone if its escapes are
// invalid, as in an unescaped Windows path.
func unescape(raw []byte) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw
	}
	var decoded string
	if json.Unmarshal(append(append([]byte{'"'}, raw...), '"'), &decoded) != nil {
		return raw
	}
	return []byte(decoded)
}

// nanoseconds reads a decimal number of microseconds. It avoids float64, which
// cannot hold the fraction of a Unix timestamp.
func nanoseconds(raw []byte) (int64, bool) {
	var value int64
	scale, fraction := int64(1000), false
	for i, c := range raw {
		switch {
		case c == '.' && !fraction:
			fraction = true
		case c < '0' || c > '9' || i > 15 && !fraction:
			micros, err := strconv.ParseFloat(string(raw), 64)
			return int64(math.Round(micros * 1000)), err == nil && math.Abs(micros*1000) < maxTime
		case !fraction:
			value = value*10 + int64(c-'0')
		case scale > 1:
			if value > maxTime/scale {
				return 0, false
			}
			value, scale = value*10+int64(c-'0'), scale/10
		}
	}
	return value * scale, len(raw) > 0 && value <= maxTime/scale
}
