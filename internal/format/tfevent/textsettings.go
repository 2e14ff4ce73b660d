package tfevent

import (
	"bytes"
	"regexp"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/format/config"
	"tbgo/internal/format/setting"
)

// The sources of settings that programs log as text.
const (
	SourceTrainer  = "Trainer arguments"
	SourceTable    = "hyperparameters text"
	SourceMegatron = "Megatron arguments"
)

var argumentName = regexp.MustCompile(`^[a-z][A-Za-z0-9_]*$`)

// megatronArguments are in every version of Megatron-LM, and tell its arguments from other programs' notes.
var megatronArguments = map[string]bool{"tensor_model_parallel_size": true, "model_parallel_size": true, "make_vocab_size_divisible_by": true}

// maxArgumentSize is the longest record that is taken for one argument.
const maxArgumentSize = 8 << 10

// addTextSettings reads the settings that some programs log as text. Others log prose under the same tags, which gives none.
func (p *pass) addTextSettings(tag string, item *Item, firstOfTag bool) {
	switch name := strings.TrimSuffix(tag, "/text_summary"); {
	case len(item.raw) > config.MaxFileSize:
	case name == setting.TrainerTag:
		if text := soleText(item); bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
			values, _ := config.Parse(text, config.JSON, ".")
			p.sink.AddSettings(format.Settings{Source: SourceTrainer, Values: values})
		}
	case name == setting.TableTag:
		p.sink.AddSettings(format.Settings{Source: SourceTable, Values: settingsInTable(string(soleText(item)))})
	case firstOfTag && len(item.raw) <= maxArgumentSize && argumentName.MatchString(name):
		values := setting.Map{setting.Name(name): setting.Literal(string(soleText(item)))}
		p.sink.AddSettings(format.Settings{Source: SourceMegatron, Values: values, Tentative: !megatronArguments[name]})
	}
}

func soleText(item *Item) []byte {
	value, _ := item.Value() // One that does not decode has no text.
	if cells := value.GetTensor().GetStringVal(); len(cells) == 1 {
		return cells[0]
	}
	return nil
}

var tableRule = regexp.MustCompile(`^\s*\|[\s:]*-+[\s:]*\|[\s:]*-+[\s:]*\|\s*$`)

// settingsInTable reads a Markdown table of two columns, as CleanRL logs it.
func settingsInTable(text string) setting.Map {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if len(lines) < 3 || !tableRule.MatchString(lines[1]) {
		return nil
	}
	values := setting.Map{}
	for _, line := range lines[2:min(len(lines), 2+config.MaxFileValues)] {
		row, isRow := strings.CutPrefix(strings.TrimSpace(line), "|")
		name, value, paired := strings.Cut(strings.TrimSuffix(row, "|"), "|")
		if isRow && paired {
			values[setting.Name(strings.TrimSpace(name))] = setting.Shared(setting.Literal(strings.TrimSpace(value)))
		}
	}
	return values
}
