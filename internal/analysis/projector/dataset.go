package projector

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"tbgo/internal/analysis/projector/reduce"
	"tbgo/internal/format/sheet"
)

// MaxPoints is the most points that a page is given.
const MaxPoints = 250_000

// Dataset is a loaded embedding. It does not change.
type Dataset struct {
	Key string `json:"key"` // changes when the files do
	// Identity is shared by the datasets whose rows are known to be the same points. The user's labels are stored under it.
	Identity string         `json:"identity"`
	Points   int            `json:"points"`
	Total    int            `json:"total"` // points in the file
	Dims     int            `json:"dims"`
	Columns  []sheet.Column `json:"columns"`
	// Mismatched means that Columns, though cut or padded to length, may belong to other points.
	Mismatched bool     `json:"mismatched"`
	Sprite     *Sprite  `json:"sprite"`
	Notes      []string `json:"notes"`

	matrix reduce.Matrix
	mu     sync.Mutex
	latest *analysis // the last PCA
}

// Version changes when any of the embedding's files does.
func (e Embedding) Version() string {
	values := e.home.stamp(e.Config.TensorPath)
	if e.Checkpoint != "" {
		values = stampOf(e.Checkpoint + ".index")
	}
	stamps := fmt.Appendln(nil, e.home, e.Config, values, e.home.stamp(e.Config.MetadataPath), e.home.stamp(e.Config.GetSprite().GetImagePath()))
	return fmt.Sprintf("%.12x", sha256.Sum256(stamps))
}

// load fails only if the values cannot be read. Any other fault becomes a note.
func (e Embedding) load(ctx context.Context) (*Dataset, error) {
	tensor, err := e.ReadTensor(ctx, MaxPoints)
	if err != nil {
		return nil, err
	}
	d, err := newDataset(tensor)
	if err != nil {
		return nil, err
	}
	if e.Config.MetadataPath != "" {
		if data, err := e.Metadata(); err != nil {
			d.note("The labels cannot be read: %v.", err)
		} else {
			d.addLabels(e.Config.MetadataPath, data)
		}
	}
	d.Identity = e.identityOf(d)
	if e.Config.GetSprite().GetImagePath() != "" {
		if d.Sprite, err = e.measureSprite(d.Points); err != nil {
			d.note("Points are drawn as dots: %v.", err)
		}
	}
	return d, nil
}

func parseDataset(ctx context.Context, vectors, labels []byte) (*Dataset, error) {
	tensor, err := parseTensor(ctx, io.NewSectionReader(bytes.NewReader(vectors), 0, int64(len(vectors))), nil, MaxPoints)
	if err != nil {
		return nil, fmt.Errorf("the vectors file: %w", err)
	}
	tensor.Notes = about("The vectors file", tensor.Notes...)
	d, err := newDataset(tensor)
	if err != nil {
		return nil, err
	}
	if len(labels) > 0 {
		d.addLabels("The labels file", labels)
	}
	d.Identity = d.identityByValues()
	return d, nil
}

func newDataset(tensor Tensor) (*Dataset, error) {
	if tensor.Rows == 0 {
		return nil, errors.New("a single point has more dimensions than can be loaded")
	}
	d := &Dataset{Points: tensor.Rows, Total: tensor.Total, Dims: tensor.Cols, Columns: []sheet.Column{}, Notes: []string{}, matrix: tensor.Matrix}
	d.Notes = append(d.Notes, tensor.Notes...)
	if d.Points < min(d.Total, MaxPoints, MaxValues/d.Dims) {
		d.note("Only the first %d of %d points are loaded; raise --max_memory for more.", d.Points, d.Total)
	} else if d.Points < d.Total {
		d.note("Only the first %d of %d points are loaded.", d.Points, d.Total)
	}
	broken, first := 0, 0
	for i, v := range tensor.Data {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			broken++
			if broken == 1 {
				first = i / d.Dims
			}
			tensor.Data[i] = 0
		}
	}
	if broken > 0 {
		d.note("Values that are NaN or infinite count as 0: %d in all, first in point %d.", broken, first)
	}
	return d, nil
}

func (d *Dataset) note(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *Dataset) addLabels(name string, data []byte) {
	labels, err := sheet.ReadLabels(data, d.Total)
	if err != nil {
		d.Notes = append(d.Notes, about(name, err.Error())...)
		return
	}
	d.Notes = append(d.Notes, about(name, labels.Notes...)...)
	if d.Mismatched = labels.Mismatch != ""; d.Mismatched {
		d.Notes = append(d.Notes, about(name, labels.Mismatch+", so there is no telling which label is whose")...)
	}
	for _, column := range labels.Columns {
		values := make([]string, d.Points)
		copy(values, column.Values)
		d.Columns = append(d.Columns, sheet.Column{Name: column.Name, Values: values})
	}
}
