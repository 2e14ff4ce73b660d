package report

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/format/setting"
)

// secretName passes over a tokenizer's pad_token and the like.
var secretName = regexp.MustCompile(`(?i)(password|passwd|secret|credentials?|(api|access|secret|private|wandb)[-_.]?key|` +
	`(hf|hub|huggingface|auth|access|api|session|bearer|bot|github|slack|wandb|neptune)[-_.]?token|(^|[./])token)$`)

// hideSecrets replaces the values of hyperparameters that are named like credentials, which scripts log along
// with their other arguments. It returns a note that names them, or "".
func hideSecrets(answers *Answers) (note string) {
	// Different values stay different, as a column's levels must.
	standIns, names := map[string]string{}, map[string]bool{}
	hide := func(name string, value setting.Value) setting.Value {
		text := setting.Format(value)
		if _, isSwitch := value.(bool); isSwitch || text == "" || text == setting.None || !secretName.MatchString(name) {
			return value
		}
		names[name] = true
		if standIns[text] == "" {
			standIns[text] = fmt.Sprintf("(hidden %d)", len(standIns)+1)
		}
		return standIns[text]
	}
	for _, column := range answers.Trials.Columns {
		for _, values := range [][]setting.Value{column.Levels, column.Choices} {
			for i, value := range values {
				values[i] = hide(column.Name, value)
			}
		}
	}
	isSecret := map[string]bool{} // Every run has the same names, and the pattern is slow.
	for run, shared := range answers.Settings {
		values := maps.Clone(shared)
		for name, value := range shared {
			if _, judged := isSecret[name]; !judged {
				isSecret[name] = secretName.MatchString(name)
			}
			if isSecret[name] {
				values[name] = hide(name, value)
			}
		}
		answers.Settings[run] = values
	}
	if len(names) == 0 {
		return ""
	}
	return "The values of " + strings.Join(slices.Sorted(maps.Keys(names)), ", ") + " are hidden, since they may be credentials."
}
