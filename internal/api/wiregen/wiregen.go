// Package wiregen writes the page's TypeScript types from the API methods' Go types. server/wire_test.go runs it.
//
// A type is named by its package and its name, so profile.Overview is ProfileOverview; package api's have no prefix.
// A named string type is the union of its constants. An `any` is a setting's value, and json.RawMessage is any JSON.
// The types say that a list or a map is never null, so a method must not return a nil one without omitempty.
package wiregen

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"tbgo/internal/api"
	"tbgo/internal/format"
	"tbgo/internal/format/setting"
	"tbgo/internal/util/jsonnum"
)

const header = `// Code generated from Go's types by "make wire". DO NOT EDIT.

export type JsonNumber = number | "NaN" | "Infinity" | "-Infinity";
export type SettingValue = string | number | boolean;
`

// spelled holds the types whose JSON does not follow from their structure.
var spelled = map[reflect.Type]string{
	reflect.TypeFor[jsonnum.Float]():   "JsonNumber",
	reflect.TypeFor[json.RawMessage](): "unknown",
	reflect.TypeFor[any]():             "SettingValue",
	reflect.TypeFor[setting.Values]():  "Record<string, SettingValue>",
	reflect.TypeFor[format.Kind]():     "string", // A log may name kinds that have no constant.
}

// Input is what goes into the file.
type Input struct {
	// ModuleDir is where go.mod is.
	ModuleDir string
	Methods   []api.Signature
	// Types are those that reach the page by another way than a method.
	Types []reflect.Type
	// Constants are written as JSON, by name.
	Constants map[string]any
}

type generator struct {
	moduleDir    string
	owners       map[string]reflect.Type
	declarations map[string]string
	problems     []error
}

// TypeScript returns the text of the file.
func TypeScript(input Input) (string, error) {
	g := &generator{moduleDir: input.ModuleDir, owners: map[string]reflect.Type{}, declarations: map[string]string{}}
	var methods, files, out strings.Builder
	for _, method := range input.Methods {
		if method.Result == nil {
			fmt.Fprintf(&files, "  %q: %s;\n", method.Name, g.spell(method.Params))
		} else {
			fmt.Fprintf(&methods, "  %q: { params: %s; result: %s };\n", method.Name, g.spell(method.Params), g.spell(method.Result))
		}
	}
	for _, t := range input.Types {
		g.spell(t)
	}
	fmt.Fprintf(&out, "%s\nexport interface Methods {\n%s}\n\nexport interface Files {\n%s}\n\n", header, &methods, &files)
	for _, name := range slices.Sorted(maps.Keys(input.Constants)) {
		value, err := json.Marshal(input.Constants[name])
		g.problems = append(g.problems, err)
		fmt.Fprintf(&out, "export const %s = %s;\n\n", name, value)
	}
	for _, name := range slices.Sorted(maps.Keys(g.declarations)) {
		fmt.Fprintf(&out, "export type %s = %s;\n", name, g.declarations[name])
	}
	return out.String(), errors.Join(g.problems...)
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// spell returns a type as TypeScript, and declares the named types in it.
func (g *generator) spell(t reflect.Type) string {
	switch kind := t.Kind(); {
	case spelled[t] != "":
		return spelled[t]
	case implements[encoding.TextMarshaler](t):
		return "string"
	case implements[json.Marshaler](t):
		g.problems = append(g.problems, fmt.Errorf("%v writes its own JSON; add its shape to wiregen's table", t))
	case kind == reflect.Pointer && t.Elem().Kind() == reflect.Struct:
		return g.spell(t.Elem()) // As a result or an element, it only saves a copy.
	case kind == reflect.Pointer:
		return "(" + g.spell(t.Elem()) + " | null)"
	case kind == reflect.Struct:
		return g.declare(t, g.object)
	case kind == reflect.String:
		return g.stringType(t)
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "string" // base64
	case kind == reflect.Array && t.Len() == 2:
		return fmt.Sprintf("Readonly<[%[1]s, %[1]s]>", g.spell(t.Elem()))
	case kind == reflect.Slice || kind == reflect.Array:
		return g.spell(t.Elem()) + "[]"
	case kind == reflect.Map:
		return "Record<string, " + g.spell(t.Elem()) + ">"
	case kind == reflect.Bool:
		return "boolean"
	case kind >= reflect.Int && kind <= reflect.Float64:
		return "number"
	default:
		g.problems = append(g.problems, fmt.Errorf("%v has no form in JSON", t))
	}
	return "never"
}

// declare names a type. One without a name, or with type arguments, is written in place.
func (g *generator) declare(t reflect.Type, body func(reflect.Type) string) string {
	if t.Name() == "" || strings.Contains(t.Name(), "[") {
		return body(t)
	}
	capital := func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
	name := capital(t.Name())
	if prefix := capital(path.Base(t.PkgPath())); prefix != "Api" && !strings.HasPrefix(name, prefix) {
		name = prefix + name
	}
	if owner := g.owners[name]; owner == nil {
		g.owners[name] = t // before its body, which may refer to it
		g.declarations[name] = body(t)
	} else if owner != t {
		g.problems = append(g.problems, fmt.Errorf("%v and %v would both be %s; rename one", owner, t, name))
	}
	return name
}

func (g *generator) stringType(t reflect.Type) string {
	values, err := constantsOf(t, g.moduleDir)
	if g.problems = append(g.problems, err); len(values) == 0 {
		return "string"
	}
	return g.declare(t, func(reflect.Type) string { return strings.Join(values, " | ") })
}

// object follows encoding/json: an embedded struct's fields are promoted, and of two with one name the shallower wins.
func (g *generator) object(t reflect.Type) string {
	var names []string
	members, depths := map[string]string{}, map[string]int{}
	var add func(t reflect.Type, depth int)
	add = func(t reflect.Type, depth int) {
		for field := range t.Fields() {
			tag, target := field.Tag.Get("json"), field.Type
			if target.Kind() == reflect.Pointer {
				target = target.Elem()
			}
			name, options, _ := strings.Cut(tag, ",")
			if field.Anonymous && tag == "" && target.Kind() == reflect.Struct {
				add(target, depth+1)
				continue
			}
			name = cmp.Or(name, field.Name)
			known, taken := depths[name]
			if tag == "-" || !field.IsExported() || taken && known < depth {
				continue
			}
			if !taken {
				names = append(names, name)
			}
			members[name], depths[name] = g.member(name, options, target, target != field.Type), depth
		}
	}
	if add(t, 0); len(names) == 0 {
		return "Record<string, never>"
	}
	for i, name := range names {
		names[i] = members[name]
	}
	return "{ " + strings.Join(names, "; ") + " }"
}

func (g *generator) member(name, options string, t reflect.Type, isPointer bool) string {
	text := g.spell(t)
	if strings.Contains(options, "string") {
		text = "string"
	}
	if strings.ContainsAny(name, ".-/ ") {
		name = `"` + name + `"`
	}
	switch {
	case strings.Contains(options, "omit"):
		return name + "?: " + text
	case isPointer:
		return name + ": " + text + " | null"
	}
	return name + ": " + text
}
