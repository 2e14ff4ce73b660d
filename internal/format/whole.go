package format

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"

	"tbgo/internal/source"
	"tbgo/internal/util/memlimit"
)

// ReadAll reads a file of at most limit bytes, as far as it still goes.
func (in Input) ReadAll(limit int64) ([]byte, error) {
	if size := in.Info().Size; size > limit {
		return nil, &source.TooLargeError{Path: path.Base(in.Path), Size: size, Limit: limit}
	}
	return in.ReadRange(0, in.Info().Size)
}

// ReadReserved is ReadAll for a request, which first reserves so many times the file's size.
func (in Input) ReadReserved(ctx context.Context, limit, times int64) ([]byte, error) {
	if size := in.Info().Size; size <= limit {
		if err := memlimit.Reserve(ctx, times*size, path.Base(in.Path)); err != nil {
			return nil, err
		}
	}
	return in.ReadAll(limit)
}

// ReadRange returns the bytes between two offsets, or fewer at the file's end.
func (in Input) ReadRange(from, to int64) ([]byte, error) {
	data := make([]byte, max(min(to, in.Info().Size)-from, 0))
	if len(data) == 0 {
		return nil, nil
	}
	n, err := in.ReadAt(data, from)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// AtOnce is the Reader of a file that is read in one go.
func AtOnce(file Input, read func(*Position) error) Reader { return &atOnce{file: file, read: read} }

type atOnce struct {
	file     Input
	read     func(*Position) error
	position Position
}

func (r *atOnce) Read(int64) (bool, error) {
	err := r.read(&r.position)
	if tooLarge, ok := errors.AsType[*source.TooLargeError](err); ok {
		r.position.AddProblem(Problem{Path: r.file.Path, Cause: "It is not read: " + tooLarge.Error() + ".", Remedy: "Log less often, or skip it with --exclude."})
		err = nil
	}
	if err == nil && !r.position.Torn {
		r.position.End = r.file.Info().Size
	}
	return err == nil, err
}

func (r *atOnce) Position() Position { return r.position }
func (r *atOnce) Close()             {}

// Rewritten is part of a Log whose files are read again in full whenever they change.
type Rewritten struct{}

// Continues implements Log.
func (Rewritten) Continues(file Input, from Position) (bool, error) {
	return file.Info().Size == from.End, nil
}

// OnlyNumbers is part of a Log that leaves no values in its files.
type OnlyNumbers struct{}

// ReadValue implements Log.
func (OnlyNumbers) ReadValue(context.Context, Input, Address) (Value, error) {
	return Value{}, errors.ErrUnsupported
}

// AddProblem lists a problem, up to MaxProblemsOfFile. Earlier copies of the position stay as they are.
func (p *Position) AddProblem(problem Problem) {
	if count := len(p.Problems); count < MaxProblemsOfFile {
		p.Problems = append(p.Problems[:count:count], problem)
	}
}

// WithState returns the position with a reader's state, which must be plain data with finite numbers.
func (p Position) WithState(state any) Position {
	p.State, _ = json.Marshal(state)
	return p
}

// LoadState reverses WithState, and reports whether there was a state.
func (p Position) LoadState(state any) bool { return json.Unmarshal(p.State, state) == nil }
