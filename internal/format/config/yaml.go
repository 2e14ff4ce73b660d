package config

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"
	"path"
	"strconv"
	"strings"

	"tbgo/internal/format/setting"

	"go.yaml.in/yaml/v3"
)

// parseYAML reads the first document. An alias shares its anchor's branch, and is never expanded here.
func parseYAML(content string) (any, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(content), &document); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 {
		return nil, nil
	}
	c := converter{anchored: map[*yaml.Node]any{}}
	tree := c.convert(document.Content[0])
	if c.copied > maxVisits {
		return nil, errors.New("its aliases expand too far")
	}
	return tree, nil
}

type converter struct {
	anchored map[*yaml.Node]any
	// copied counts the entries and characters that were taken from one branch into another.
	copied int
}

func (c *converter) convert(node *yaml.Node) (tree any) {
	switch node.Kind {
	case yaml.AliasNode:
		return c.anchored[node.Alias] // nil inside its own anchor
	case yaml.MappingNode:
		tree = c.mapping(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.convert(item)
		}
		tree = items
	default:
		tree = scalar(node)
	}
	if kind, isPython := strings.CutPrefix(node.Tag, "!!python/"); isPython && c.copied <= maxVisits {
		if how, name, named := strings.Cut(kind, ":"); named {
			tree = c.python(name, how != "object", tree)
		}
	}
	if node.Anchor != "" {
		c.anchored[node] = tree
	}
	return tree
}

func (c *converter) mapping(node *yaml.Node) map[string]any {
	mapping := map[string]any{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, name, value := node.Content[i], c.convert(node.Content[i]), c.convert(node.Content[i+1])
		if key.Tag != "!!merge" {
			mapping[c.key(name)] = value
			continue
		}
		bases, isList := value.([]any)
		if !isList {
			bases = []any{value}
		}
		for _, base := range bases {
			c.copied++
			if c.copied > maxVisits {
				break
			}
			c.inherit(mapping, base, true)
		}
	}
	return mapping
}

func (c *converter) key(node any) string {
	if name, isText := node.(string); isText || c.copied > maxVisits {
		return name
	}
	name := setting.Format(leaf(node))
	c.copied += len(name)
	return name
}

// inherit adds those of a mapping's entries that the heir lacks.
func (c *converter) inherit(heir map[string]any, base any, withPrivate bool) {
	entries, _ := base.(map[string]any)
	c.copied += len(entries)
	for name, value := range entries {
		if _, has := heir[name]; !has && (withPrivate || !strings.HasPrefix(name, "_")) {
			heir[name] = value
		}
	}
}

func scalar(node *yaml.Node) any {
	const quoted = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle
	switch tagged := node.Style&yaml.TaggedStyle != 0; {
	case node.Tag == "!!null":
		return nil
	case node.Tag == "!!int", node.Tag == "!!float":
		digits := strings.ReplaceAll(node.Value, "_", "")
		if setting.IsDecimal(digits) {
			return setting.Literal(digits)
		}
		var value float64
		if node.Decode(&value) == nil {
			return setting.Number(value)
		}
	case node.Style&quoted == 0 && (!tagged || node.Tag != "!!str"):
		return setting.Literal(node.Value)
	}
	return setting.Text(node.Value)
}

// python makes data of an object that PyYAML pickled: its items or public attributes, or else its class's name.
// One that is reduced keeps these under "dictitems" and "state".
func (c *converter) python(class string, reduced bool, tree any) any {
	fields := map[string]any{}
	switch tree := tree.(type) {
	case []any:
		c.copied += len(tree)
		return c.applied(class, tree)
	case map[string]any:
		if arguments, _ := tree["args"].([]any); class == "numpy.dtype" && len(arguments) > 0 {
			return arguments[0]
		}
		if reduced {
			c.inherit(fields, tree["dictitems"], false)
			c.inherit(fields, tree["state"], false)
		} else {
			c.inherit(fields, tree, false)
		}
	}
	if len(fields) == 0 {
		return setting.Text(class)
	}
	return fields
}

// applied handles the calls by which Python rebuilds paths, ordered dictionaries, enumerations and NumPy's numbers.
func (c *converter) applied(function string, arguments []any) any {
	switch {
	case strings.HasPrefix(function, "pathlib."):
		joined := ""
		for _, part := range arguments {
			joined = setting.Text(path.Join(joined, c.key(part)))
		}
		return joined
	case function == "collections.OrderedDict" && len(arguments) == 1:
		pairs, _ := arguments[0].([]any)
		c.copied += len(pairs)
		mapping := map[string]any{}
		for _, item := range pairs {
			if pair, _ := item.([]any); len(pair) == 2 {
				mapping[c.key(pair[0])] = pair[1]
			}
		}
		return mapping
	case strings.HasSuffix(function, "multiarray.scalar") && len(arguments) == 2:
		if value, ok := numpyScalar(c.key(arguments[0]), c.key(arguments[1])); ok {
			return value
		}
	case len(arguments) == 1:
		return arguments[0]
	}
	return setting.Text(function)
}

func numpyScalar(dtype, encoded string) (setting.Value, bool) {
	data, _ := base64.StdEncoding.DecodeString(encoded)
	switch {
	case dtype == "f8" && len(data) == 8:
		return setting.Number(math.Float64frombits(binary.LittleEndian.Uint64(data))), true
	case dtype == "f4" && len(data) == 4:
		return setting.Literal(strconv.FormatFloat(float64(math.Float32frombits(binary.LittleEndian.Uint32(data))), 'g', -1, 32)), true
	case dtype == "i8" && len(data) == 8:
		return setting.Literal(strconv.FormatInt(int64(binary.LittleEndian.Uint64(data)), 10)), true
	case dtype == "i4" && len(data) == 4:
		return float64(int32(binary.LittleEndian.Uint32(data))), true
	}
	return nil, false
}
