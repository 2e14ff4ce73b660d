package logs

import "tbgo/internal/store/series"

// Mode is a way to read a series that has restarts or parallel writers.
type Mode string

// The modes.
const (
	ModeCounted  Mode = ""         // the points that count
	ModeAll      Mode = "all"      // every point, by step
	ModeAttempts Mode = "attempts" // a line for each attempt and writer
)

// Track returns the points that count under a mode, by step. There may be none.
func (s *Series) Track(mode Mode) (series.Track, error) {
	merged, err := s.Merged()
	if err != nil {
		return series.Track{}, err
	}
	track := merged.Counted
	if mode == ModeAll || mode == ModeAttempts {
		track, err = merged.Everything()
	}
	track.Unit = s.unit()
	return track, err
}

// unit is known only of printed logs. A job's output may count epochs while its progress bar, in another file, counts batches.
func (s *Series) unit() series.Unit {
	if s.newestLog >= len(s.content.logs) { // It is an alias of resource samples, which lie in logs of their own.
		return 0
	}
	switch log := s.content.logs[s.newestLog]; {
	case !log.File.IsPrinted():
		return 0
	case log.about().CountsEpochs:
		return series.Epochs
	}
	return series.Batches
}

// Summarize reports false if no point counts under the mode. The series may be nil.
func (s *Series) Summarize(mode Mode) (series.Summary, bool, error) {
	if s == nil {
		return series.Summary{}, false, nil
	}
	track, err := s.Track(mode)
	if err != nil || track.Len() == 0 {
		return series.Summary{}, false, err
	}
	summary, err := track.Summarize()
	return summary, true, err
}
