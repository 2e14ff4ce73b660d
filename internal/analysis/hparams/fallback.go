package hparams

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tbgo/internal/analysis/media"
	"tbgo/internal/format/tfevent"
	"tbgo/internal/watch"
)

// The sources that are not files.
const (
	SourceSummary   = "hparams summary"
	SourceArguments = "Trainer arguments"
	SourcePath      = "path"
)

// Source is where some of a trial's values came from.
type Source struct {
	// Name is one of the Source constants, or a file's path relative to the trial's folder.
	Name   string
	Values Values
}

// ownSources returns what a run without a summary says of itself: in files beside it, and as text.
func (r *reader) ownSources(place string) []Source {
	sources := r.filesAt(place, "")
	if s := argumentsOf(r.runs[place]); s != nil {
		values, err := arguments.get(s, decodeArguments)
		if err != nil {
			r.note(unreadable(r.runs[place].Path, err))
		}
		sources = appendSource(sources, SourceArguments, values)
	}
	return sources
}

// inheritedSources returns the values in a place's path, and then those of the files above it, nearest first.
func (r *reader) inheritedSources(place string) []Source {
	sources := appendSource(nil, SourcePath, valuesInPath(place))
	for up := "../"; place != "."; up += "../" {
		place = path.Dir(place)
		sources = append(sources, r.filesAt(place, up)...)
	}
	return sources
}

func (r *reader) filesAt(place, prefix string) (sources []Source) {
	for _, folder := range r.folders[place] {
		_, names := configsIn(folder)
		for _, name := range names {
			values, problems := readConfig(folder, name)
			r.note(problems...)
			if path.Base(folder.Name) == hydraFolder {
				name = hydraFolder + "/" + name
			}
			sources = appendSource(sources, prefix+name, values)
		}
	}
	return sources
}

func appendSource(sources []Source, name string, values Values) []Source {
	if len(values) == 0 {
		return sources
	}
	return append(sources, Source{name, values})
}

// merged gives each key the value of the first source that has it.
func merged(sources []Source) Values {
	if len(sources) == 1 {
		return sources[0].Values
	}
	values := Values{}
	for _, source := range slices.Backward(sources) {
		maps.Copy(values, source.Values)
	}
	return values
}

var arguments memo[Values]

// argumentsOf finds the text in which Hugging Face's Trainer logs its arguments. The run may be nil.
func argumentsOf(run *watch.Run) *watch.Series {
	if s := run.Find(tfevent.Text, "args/text_summary"); s != nil {
		return s
	}
	return run.Find(tfevent.Text, "args")
}

func decodeArguments(s *watch.Series) (Values, error) {
	blobs, err := s.Blobs()
	if err != nil || len(blobs) == 0 {
		return nil, err
	}
	var reader watch.BlobReader
	defer reader.Close()
	document, err := media.ReadText(&reader, blobs[len(blobs)-1])
	content := document.Plain()
	if err != nil || len(content) > MaxFileSize {
		return nil, err
	}
	values, _ := parseConfig([]byte(content), true, ".") // other programs log prose under this tag
	return values, nil
}

var (
	pathKey = regexp.MustCompile(`^[\pL_][\pL\pN_.-]*$`)
	// valueThenKey splits what lies between two equals signs, as in lr=1e-3_batch_size=32.
	valueThenKey = regexp.MustCompile(`^(` + decimal + `|[^_]+?)[_-]([\pL][\pL\pN_.]*)$`)
	// rayFolder rounds values and shortens keys; params.json has them whole.
	rayFolder = regexp.MustCompile(`_\d+_[^=]+=.*_\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d\w*$`)
)

// valuesInPath reads the key=value parts of a run's name.
func valuesInPath(name string) Values {
	if !strings.Contains(name, "=") {
		return nil
	}
	values := Values{}
	for folder := range strings.SplitSeq(name, "/") {
		if rayFolder.MatchString(folder) {
			continue
		}
		for _, part := range strings.FieldsFunc(folder, func(c rune) bool { return strings.ContainsRune(",; &", c) }) {
			addPairs(values, strings.Split(part, "="))
		}
	}
	return values
}

var seedKey = regexp.MustCompile(`(?i)(^|[^a-z])(seed|random_state|rng|rep|repeat|replicate)(_?(everything|id|idx|index|value))?$`)

// hasSettingInPath reports whether a run's name holds more than a seed, which alone makes no sweep.
func hasSettingInPath(name string) bool {
	for key := range valuesInPath(name) {
		if !seedKey.MatchString(key) {
			return true
		}
	}
	return false
}

func addPairs(values Values, words []string) {
	key := strings.TrimLeft(words[0], "+-") // Hydra's additions, and flags
	for i, value := range words[1:] {
		next := ""
		if i < len(words)-2 {
			match := valueThenKey.FindStringSubmatch(value)
			if match == nil {
				return
			}
			value, next = match[1], match[2]
		}
		if pathKey.MatchString(key) && value != "" {
			values[intern(key)] = literal(value)
		}
		key = next
	}
}
