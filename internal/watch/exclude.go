package watch

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignoredFolders hold copies of logs, or many files and never logs.
var ignoredFolders = map[string]bool{
	".git": true, ".ipynb_checkpoints": true, "__pycache__": true, "__MACOSX": true,
	".snapshot": true, ".snapshots": true, ".zfs": true, ".~tmp~": true, ".rsync-partial": true,
}

// Globs say which files and folders to skip.
type Globs []string

// Check returns an error for a malformed glob.
func (g Globs) Check() error {
	for _, glob := range g {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	return nil
}

func (g Globs) match(name, relative string) bool {
	for _, glob := range g {
		glob = strings.Trim(strings.TrimPrefix(glob, "./"), "/")
		subject := name
		if strings.Contains(glob, "/") {
			subject = relative
		}
		if matched, _ := doublestar.Match(glob, subject); matched {
			return true
		}
	}
	return false
}
