package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// secretName passes over a tokenizer's pad_token and the like.
var secretName = regexp.MustCompile(`(?i)(password|passwd|secret|credentials?|(api|access|secret|private|wandb)[-_.]?key|` +
	`(hf|hub|huggingface|auth|access|api|session|bearer|bot|github|slack|wandb|neptune)[-_.]?token|(^|\.)token)$`)

// hideSecrets replaces the text of hyperparameters that are named like credentials, which scripts log along
// with their other arguments. It returns a note that names them, or "".
func hideSecrets(answers map[string]any) (note string, err error) {
	var table map[string]any
	var byRun map[string]map[string]any
	for method, into := range map[string]any{"hparams.table": &table, "hparams.byRun": &byRun} {
		answer, _ := answers[method].(json.RawMessage)
		decoder := json.NewDecoder(bytes.NewReader(answer))
		decoder.UseNumber()
		if err := decoder.Decode(into); err != nil {
			return "", err
		}
	}
	// Different values stay different, as a column's levels must.
	standIns, names := map[string]string{}, map[string]bool{}
	hide := func(name string, value any) any {
		text, _ := value.(string)
		if text == "" || text == "None" || !secretName.MatchString(name) {
			return value
		}
		if names[name] = true; standIns[text] == "" {
			standIns[text] = fmt.Sprintf("(hidden %d)", len(standIns)+1)
		}
		return standIns[text]
	}
	columns, _ := table["columns"].([]any)
	for _, each := range columns {
		column, _ := each.(map[string]any)
		name, _ := column["name"].(string)
		for _, key := range []string{"levels", "choices"} {
			values, _ := column[key].([]any)
			for i, value := range values {
				values[i] = hide(name, value)
			}
		}
	}
	for _, values := range byRun {
		for name, value := range values {
			values[name] = hide(name, value)
		}
	}
	if len(names) == 0 {
		return "", nil
	}
	answers["hparams.table"], answers["hparams.byRun"] = table, byRun
	return "The values of " + strings.Join(slices.Sorted(maps.Keys(names)), ", ") + " are hidden, since they may be credentials.", nil
}
