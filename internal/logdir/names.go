package logdir

import (
	"path"
	"strings"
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
