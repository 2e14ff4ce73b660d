package trace

import (
	"bytes"
	"regexp"
	"sync"
)

// Header is what the start of a Chrome trace says of the process that wrote it.
type Header struct {
	PyTorch bool
	// WorldSize is how many ranks the job had. It is 0 if the file names none, and Rank then means nothing.
	Rank, WorldSize int
	// Start is the first event's time in Unix nanoseconds, or 0 if the file's clock is another.
	Start int64
}

var headerNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(rank|world_size|baseTimeNanoseconds|ts)"\s*:\s*([0-9.]+)`)
})

// headerOf searches the text, since head ends anywhere and is no whole JSON.
func headerOf(head []byte) Header {
	first := map[string][]byte{}
	for rest := head; first["ts"] == nil; {
		at := headerNumber().FindSubmatchIndex(rest)
		if at == nil {
			break
		}
		if key := string(rest[at[2]:at[3]]); first[key] == nil {
			first[key] = rest[at[4]:at[5]]
		}
		rest = rest[at[1]:]
	}
	header := Header{PyTorch: bytes.Contains(head, []byte(`"schemaVersion"`))}
	if first["rank"] != nil && bytes.Contains(head, []byte(`"distributedInfo"`)) {
		header.Rank, header.WorldSize = int(integer(first["rank"])), int(integer(first["world_size"]))
	}
	start, valid := nanoseconds(first["ts"])
	if start += integer(first["baseTimeNanoseconds"]); valid && start > year2001 && start < maxTime {
		header.Start = start
	}
	return header
}
