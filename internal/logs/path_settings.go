package logs

import (
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/format/setting"
	"tbgo/internal/writers"
)

// In a name such as resnet_weight_decay=0.1_bs=32, only familiar words can tell where a key begins.
const (
	familiarKeys = `lr|learning_rate|bs|batch|batch_?size|seed|wd|weight_decay|epochs?|steps|dropout|momentum|optim(?:izer)?|opt|model|arch|` +
		`dataset|layers|depth|width|heads|dim|hidden(?:_size|_dim)?|units|gamma|beta\d?|alpha|eps|temp(?:erature)?|warmup(?:_steps)?|sched(?:uler)?|fold|rank|seq_len`
	// qualifiers make another key of a familiar one, as max_lr is.
	qualifiers = `min|max|init|initial|final|peak|num|n|train|eval|val|test|data|global|local|micro|mini|actor|critic|policy|value|q|` +
		`g|d|gen|disc|encoder|decoder|enc|dec|backbone|head|inner|outer|meta|embed|embedding|attn|lora|random|teacher|student`
)

var (
	// pathPart ends at a separator that is not within a list's brackets.
	pathPart = regexp.MustCompile(`(?:\[[^\]=]*\]|[^,; &])+`)
	pathKey  = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`)
	// thenFamiliarKey splits a text from the familiar key that ends it.
	thenFamiliarKey = regexp.MustCompile(`^(.+?)[_-]((?i:(?:(?:` + qualifiers + `)_)*(?:` + familiarKeys + `)))$`)
	wholeKey        = regexp.MustCompile(`^(?i:(?:(?:base|` + qualifiers + `)_)*(?:` + familiarKeys + `))$`)
	// These split what lies between two equals signs into a value and the next key. The first that fits is taken.
	valueThenKey = []*regexp.Regexp{
		regexp.MustCompile(`^(` + setting.Decimal + `)[_-](\pL[\pL\pN_.]*)$`),
		thenFamiliarKey,
		regexp.MustCompile(`^([^_]+)_(\pL[\pL\pN_.]*)$`),
		regexp.MustCompile(`^(.+)-(\pL[\pL\pN_.]*)$`),
	}
	// numberThenRemark ends a name such as lr=0.1_second_try.
	numberThenRemark = regexp.MustCompile(`^(` + setting.Decimal + `)_(?:\pL|20\d\d-?\d\d-?\d\d)`)
)

// SettingsInPath reads the key=value parts of a run's name. It is the only reader of those.
func SettingsInPath(name string) setting.Values {
	if !strings.Contains(name, "=") {
		return setting.Values{}
	}
	values := setting.Map{}
	for folder := range strings.SplitSeq(name, "/") {
		if writers.Any(func(w *writers.Writer) bool { return w.RoundsInFolder && w.GivenFolder.MatchString(folder) }) {
			continue
		}
		for i, part := range pathPart.FindAllString(folder, -1) {
			words := strings.Split(part, "=")
			words[0] = strings.TrimLeft(words[0], "+-") // Hydra's additions, and flags
			if i == 0 {
				words[0] = withoutTitle(words[0], folder)
			}
			addPairs(values, words)
		}
	}
	return setting.Of(values)
}

// withoutTitle drops the "resnet_" of resnet_lr=0.1, unless the folder has another key that ends alike.
func withoutTitle(key, folder string) string {
	match := thenFamiliarKey.FindStringSubmatch(key)
	if match == nil || wholeKey.MatchString(key) || strings.Contains(match[1], ".") && !strings.ContainsAny(match[1], "0123456789") ||
		strings.Count(folder, match[2]+"=") > 1 {
		return key
	}
	return match[2]
}

func addPairs(values setting.Map, words []string) {
	key := words[0]
	for i, value := range words[1:] {
		next := ""
		if i < len(words)-2 {
			if value, next = splitValueAndKey(value); next == "" {
				return
			}
		} else if match := numberThenRemark.FindStringSubmatch(value); match != nil {
			value = match[1]
		}
		if pathKey.MatchString(key) && value != "" {
			values[setting.Name(key)] = setting.Literal(value)
		}
		key = next
	}
}

func splitValueAndKey(text string) (value, key string) {
	for _, pattern := range valueThenKey {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return match[1], match[2]
		}
	}
	return "", ""
}

// hasSettingInPath reports whether a run's name holds more than a seed, which alone makes no sweep.
func hasSettingInPath(name string) bool {
	return slices.ContainsFunc(SettingsInPath(name).Names(), func(key string) bool { return writers.KindOfSetting(key) != writers.Seed })
}

// IsFamiliarSetting reports whether a name is one that people commonly vary, such as lr or batch_size.
func IsFamiliarSetting(name string) bool { return wholeKey.MatchString(name) }
