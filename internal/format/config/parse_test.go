package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"tbgo/internal/format/setting"

	"golang.org/x/text/encoding/unicode"
)

// pickled is how PyYAML writes Python's objects.
const pickled = `
args: !!python/object:argparse.Namespace
  bs: 32
  args: 1
  _hidden: 2
extra: !!python/object/new:lightning.fabric.utilities.data.AttributeDict
  dictitems:
    x: 1
lr: !!python/object/apply:numpy._core.multiarray.scalar
- !!python/object/apply:numpy.dtype
  args: [f8, false, true]
  state: !!python/tuple [3, <, null]
- !!binary |
  exSuR+F6hD8=
net: &net !!python/object:__main__.Net
  _parent: *net
optimizer: !!python/name:torch.optim.adam.Adam ''
root: !!python/object/apply:pathlib.PosixPath [/, data]
shape: !!python/tuple [1, 2]
tensor: !custom {a: true}
`

func TestConfigs(t *testing.T) {
	for content, want := range map[string]setting.Map{
		pickled: {
			"args.bs": 32.0, "args.args": 1.0, "extra.x": 1.0, "lr": 0.01, "net": "__main__.Net", "optimizer": "torch.optim.adam.Adam",
			"root": "/data", "shape": "[1, 2]", "tensor.a": true,
		},
		"a: 1e-3\nb: '1'\nc: 1_000\nd: ~\ne: .inf\nf: 2024-01-01\ng: 0x10\n3: {}": {
			"a": 0.001, "b": "1", "c": 1000.0, "d": "None", "e": "inf", "f": "2024-01-01", "g": 16.0, "3": "{}",
		},
		"base: &b {x: 1, y: 2}\nrun: {y: 3, <<: *b}": {"base.x": 1.0, "base.y": 2.0, "run.x": 1.0, "run.y": 3.0},
		`{"a": NaN, "b": "NaN", "c": -Infinity, "seed": 9007199254740993, "l": [{"k": null}, 1.0]}`: {
			"a": "nan", "b": "NaN", "c": "-inf", "seed": "9007199254740993", "l": "[{k: None}, 1]",
		},
		"# nothing": {},
	} {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		for _, saved := range []string{content, "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n"), utf16} {
			got, err := Parse([]byte(saved), content[0] == '{', ".")
			expect(t, saved, []any{got, err}, []any{want, nil})
		}
	}
}

// bomb has 9^30 leaves.
func bomb(format string) string {
	content := "ok: 1\nl0: &l0 {}\n"
	for level := 1; level <= 30; level++ {
		var items []string
		for i := range 9 {
			items = append(items, strings.NewReplacer("KEY", fmt.Sprint("k", i), "ALIAS", fmt.Sprint("*l", level-1)).Replace(format[1:len(format)-1]))
		}
		content += fmt.Sprintf("l%d: &l%d %c%s%c\n", level, level, format[0], strings.Join(items, ", "), format[len(format)-1])
	}
	return content
}

func TestAliasBombsAreCutShort(t *testing.T) {
	values, err := Parse([]byte(bomb("[ALIAS]")), YAML, ".")
	expect(t, "lists", []any{values["ok"], len(setting.Format(values["l30"])) < 2*setting.MaxText, err}, []any{1.0, true, nil})
	values, err = Parse([]byte(bomb("{KEY: ALIAS}")), YAML, ".")
	expect(t, "mappings", []any{values["ok"], len(values), fmt.Sprint(err)}, []any{1.0, MaxFileValues, "it holds more than 1000 hyperparameters"})
	_, err = Parse([]byte(bomb("[ALIAS]")+strings.Repeat("? *l30\n: 1\n", 10_000)), YAML, ".")
	expect(t, "keys", fmt.Sprint(err), "its aliases expand too far")
}

func TestMalformedConfigsSayWhy(t *testing.T) {
	for content, want := range map[string]string{`{"a": 1`: "ends too soon", `{"a": 1} {}`: "more text", `[1]`: "does not map", strings.Repeat("[", 50_000): "depth"} {
		if values, err := Parse([]byte(content), JSON, "."); !strings.Contains(fmt.Sprint(err), want) || values != nil {
			t.Errorf("%.20s: got %v, %v", content, values, err)
		}
	}
}

func TestAMapOfClassesIsOneSetting(t *testing.T) {
	parse := func(last string) setting.Map {
		names, numbers := map[string]string{"999": last}, map[string]int{last: 999}
		for i := range 999 {
			names[fmt.Sprint(i)], numbers[fmt.Sprint("class", i)] = fmt.Sprint("class", i), i
		}
		data, _ := json.Marshal(map[string]any{"id2label": names, "label2id": numbers, "vision": map[string]int{"patch": 16}})
		values, err := Parse(data, JSON, ".")
		expect(t, "the settings", []any{len(values), values["vision.patch"], err}, []any{3, 16.0, nil})
		return values
	}
	if parse("cat")["id2label"] == parse("dog")["id2label"] {
		t.Error("maps that differ in one class are equal")
	}
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func FuzzConfig(f *testing.F) {
	for _, seed := range []string{pickled, bomb("{KEY: ALIAS}"), `{"a": {"b": [NaN]}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fromYAML, _ := Parse(data, YAML, ".")
		fromJSON, _ := Parse(data, JSON, ".")
		for _, values := range []setting.Map{fromYAML, fromJSON} {
			if _, err := json.Marshal(values); err != nil {
				t.Fatal(err)
			}
			for name, value := range values {
				if value == nil || len(name)+len(setting.Format(value)) > 7*setting.MaxText {
					t.Fatalf("%q is %v", name, value)
				}
			}
		}
	})
}
