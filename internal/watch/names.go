package watch

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"
)

// isEventFile leaves out hidden files: rsync's partial copies and macOS's "._" companions.
func isEventFile(name string) bool {
	return strings.Contains(name, "tfevents") && name[0] != '.' && !strings.HasSuffix(name, ":Zone.Identifier")
}

var sideExtensions = map[string]bool{
	".pb": true, ".json": true, ".gz": true, ".trace": true, ".yaml": true, ".yml": true,
	".pbtxt": true, ".index": true, ".out": true, ".profile-empty": true,
}

// isSideFile picks what dashboards read beside the events: profiles, configurations, embeddings and job output.
func isSideFile(name string) bool {
	return name[0] != '.' && (sideExtensions[path.Ext(name)] || name == "checkpoint")
}

// ignoredFolders hold copies of logs, or many files and never logs.
var ignoredFolders = map[string]bool{
	".git": true, ".ipynb_checkpoints": true, "__pycache__": true, "__MACOSX": true,
	".snapshot": true, ".snapshots": true, ".zfs": true, ".~tmp~": true, ".rsync-partial": true,
}

// nameOf names the run at a place below the root. The root's own run is "." there too.
func (r Root) nameOf(relative string) string {
	if r.Name == "" {
		return relative
	}
	return r.Name + "/" + relative
}

// escapeInvalid spells out the bytes that are not UTF-8, so that folders named in another encoding stay apart.
func escapeInvalid(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var out []byte
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			out = fmt.Appendf(out, `\x%02x`, name[0])
		} else {
			out = append(out, name[:size]...)
		}
		name = name[size:]
	}
	return string(out)
}
