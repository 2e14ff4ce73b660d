package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/format/setting"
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

// Syntax is the language of a configuration.
type Syntax bool

// The syntaxes.
const (
	YAML Syntax = false
	JSON Syntax = true
)

// Parse flattens YAML or JSON, joining nested keys with the separator. Past a limit it returns
// the values so far, and an error.
func Parse(data []byte, syntax Syntax, separator string) (setting.Map, error) {
	content := strings.ToValidUTF8(string(textfile.Decode(data)), "\ufffd")
	if strings.TrimSpace(content) == "" {
		return nil, nil
	}
	parse := parseYAML
	if syntax == JSON {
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
	f := flattener{values: setting.Map{}, separator: separator}
	f.add("", top, 0)
	return f.values, f.err
}

// flattener walks a tree of map[string]any, []any, Value and nil, whose branches may be shared.
type flattener struct {
	values    setting.Map
	separator string
	visits    int
	err       error
}

func (f *flattener) add(prefix string, mapping map[string]any, depth int) {
	// Plain values go first, and then the smaller branches, so that a limit costs the largest.
	size := func(key string) int {
		nested, _ := mapping[key].(map[string]any)
		return len(nested)
	}
	keys := slices.SortedFunc(maps.Keys(mapping), func(a, b string) int { return cmp.Or(size(a)-size(b), strings.Compare(a, b)) })
	f.visits += len(keys)
	for _, key := range keys {
		switch nested, _ := mapping[key].(map[string]any); {
		case f.err != nil:
		case len(f.values) >= MaxFileValues:
			f.err = fmt.Errorf("it holds more than %d hyperparameters", MaxFileValues)
		case f.visits > maxVisits:
			f.err = errors.New("its aliases expand too far")
		case len(nested) == 0 || depth >= maxDepth:
			f.values[setting.Name(prefix+key)] = setting.Shared(leaf(mapping[key]))
		case isLookupTable(nested, MaxFileValues-len(f.values)):
			f.visits += len(nested)
			f.values[setting.Name(prefix+key)] = setting.Shared(describeTable(nested))
		default:
			f.add(setting.Text(prefix+key+f.separator), nested, depth+1)
		}
	}
}

// smallTable is the most entries of a map of classes that still become a setting each.
const smallTable = 32

// isLookupTable tells data, such as a map of class names, from a group of settings: it has plain values
// only, and numbers its keys or its values or is too large for the room that is left.
func isLookupTable(mapping map[string]any, room int) bool {
	if len(mapping) <= smallTable {
		return false
	}
	numberedKeys, numbers := true, map[float64]bool{}
	for key, node := range mapping {
		switch node.(type) {
		case map[string]any, []any:
			return false
		}
		numberedKeys = numberedKeys && setting.IsDecimal(key)
		if number, isNumber := leaf(node).(float64); isNumber {
			numbers[number] = true
		}
	}
	return numberedKeys || len(numbers) == len(mapping) || len(mapping) > room/2
}

// describeTable stands for a whole table. Its checksum keeps different tables different.
func describeTable(mapping map[string]any) string {
	sum := crc32.NewIEEE()
	for _, key := range slices.Sorted(maps.Keys(mapping)) {
		fmt.Fprintf(sum, "%q%#v", key, leaf(mapping[key]))
	}
	return fmt.Sprintf("{%d entries, %08x}", len(mapping), sum.Sum32())
}

func leaf(node any) setting.Value {
	switch node := node.(type) {
	case float64, bool:
		return node
	case json.Number:
		return setting.Literal(string(node))
	}
	return setting.Text(string(appendNode(nil, node, 0)))
}

// appendNode prints a list or a mapping, up to the length at which text is cut.
func appendNode(out []byte, node any, depth int) []byte {
	if depth > maxPrintedDepth {
		return append(out, "…"...)
	}
	switch node := node.(type) {
	case nil:
		return append(out, setting.None...)
	case []any:
		return appendItems(out, "[]", len(node), func(out []byte, i int) []byte { return appendNode(out, node[i], depth+1) })
	case map[string]any:
		if len(node) > MaxFileValues {
			return append(out, "{…}"...)
		}
		keys := slices.Sorted(maps.Keys(node))
		return appendItems(out, "{}", len(keys), func(out []byte, i int) []byte {
			return appendNode(append(append(out, setting.Text(keys[i])...), ": "...), node[keys[i]], depth+1)
		})
	case string:
		return append(out, setting.Text(node)...)
	}
	return append(out, setting.Format(leaf(node))...)
}

func appendItems(out []byte, brackets string, count int, item func([]byte, int) []byte) []byte {
	out = append(out, brackets[0])
	for i := 0; i < count && len(out) <= setting.MaxText; i++ {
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
