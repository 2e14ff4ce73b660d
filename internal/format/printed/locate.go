package printed

import (
	"context"
	"math"

	"tbgo/internal/format"
)

// Point is one that a printed log gave.
type Point struct {
	// Place is that of its run in the file.
	Place, Tag string
	Step       int64
	// Value chooses among several points of the step. It need not be exact.
	Value float64
}

// Locate reads a file again, and returns the offset of the line that gave a point, or -1. So the index needs no offsets.
func (f Format) Locate(ctx context.Context, file format.Input, wanted Point) (offset int64, err error) {
	const budget = 4 << 20
	r := f.newReader(file, format.Position{}, nowhere{})
	defer r.Close()
	offset, nearest := -1, math.Inf(1)
	r.visit = func(training int, tag string, p point) {
		if p.Step != wanted.Step || tag != wanted.Tag || placeOf(file.Path, training) != wanted.Place {
			return
		}
		if distance := math.Abs(math.Float64frombits(p.Bits) - wanted.Value); !(distance > nearest) {
			offset, nearest = p.Offset, distance
		}
	}
	for done := false; !done && err == nil; {
		if done, err = r.Read(budget); err == nil {
			err = ctx.Err()
		}
	}
	return offset, err
}

// nowhere drops what this package's reader hands on.
type nowhere struct{ format.RunSink }

func (n nowhere) Run(string) format.RunSink { return n }

func (nowhere) Column(format.ColumnKey, format.Meta, int64) (format.Column, bool, error) {
	return nil, false, nil
}
func (nowhere) Period() (start, latest float64)     { return 0, 0 }
func (nowhere) SetPeriod(float64, float64)          {}
func (nowhere) SetClockless()                       {}
func (nowhere) AddMark(format.Mark)                 {}
func (nowhere) UpdateAbout(func(*format.About))     {}
func (nowhere) UpdateProcess(func(*format.Process)) {}
