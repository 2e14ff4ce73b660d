package pyjson

import (
	"cmp"
	"errors"
	"fmt"

	"tbgo/internal/format"
)

// Limits on one logged table.
const (
	MaxTableSize  = 32 << 20
	MaxTableCells = 2_000_000
)

// Table reads {"columns": [...], "data": [[...], ...]}, as W&B and MLflow write it.
func Table(data []byte) (*format.Table, error) {
	var columns, rows []byte
	err := Members(data, func(key, value []byte) {
		switch string(key) {
		case "columns":
			columns = value
		case "data":
			rows = value
		}
	})
	if err != nil {
		return nil, err
	}
	table := new(format.Table)
	_ = Elements(columns, func(name []byte) {
		if len(table.Columns) <= MaxTableCells {
			table.Columns = append(table.Columns, Text(name))
		}
	})
	width := len(table.Columns)
	if width == 0 {
		return nil, errors.New("the table has no columns")
	}
	var rowErr error
	err = Elements(rows, func(row []byte) {
		end := len(table.Cells) + width
		if end > MaxTableCells {
			rowErr = fmt.Errorf("the table has more than the limit of %d cells", MaxTableCells)
		}
		if rowErr != nil {
			return
		}
		rowErr = Elements(row, func(cell []byte) {
			if len(table.Cells) < end {
				table.Cells = append(table.Cells, cellText(cell))
			}
		})
		table.Cells = append(table.Cells, make([]string, end-len(table.Cells))...)
	})
	return table, cmp.Or(err, rowErr)
}

// cellText names the file of a cell that holds an image or the like.
func cellText(cell []byte) string {
	if Is(cell, '{') {
		fields := Fields(cell)
		if file := cmp.Or(Text(fields["path"]), Text(fields["filepath"])); file != "" {
			return file
		}
	}
	return Text(cell)
}
