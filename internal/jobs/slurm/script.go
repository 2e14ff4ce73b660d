package slurm

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"tbgo/internal/format/joblog"
)

var directive = regexp.MustCompile(`(?m)^#SBATCH[ \t]+(?:--(output|error|job-name)[= \t]|-([oeJ]))[ \t]*["']?([^\s"']+)`)

// OutputName is a batch script's pattern for the name of an output.
type OutputName struct {
	// own has the script's name for the job in place of %x, and any has whatever name the command line gave it.
	own, any *regexp.Regexp
}

// OutputNamesIn returns the patterns in a batch script's --output and --error that hold the job's id.
func OutputNamesIn(script string) (all []*OutputName) {
	var patterns []string
	name := ""
	for _, m := range directive.FindAllStringSubmatch(strings.ToValidUTF8(script, ""), -1) {
		if m[1] == "job-name" || m[2] == "J" {
			name = m[3]
		} else if pattern := path.Base(m[3]); !strings.Contains(m[3], `\`) {
			patterns = append(patterns, pattern)
		}
	}
	for _, pattern := range patterns {
		own, ownErr := regexp.Compile(expressionFor(pattern, regexp.QuoteMeta(name)))
		anyName, err := regexp.Compile(expressionFor(pattern, ".+"))
		if ownErr == nil && err == nil && (own.SubexpIndex("j") > 0 || own.SubexpIndex("A") > 0) {
			all = append(all, &OutputName{own: own, any: anyName})
		}
	}
	return all
}

func expressionFor(pattern, name string) string {
	fields := map[string]string{"j": `(?P<j>\d+)`, "J": `(?P<j>\d+)(?:\.\w+)?`, "A": `(?P<A>\d+)`, "a": `(?P<a>\d+)`, "x": name, "u": ".+", "N": ".+", "s": `\w+`, "%": "%"}
	return "^" + placeholder.ReplaceAllStringFunc(regexp.QuoteMeta(pattern), func(found string) string {
		if field, known := fields[found[len(found)-1:]]; known {
			return field
		}
		return `\d+`
	}) + "$"
}

// JobIn returns the id in a file's name, or "" if the name does not fit. exact is false if it fits only under another job name.
func (n *OutputName) JobIn(file string) (id string, exact bool) {
	m := n.own.FindStringSubmatch(file)
	if exact = m != nil; !exact {
		m = n.any.FindStringSubmatch(file)
	}
	number := func(name string) string {
		if at := n.own.SubexpIndex(name); at > 0 && m != nil {
			return m[at]
		}
		return ""
	}
	array, task := strings.TrimLeft(number("A"), "0"), number("a")
	if array != "" && task != "" && task != noTask {
		return joblog.TaskID(array, task), exact
	}
	return cmp.Or(strings.TrimLeft(number("j"), "0"), array), exact
}
