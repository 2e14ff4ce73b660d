package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tbgo/internal/analysis/hparams"
)

var (
	seedPattern      = regexp.MustCompile(`(?i)(?:^|[/,_-])(?:seed|rep|repeat|fold)[=_-]?\d+($|[/,_-])`)
	pathPairPattern  = regexp.MustCompile(`(?:^|[/,])([A-Za-z_][\w.]*)=([^/,]+)`)
	conditionPattern = regexp.MustCompile(`^([\w./-]+)(<=|>=|!=|<|>|=)([^/|]+)$`)
)

// hparam returns a run's logged hyperparameter, or else one in its name, or nil.
func (w *Workspace) hparam(run *Run, name string) any {
	if w.hparams == nil {
		w.hparams = map[*Run]map[string]any{}
		logged := hparams.Read(w.Snapshot, nil).ByRun()
		for _, run := range w.Runs {
			values := map[string]any{}
			for _, pair := range pathPairPattern.FindAllStringSubmatch(run.Name, -1) {
				values[pair[1]] = pair[2]
				if number, err := strconv.ParseFloat(pair[2], 64); err == nil && !math.IsNaN(number-number) {
					values[pair[1]] = number
				}
			}
			for _, folder := range slices.Concat(run.Folded, run.Folders[:len(run.Folders)-len(run.Folded)]) {
				maps.Copy(values, logged[folder])
			}
			w.hparams[run] = values
		}
	}
	return w.hparams[run][name]
}

// hparamText spells a value as JavaScript does, so that groups have the page's names.
func hparamText(value any) string {
	number, isNumber := value.(float64)
	switch size := math.Abs(number); {
	case !isNumber:
		return fmt.Sprint(value)
	case size == 0 || size >= 1e-6 && size < 1e21:
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(number, 'e', -1, 64), "e-0", "e-", 1)
}

// RunFilter reads a regular expression, plus any conditions on hyperparameters: `resnet lr<0.1 optimizer=adam`.
func (w *Workspace) RunFilter(filter string) func(*Run) bool {
	var conditions [][]string
	words := slices.DeleteFunc(strings.Split(filter, " "), func(word string) bool {
		match := conditionPattern.FindStringSubmatch(word)
		known := match != nil && slices.ContainsFunc(w.Runs, func(run *Run) bool { return w.hparam(run, match[1]) != nil })
		if known {
			conditions = append(conditions, match)
		}
		return known
	})
	matches := Matcher(strings.TrimSpace(strings.Join(words, " ")))
	return func(run *Run) bool {
		fails := func(c []string) bool { return !holds(w.hparam(run, c[1]), c[2], c[3]) }
		return (matches(run.Name) || matches(run.Title)) && !slices.ContainsFunc(conditions, fails)
	}
}

func holds(value any, operator, wanted string) bool {
	number, isNumber := value.(float64)
	limit, err := strconv.ParseFloat(wanted, 64)
	numeric := isNumber && err == nil
	switch operator {
	case "<":
		return numeric && number < limit
	case "<=":
		return numeric && number <= limit
	case ">":
		return numeric && number > limit
	case ">=":
		return numeric && number >= limit
	}
	return (hparamText(value) == wanted || numeric && number == limit) == (operator == "=")
}

// CheckGroupRule says what is wrong with a rule that the user typed.
func CheckGroupRule(rule string) (err error) {
	switch kind, argument, _ := strings.Cut(rule, ":"); {
	case rule == "" || rule == "seed" || kind == "hparam" && argument != "":
	case kind == "regex" && argument != "":
		_, err = regexp.Compile(argument)
	default:
		if _, notNumber := strconv.Atoi(argument); kind != "level" || notNumber != nil {
			err = fmt.Errorf("expected %s", GroupRules)
		}
	}
	return err
}

// GroupRules lists the values of the setting groupBy.
const GroupRules = "seed, level:N, regex:PATTERN or hparam:NAME"

// grouper returns a function that names a run's group, or gives "".
func (w *Workspace) grouper(rule string) func(*Run) string {
	kind, argument, _ := strings.Cut(rule, ":")
	switch {
	case rule == "" || CheckGroupRule(rule) != nil:
		return func(*Run) string { return "" }
	case kind == "seed":
		return func(run *Run) string { return withoutSeed(run.Name) }
	case kind == "level":
		level, _ := strconv.Atoi(argument)
		return func(run *Run) string { return partAt(strings.Split(run.Name, "/"), level) }
	case kind == "hparam":
		return func(run *Run) string {
			if value := w.hparam(run, argument); value != nil {
				return argument + "=" + hparamText(value)
			}
			return ""
		}
	}
	pattern := regexp.MustCompile(argument)
	return func(run *Run) string {
		match := pattern.FindStringSubmatch(run.Name)
		if len(match) > 1 {
			match = slices.DeleteFunc(match[1:], func(part string) bool { return part == "" })
		}
		return strings.Join(match, ", ")
	}
}

func withoutSeed(name string) string {
	at := seedPattern.FindStringSubmatchIndex(name)
	if at == nil {
		return ""
	}
	rest := name[:at[0]] + name[at[2]:]
	if strings.IndexAny(rest, "/,_-") == 0 {
		rest = rest[1:]
	}
	return cmp.Or(rest, "all seeds")
}

// partAt counts from the end for a negative index.
func partAt(parts []string, index int) string {
	if index < 0 {
		index += len(parts)
	}
	if index < 0 || index >= len(parts) {
		return ""
	}
	return parts[index]
}
