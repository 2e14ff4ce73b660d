package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"

	"tbgo/internal/analysis/media"
	"tbgo/internal/export/table"
	"tbgo/internal/format"
	"tbgo/internal/runs"
	"tbgo/internal/util/httpbody"
)

type tableDownloadParams struct {
	media.TableSpec
	// Format is "csv", "jsonl" or "parquet".
	Format string `json:"format"`
}

var tableContentTypes = map[table.Format]string{
	table.CSV: "text/csv; charset=utf-8", table.JSONL: "application/jsonl", table.Parquet: "application/vnd.apache.parquet",
}

// tableMethods serve logged tables.
func tableMethods() []Method {
	tables := media.NewTables()
	return []Method{
		NewMethod("media.table", func(ctx context.Context, call *Call, spec media.TableSpec) (*media.TablePage, error) {
			page, err := tables.Page(ctx, call.Table, spec)
			if err == nil {
				page.Link, err = call.Link("media.cell", mediaFileParams{format.Tables, spec.Run, spec.Tag})
			}
			return page, err
		}),
		NewMethod("media.row", func(ctx context.Context, call *Call, spec media.RowSpec) (*media.Row, error) {
			row, err := tables.Row(ctx, call.Table, spec)
			if err == nil {
				row.Link, err = call.Link("media.cell", mediaFileParams{format.Tables, spec.Run, spec.Tag})
			}
			return row, err
		}),
		NewFile("media.cell", func(w http.ResponseWriter, r *http.Request, call *Call, params mediaFileParams) error {
			return serveCellImage(w, r, tables, call, params)
		}),
		NewFile("media.rows", func(w http.ResponseWriter, r *http.Request, call *Call, params tableDownloadParams) error {
			return serveRows(w, r, tables, call, params)
		}),
	}
}

func serveCellImage(w http.ResponseWriter, r *http.Request, tables media.Tables, call *Call, params mediaFileParams) error {
	query := r.URL.Query()
	step, stepErr := strconv.ParseInt(query.Get("step"), 10, 64)
	row, rowErr := strconv.Atoi(query.Get("row"))
	if stepErr != nil || rowErr != nil {
		return errors.New("step and row must be integers")
	}
	address := media.Address{Run: params.Run, Tag: params.Tag, Step: step, Key: query.Get("key"), Sample: row}
	data, err := tables.CellImage(r.Context(), call.Table, address, query.Get("column"))
	if err != nil {
		return err
	}
	contentType, err := media.CheckImage(data)
	if err != nil {
		return err
	}
	serveItem(w, r, address, contentType, data)
	return nil
}

func serveRows(w http.ResponseWriter, r *http.Request, tables media.Tables, call *Call, params tableDownloadParams) error {
	as := cmp.Or(table.Format(params.Format), table.CSV)
	contentType, known := tableContentTypes[as]
	if !known {
		return errors.New("the format must be csv, jsonl or parquet")
	}
	rows, _, err := table.Samples(r.Context(), tables, call.Table, []runs.Spec{params.Run}, params.TableSpec) // The card shows the notes.
	if err != nil {
		return err
	}
	attach(w, params.Run.Name+"-"+params.Tag+"."+string(as), contentType)
	body := httpbody.Stream(w, r, contentType)
	if rows.Write(r.Context(), body, as) != nil || body.Close() != nil {
		panic(http.ErrAbortHandler) // a cut-off download must not look whole
	}
	return nil
}
