package slurm

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"tbgo/internal/util/userdir"
)

// noTask is what %a gives outside an array.
const noTask = "4294967294"

var placeholder = regexp.MustCompile(`%(\d*)([%AabJjNnrstux])`)

// expand fills in the pattern of an output's name, as Slurm does for the batch script.
func (j *Job) expand(pattern string) string {
	if pattern == "" || pattern == "N/A" || pattern == "(null)" {
		return ""
	}
	array, task, isTask := strings.Cut(j.ID, "_")
	if isTask && path.Base(pattern) == "slurm-"+j.RawID+".out" { // Before 24.05, squeue names the wrong default.
		pattern = path.Join(path.Dir(pattern), "slurm-%A_%a.out")
	}
	const widest = 10
	task = cmp.Or(task, noTask)
	numbers := map[string]string{"A": array, "a": task, "b": task[len(task)-1:], "J": j.RawID, "j": j.RawID, "n": "0", "t": "0", "r": strconv.Itoa(j.Attempts - 1)}
	filled := placeholder.ReplaceAllStringFunc(pattern, func(found string) string {
		m := placeholder.FindStringSubmatch(found)
		switch m[2] {
		case "x":
			return j.Name
		case "u":
			return userdir.UserName()
		case "N":
			return append(Hosts(j.Nodes), "")[0]
		case "s":
			return "batch"
		case "%":
			return "%"
		}
		return fmt.Sprintf("%0*s", int(min(number(m[1]), widest)), numbers[m[2]])
	})
	if strings.Contains(pattern, `\`) { // A backslash turns all of them off.
		filled = strings.ReplaceAll(pattern, `\`, "")
	}
	if path.IsAbs(filled) {
		return path.Clean(filled)
	}
	return path.Join(j.WorkDir, filled)
}
