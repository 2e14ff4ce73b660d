package profile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"tbgo/internal/format/trace"
)

var (
	stampPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*)\.(\d{13}|\d{19})$`) })
	rankPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(.*?)((?:rank|worker|host|node|gpu)[-_]?\d+)`) })
	// PyTorch's handler names a trace HOST_PID by default, and a host's number is no rank.
	pidPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_\d+$`) })
)

const (
	// clockSkew is how far the clocks of one job's hosts may differ.
	clockSkew = int64(2 * time.Second)
	// assumedLength stands in for a recording's length where only one of its ends is known.
	assumedLength = int64(time.Minute)
)

// recording is a Chrome trace that may be one rank of a capture.
type recording struct {
	trace.Header
	file File
	host string
	// family is shared by the files that can be ranks of one job.
	family string
	// during is in Unix nanoseconds, and zero if unknown.
	during interval
}

func recordingOf(file File) recording {
	name := stem(file.name())
	r := recording{Header: file.header, file: file, host: name, family: "file " + file.name()}
	var stamp int64 // PyTorch's handler names a file by when the recording ended
	if match := stampPattern().FindStringSubmatch(name); match != nil {
		ms, _ := strconv.ParseInt(match[2][:13], 10, 64)
		r.host, stamp = match[1], ms*1e6
	}
	switch {
	case r.Start > 0 && stamp > 0:
		r.during = interval{r.Start, max(r.Start, stamp)}
	case r.Start > 0: // a copy of the file is younger than the recording
		r.during = interval{r.Start, max(r.Start, min(r.file.ModTime.UnixNano(), r.Start+assumedLength))}
	case stamp > 0:
		r.during = interval{stamp - assumedLength, stamp}
	}
	numbered := rankPattern().FindStringSubmatch(r.host)
	if numbered != nil && stamp == 0 {
		r.host = numbered[2]
	}
	switch {
	case r.WorldSize == 1:
	case r.WorldSize > 1 && r.during != interval{}:
		r.family = "world " + strconv.Itoa(r.WorldSize)
	case stamp > 0 && !r.PyTorch:
		r.family = "stamped"
	case numbered != nil && stamp > 0 && pidPattern().MatchString(r.host[len(numbered[0]):]):
	case numbered != nil: // PyTorch does not know of Horovod's ranks
		r.family = "named " + numbered[1]
	}
	return r
}

// excludes reports whether two recordings cannot be ranks of one capture.
func (r recording) excludes(other recording) bool {
	// Where no rank is stated, overlap is the only evidence, so it must be real.
	sameRank, slack := r.host == other.host, int64(0)
	if r.WorldSize > 1 {
		sameRank, slack = r.Rank == other.Rank, clockSkew
	}
	timed := r.during != interval{} && other.during != interval{}
	apart := max(r.during.start, other.during.start) > min(r.during.end, other.during.end)+slack
	return r.family != other.family || sameRank || timed && apart
}

// groupRanks puts the Chrome traces that different ranks of one job recorded at the same time into one capture.
func groupRanks(folder folder, names []string) [][]HostFiles {
	recordings := make([]recording, len(names))
	for i, name := range names {
		recordings[i] = recordingOf(folder.files[name])
	}
	slices.SortStableFunc(recordings, func(a, b recording) int { return cmp.Compare(a.during.start, b.during.start) })
	var members [][]recording
	var groups [][]HostFiles
	for _, r := range recordings {
		at := len(members) - 1 // the latest that fits began nearest in time
		for at >= 0 && slices.ContainsFunc(members[at], r.excludes) {
			at--
		}
		if at < 0 {
			at, members, groups = len(members), append(members, nil), append(groups, nil)
		}
		if slices.ContainsFunc(members[at], func(other recording) bool { return other.host == r.host }) {
			r.host += " rank " + strconv.Itoa(r.Rank)
		}
		members[at], groups[at] = append(members[at], r), append(groups[at], HostFiles{Name: r.host, Traces: []File{r.file}})
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b HostFiles) int { return cmp.Compare(a.Name, b.Name) })
	}
	return groups
}
