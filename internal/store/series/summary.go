package series

import "math"

// Summary is a track in a few numbers. As on a chart, parallel writers count as their mean at each step.
type Summary struct {
	Count int
	// Last is the point at the last step.
	Last Point
	// Min and Max are the earliest finite extremes. Their values are NaN if there is none.
	Min, Max Point
}

// Summarize reads a track that is not empty. Of one writer's, it decodes little more than the chunks' summaries.
func (t Track) Summarize() (Summary, error) {
	s := Summarize(nil)
	s.Count = t.Len()
	err := t.SkimMeans(func(chunk *Chunk) bool {
		s.add([]Point{chunk.Low, chunk.High, chunk.Last})
		return true
	}, func(points []Point) error {
		s.add(points)
		return nil
	})
	return s, err
}

// Summarize takes each point as it is.
func Summarize(points []Point) Summary {
	s := Summary{Count: len(points), Min: Point{Value: math.NaN()}, Max: Point{Value: math.NaN()}}
	s.add(points)
	return s
}

func (s *Summary) add(points []Point) {
	for _, p := range points {
		finite := Finite(p.Value)
		if finite && !(p.Value >= s.Min.Value) {
			s.Min = p
		}
		if finite && !(p.Value <= s.Max.Value) {
			s.Max = p
		}
		s.Last = p
	}
}

// SkimMeans is Skim, but gives parallel writers as their mean at each step, of which no chunk has a summary.
func (t Track) SkimMeans(summarise func(*Chunk) bool, visit func([]Point) error) error {
	if !t.Parallel {
		return t.Skim(summarise, visit)
	}
	var open Point
	var means []Point
	count := 0.0
	err := t.Scan(func(points []Point) error {
		means = means[:0]
		for _, p := range points {
			if count > 0 && p.Step == open.Step {
				open.Value, count = open.Value+p.Value, count+1
				continue
			}
			if count > 0 {
				means = append(means, Point{Step: open.Step, Wall: open.Wall, Value: open.Value / count})
			}
			open, count = p, 1
		}
		return visit(means)
	})
	if err != nil || count == 0 {
		return err
	}
	return visit([]Point{{Step: open.Step, Wall: open.Wall, Value: open.Value / count}})
}

// At returns the last point at exactly a step, if there is one.
func (t Track) At(step int64) (point Point, found bool, err error) {
	err = t.SkimMeans(func(chunk *Chunk) bool { return step < chunk.First.Step || step > chunk.Last.Step }, func(points []Point) error {
		for _, p := range points {
			if p.Step == step {
				point, found = p, true
			}
		}
		return nil
	})
	return point, found, err
}

// Tail returns the mean of the last tenth of a track that is not empty, at its last step. Values that are not finite are left
// out, and the mean is NaN if that leaves none.
func (t Track) Tail() (last Point, err error) {
	skipped, sum, count := t.Len()-(t.Len()+9)/10, 0.0, 0.0
	err = t.Skim(func(chunk *Chunk) bool {
		if chunk.Len() > skipped {
			return false
		}
		skipped -= chunk.Len()
		return true
	}, func(points []Point) error {
		for _, last = range points {
			if skipped > 0 {
				skipped--
			} else if Finite(last.Value) {
				sum, count = sum+last.Value, count+1
			}
		}
		return nil
	})
	last.Value = sum / count
	return last, err
}
