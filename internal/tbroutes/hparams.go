package tbroutes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"tbgo/internal/analysis/hparams"
	"tbgo/internal/format"
)

func hparamsPlugin() plugin {
	return plugin{name: "hparams", hasData: hasKind(format.HParams), routes: map[string]route{
		"experiment":     hparamsExperiment,
		"session_groups": sessionGroups,
		"metric_evals":   metricEvals,
		"download_data":  downloadHParams,
	}}
}

// snakeKey finds strings, to step over them, with the colon that makes one a key.
var snakeKey = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// hparamsRequest reads JSON from the body or ?request=, with keys in camelCase or snake_case.
func hparamsRequest[T any](r *request) (parsed T, err error) {
	text := r.URL.Query().Get("request")
	if r.Method == http.MethodPost && len(r.payload) > 0 {
		text = string(r.payload)
	}
	text = snakeKey.ReplaceAllStringFunc(cmp.Or(text, "{}"), func(word string) string {
		if strings.HasSuffix(word, ":") {
			return strings.ReplaceAll(word, "_", "") // fields are matched whatever their case
		}
		return word
	})
	if err := json.Unmarshal([]byte(text), &parsed); err != nil {
		return parsed, fmt.Errorf("the request is not valid: %w", err)
	}
	return parsed, nil
}

type metricName struct {
	Group string `json:"group"`
	Tag   string `json:"tag"`
}

func hparamsExperiment(r *request) (any, error) {
	query, err := hparamsRequest[struct {
		IncludeMetrics *bool
		HparamsLimit   int
	}](r)
	if err != nil {
		return nil, err
	}
	sweep := hparams.Sessions(r.snapshot)
	hparamInfos, metricInfos := []any{}, []any{}
	for i, column := range sweep.Columns {
		if query.HparamsLimit <= 0 || i < query.HparamsLimit {
			hparamInfos = append(hparamInfos, hparamInfo(column))
		}
	}
	for _, metric := range sweep.Metrics {
		if query.IncludeMetrics == nil || *query.IncludeMetrics {
			metricInfos = append(metricInfos, map[string]any{
				"name": metricName{metric.Group, metric.Tag}, "displayName": metric.DisplayName, "description": metric.Description,
				"datasetType": "DATASET_" + strings.ToUpper(cmp.Or(metric.Dataset, "unknown")),
			})
		}
	}
	return struct {
		hparams.Experiment
		HParamInfos []any `json:"hparamInfos"`
		MetricInfos []any `json:"metricInfos"`
	}{Experiment: sweep.Experiment, HParamInfos: hparamInfos, MetricInfos: metricInfos}, nil
}

var dataTypes = map[string]string{"number": "DATA_TYPE_FLOAT64", "bool": "DATA_TYPE_BOOL", "string": "DATA_TYPE_STRING"}

func hparamInfo(c *hparams.Column) map[string]any {
	info := map[string]any{
		"name": c.Name, "displayName": c.DisplayName, "description": c.Description, "type": dataTypes[c.Type()], "differs": len(c.Levels) > 1,
	}
	switch {
	case c.Choices != nil:
		info["domainDiscrete"] = c.Choices
	case c.Interval != nil:
		info["domainInterval"] = map[string]any{"minValue": c.Interval[0], "maxValue": c.Interval[1]}
	case len(c.Levels) == 0:
	case c.Type() == "number":
		info["domainInterval"] = map[string]any{"minValue": c.Levels[0], "maxValue": c.Levels[len(c.Levels)-1]}
	default:
		info["domainDiscrete"] = c.Levels
	}
	return info
}

func metricEvals(r *request) (any, error) {
	query, err := hparamsRequest[struct {
		SessionName string
		MetricName  *metricName
	}](r)
	if err != nil {
		return nil, err
	}
	if query.MetricName == nil {
		return nil, errors.New("the request needs a sessionName and a metricName")
	}
	s := hparams.SessionScalars(r.snapshot, query.SessionName, query.MetricName.Group, query.MetricName.Tag)
	if s == nil {
		return nil, notFound(fmt.Sprintf("the session %q has no metric tagged %q", query.SessionName, query.MetricName.Tag))
	}
	points, err := r.sampled(s)
	return pointList(points), err
}
