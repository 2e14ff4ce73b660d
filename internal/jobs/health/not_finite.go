package health

import (
	"fmt"
	"math"

	"tbgo/internal/logs"
	"tbgo/internal/store/series"
	"tbgo/internal/util/words"
	"tbgo/internal/writers/vocabulary"
)

func isLoss(tag string) bool { return vocabulary.MeaningOf(tag).IsLoss }

func isFinite(value float64) bool { return series.Finite(value) }

// firstNotFinite reports the earliest NaN or infinity in some tags.
func firstNotFinite(scalars []*logs.Series) (first *Finding) {
	others := -1
	for _, s := range scalars {
		found := notFiniteIn(s)
		if found == nil {
			continue
		}
		others++
		if first == nil || found.Step < first.Step && found.Wall <= first.Wall || found.Step > first.Step && found.Wall < first.Wall ||
			found.Step == first.Step && isLoss(found.Tag) && !isLoss(first.Tag) {
			first = found
		}
	}
	if others > 0 {
		first.Text += fmt.Sprintf(" (and %d more %s)", others, map[bool]string{true: "tag", false: "tags"}[others == 1])
	}
	return first
}

// notFiniteIn passes over a tag's opening values if numbers follow, since those mean "nothing measured yet".
func notFiniteIn(s *logs.Series) *Finding {
	suspect := false
	for _, span := range s.Written().Spans {
		for n := range span.Column.Chunks() {
			suspect = suspect || !span.Column.Chunk(n).Plain()
		}
	}
	if !suspect {
		return nil
	}
	merged, err := s.Merged()
	if err != nil {
		return nil
	}
	var first *series.Point
	begun, recovered := false, false
	note := func(p series.Point) {
		if recovered = isFinite(p.Value); recovered && !begun {
			first, begun = nil, true
		} else if !recovered && first == nil {
			first = new(p)
		}
	}
	err = merged.Counted.Skim(func(chunk *series.Chunk) bool { note(chunk.Last); return true }, func(points []series.Point) error {
		for _, p := range points {
			note(p)
		}
		return nil
	})
	if err != nil || first == nil || !begun && !isLoss(s.Tag) {
		return nil
	}
	text := fmt.Sprintf("%s is %s at step %s", s.Tag, map[bool]string{true: "NaN", false: "infinite"}[math.IsNaN(first.Value)], words.Count(first.Step))
	if recovered {
		text += ", and finite again later"
	}
	return &Finding{Kind: NotFinite, Tag: s.Tag, Step: first.Step, Wall: first.Wall, Text: text}
}
