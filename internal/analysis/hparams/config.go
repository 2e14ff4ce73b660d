package hparams

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/util/textfile"
)

// Limits on one configuration file.
const (
	MaxFileSize   = 1 << 20
	MaxFileValues = 1000
	maxDepth      = 32
	// maxPrintedDepth is how far into a list its text goes.
	maxPrintedDepth = 8
	// maxVisits bounds the work on a file whose aliases multiply.
	maxVisits = 200_000
)

var errNotMapping = errors.New("it does not map names to values")

func tooMany(subject string, limit int) string {
	return fmt.Sprintf("%s more than %d hyperparameters", subject, limit)
}

// parseConfig flattens YAML or JSON, joining nested keys with the separator. Past a limit it returns
// the values so far, and an error.
func parseConfig(data []byte, isJSON bool, separator string) (Values, error) {
	content := strings.ToValidUTF8(string(textfile.Decode(data)), "\ufffd")
	if strings.TrimSpace(content) == "" {
		return nil, nil
	}
	parse := parseYAML
	if isJSON {
		parse = parseJSON
	}
	tree, err := parse(content)
	top, isMapping := tree.(map[string]any)
	if err == nil && !isMapping && tree != nil {
		err = errNotMapping
	}
	if err != nil {
		return nil, err
	}
	f := flattener{values: Values{}, separator: separator}
	f.add("", top, 0)
	return f.values, f.err
}

// flattener walks a tree of map[string]any, []any, Value and nil, whose branches may be shared.
type flattener struct {
	values    Values
	separator string
	visits    int
	err       error
}

func (f *flattener) add(prefix string, mapping map[string]any, depth int) {
	keys := slices.Sorted(maps.Keys(mapping))
	f.visits += len(keys)
	// Plain values go first, so that a limit costs the deep ones.
	for _, wantNested := range []bool{false, true} {
		for _, key := range keys {
			nested, _ := mapping[key].(map[string]any)
			switch isNested := len(nested) > 0 && depth < maxDepth; {
			case isNested != wantNested || f.err != nil:
			case len(f.values) >= MaxFileValues:
				f.err = errors.New(tooMany("it holds", MaxFileValues))
			case f.visits > maxVisits:
				f.err = errors.New("its aliases expand too far")
			case isNested:
				f.add(text(prefix+key+f.separator), nested, depth+1)
			default:
				f.values[intern(prefix+key)] = leaf(mapping[key])
			}
		}
	}
}

func leaf(node any) Value {
	switch node := node.(type) {
	case float64, bool:
		return node
	case json.Number:
		return literal(string(node))
	}
	return text(string(appendNode(nil, node, 0)))
}

// appendNode prints a list or a mapping, up to the length at which text is cut.
func appendNode(out []byte, node any, depth int) []byte {
	if depth > maxPrintedDepth {
		return append(out, "…"...)
	}
	switch node := node.(type) {
	case nil:
		return append(out, none...)
	case []any:
		return appendItems(out, "[]", len(node), func(out []byte, i int) []byte { return appendNode(out, node[i], depth+1) })
	case map[string]any:
		if len(node) > MaxFileValues {
			return append(out, "{…}"...)
		}
		keys := slices.Sorted(maps.Keys(node))
		return appendItems(out, "{}", len(keys), func(out []byte, i int) []byte {
			return appendNode(append(append(out, text(keys[i])...), ": "...), node[keys[i]], depth+1)
		})
	case string:
		return append(out, text(node)...)
	}
	return append(out, Format(leaf(node))...)
}

func appendItems(out []byte, brackets string, count int, item func([]byte, int) []byte) []byte {
	out = append(out, brackets[0])
	for i := 0; i < count && len(out) <= maxText; i++ {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = item(out, i)
	}
	return append(out, brackets[1])
}

// pythonWords finds strings, to step over them, and the numbers that only Python's JSON has.
var pythonWords = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?Infinity|NaN`)

func parseJSON(content string) (tree any, err error) {
	if strings.Contains(content, "NaN") || strings.Contains(content, "Infinity") {
		spelled := map[string]string{"NaN": `"nan"`, "Infinity": `"inf"`, "-Infinity": `"-inf"`}
		content = pythonWords.ReplaceAllStringFunc(content, func(word string) string {
			if word[0] == '"' {
				return word
			}
			return spelled[word]
		})
	}
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(content[:min(int(syntax.Offset), len(content))], "\n"), err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("it ends too soon")
	}
	if err == nil && strings.TrimSpace(content[decoder.InputOffset():]) != "" {
		return nil, errors.New("more text follows its end")
	}
	return tree, err
}
