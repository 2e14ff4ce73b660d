package tbroutes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/format/setting"
	"tbgo/internal/util/csvsafe"
	"tbgo/internal/util/jsonnum"
)

func downloadHParams(r *request) (any, error) {
	var visible []bool
	if err := json.Unmarshal([]byte(cmp.Or(r.FormValue("columnsVisibility"), "[]")), &visible); err != nil {
		return nil, fmt.Errorf("columnsVisibility must be a list of booleans: %w", err)
	}
	sweep := hparams.Sessions(r.snapshot)
	groups, _, err := listGroups(r, sweep)
	if err != nil {
		return nil, err
	}
	rows := make([][]any, 1+len(groups))
	column := 0
	add := func(title string, query columnQuery) {
		column++
		if column <= len(visible) && !visible[column-1] {
			return
		}
		rows[0] = append(rows[0], title)
		for i, group := range groups {
			rows[1+i] = append(rows[1+i], query.valueIn(group))
		}
	}
	for _, c := range sweep.Columns {
		add(cmp.Or(c.DisplayName, c.Name), columnQuery{Hparam: &c.Name})
	}
	for _, m := range sweep.Metrics {
		add(cmp.Or(m.DisplayName, m.Tag), columnQuery{Metric: &metricName{m.Group, m.Tag}})
	}
	switch format := r.FormValue("format"); format {
	case "json":
		return rowsJSON(rows), nil
	case "csv":
		return body{contentType: "text/csv; charset=utf-8", data: rowsCSV(rows)}, nil
	case "latex":
		return body{contentType: "application/x-latex", data: rowsLaTeX(rows)}, nil
	default:
		return nil, fmt.Errorf("the format is %q, and must be csv, json or latex", format)
	}
}

func rowsJSON(rows [][]any) any {
	for _, row := range rows {
		for i, cell := range row {
			if number, isNumber := cell.(float64); isNumber {
				row[i] = jsonnum.Float(number)
			}
		}
	}
	return map[string]any{"header": append([]any{}, rows[0]...), "rows": rows[1:]}
}

func rowsCSV(rows [][]any) (out []byte) {
	for _, row := range rows {
		for i, cell := range row {
			if i > 0 {
				out = append(out, ',')
			}
			if text, isText := cell.(string); isText {
				out = csvsafe.AppendText(out, text)
			} else {
				out = append(out, setting.Format(cell)...)
			}
		}
		out = append(out, "\r\n"...)
	}
	return out
}

// Brackets and stars are braced because the \\ that ends the row before would take them as its own.
var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, `~`, `\textasciitilde{}`, `^`, `\textasciicircum{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`, `{`, `\{`, `}`, `\}`, `[`, `{[}`, `*`, `{*}`, "\n", " ", "\r", " ",
)

func latexCell(cell any) string {
	number, isNumber := cell.(float64)
	switch {
	case cell == nil:
		return "-"
	case !isNumber || math.IsNaN(number) || math.IsInf(number, 0):
		return latexEscapes.Replace(setting.Format(cell))
	case number == math.Trunc(number) && math.Abs(number) < 1e15:
		return "$" + setting.Format(number) + "$"
	}
	mantissa, exponent, scientific := strings.Cut(strconv.FormatFloat(number, 'g', 4, 64), "e")
	if scientific {
		power, _ := strconv.Atoi(exponent)
		return fmt.Sprintf(`$%s\cdot 10^{%d}$`, mantissa, power)
	}
	return "$" + mantissa + "$"
}

func rowsLaTeX(rows [][]any) []byte {
	out := fmt.Appendf(nil, "\\begin{table}[tbp]\n\\begin{tabular}{%s}\n", strings.Repeat("l", len(rows[0])))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = latexCell(cell)
		}
		out = append(append(out, strings.Join(cells, " & ")...), ` \\`...)
		if i == 0 {
			out = append(out, ` \hline`...)
		}
		out = append(out, '\n')
	}
	return append(out, "\\hline\n\\end{tabular}\n\\end{table}\n"...)
}
