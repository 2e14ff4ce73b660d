package changes

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tbgo/internal/format"
	"tbgo/internal/jobs/usage"
	"tbgo/internal/source"
	"tbgo/internal/writers"
)

// maxFileSize is the most that is read of a tracker's patch or list of packages.
const maxFileSize = 4 << 20

// origin is the code and the machine that a run's latest start had. What was not recorded is "" or nil.
type origin struct {
	commit, command, host, gpu, cuda, python string
	// wrapped is the command that `tbgo run` was given, which has the launcher that a tracker leaves out.
	wrapped  string
	patch    *string
	patchCut bool
	packages map[string]string
}

func readText(dir string, names ...string) *string {
	for _, name := range names {
		if text, err := source.ReadFile(source.Join(dir, name), maxFileSize); err == nil {
			return new(string(text))
		}
	}
	return nil
}

func (r Run) origin() (o origin) {
	for _, member := range r.Members() {
		for _, p := range member.Processes() {
			o.commit, o.command, o.host = cmp.Or(p.Commit, o.commit), cmp.Or(p.Command, o.command), cmp.Or(p.Host, o.host)
			o.gpu, o.cuda, o.python = cmp.Or(p.GPU, o.gpu), cmp.Or(p.CUDA, o.cuda), cmp.Or(p.Python, o.python)
		}
		for _, log := range member.Logs {
			if about := log.Facts.About; about.Role == format.Main && about.Standing.Writer() != nil {
				o.addFiles(source.Dir(log.File.Path), about.Standing.Writer().Origin)
			}
		}
	}
	if recorded := usage.ReadOrigin(r.State.Record); recorded != nil {
		o.commit, o.wrapped, o.gpu = cmp.Or(o.commit, recorded.Commit), strings.Join(recorded.Command, " "), cmp.Or(o.gpu, recorded.GPU)
		if o.add(recorded.Patch, nil); recorded.Packages != nil {
			o.add(nil, new(strings.Join(recorded.Packages, "\n")))
		}
		o.patchCut = recorded.PatchCut
	}
	o.command = cmp.Or(o.command, r.overrides())
	return o
}

func (o *origin) addFiles(dir string, at writers.Origin) {
	o.add(readText(dir, at.Patch...), readText(dir, at.Packages...))
	var machine map[string]any
	if text := readText(dir, at.Machine...); text != nil && json.Unmarshal([]byte(*text), &machine) == nil {
		textAt := func(key string) string { value, _ := machine[key].(string); return value }
		count, _ := machine[at.GPUCount].(float64)
		o.gpu = cmp.Or(format.DescribeGPUs(int(count), textAt(at.GPU)), o.gpu)
		o.cuda, o.python = cmp.Or(textAt(at.CUDA), o.cuda), cmp.Or(textAt(at.Python), o.python)
	}
}

func (o *origin) add(patch, requirements *string) {
	if o.patch = cmp.Or(patch, o.patch); requirements == nil {
		return
	}
	o.packages = map[string]string{}
	for line := range strings.Lines(*requirements) {
		if match := requirement.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			o.packages[strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(match[1]))] = versionOf(match[2])
		}
	}
}

// requirement matches a package's name, and its version, range or address.
var requirement = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)(?:\[[\w, .-]*\])? *((?:[<>=!~]=|[<>@]).*)`)

// versionOf keeps two addresses apart without showing them, since one may have a token in it.
func versionOf(wanted string) string {
	if strings.ContainsAny(wanted, "@:/") {
		sum := sha256.Sum256([]byte(wanted))
		return fmt.Sprintf("from an address (hash %x)", sum[:4])
	}
	return strings.TrimPrefix(wanted, "==")
}

// overrides returns the arguments that a launcher recorded in or above the run's folder, or "".
func (r Run) overrides() string {
	for dir := r.Attempts[len(r.Attempts)-1].Name; ; dir = path.Dir(dir) {
		for _, w := range writers.All {
			var overrides []string
			if folder := r.Table.Logs.Folder(path.Join(dir, w.SettingsFolder)); w.Arguments != "" && folder != nil {
				if text := readText(folder.Path, w.Arguments); text != nil && yaml.Unmarshal([]byte(*text), &overrides) == nil {
					return cmp.Or(strings.Join(overrides, " "), "(no overrides)")
				}
			}
		}
		if dir == "." || dir == "/" {
			return ""
		}
	}
}

// filesOf splits a patch by the files that it changes. The line with a file's hashes says nothing more.
func filesOf(patch string) map[string]string {
	files := map[string]string{}
	for part := range strings.SplitSeq("\n"+patch, "\ndiff --git ") {
		head, body, _ := strings.Cut(part, "\n")
		if at := strings.Index(body, "@@"); at >= 0 {
			body = body[at:]
		}
		if head != "" {
			files[nameIn(head)] = strings.TrimSuffix(body, "\n")
		}
	}
	return files
}

// nameIn reads the two paths after "diff --git". Git quotes a name that is not ASCII, and its settings change or drop the prefixes.
func nameIn(paths string) string {
	before, after := paths[:len(paths)/2], strings.TrimPrefix(paths[len(paths)/2:], " ")
	unquote := func(text string) string { plain, _ := strconv.Unquote(text); return cmp.Or(plain, text) }
	before, after = unquote(before), unquote(after)
	_, old, _ := strings.Cut(before, "/")
	switch _, name, _ := strings.Cut(after, "/"); {
	case before == after:
		return after
	case name != "" && name == old:
		return name
	}
	return paths // It was renamed.
}
