package logdirlink

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"tbgo/internal/format/known"
	"tbgo/internal/util/userdir"
	"tbgo/internal/writers"
)

var conventionalNames = append([]string{
	"logs", "log", "runs", "tb", "tensorboard", "tensorboard_logs", "tf-logs", "tf_logs", "summaries", "outputs", "output", "results",
}, writers.Gather(func(w *writers.Writer) []string { return w.UsualFolders })...)

// Bounds on the look inside one conventional folder, which may as well hold a data set.
const (
	mostDirectories = 200
	mostEntries     = 500
	longestLook     = time.Second
)

// LinkConventional links those of root's folders that have a usual name and
// hold logs. It looks only once for each root, ever.
func (f *Folder) LinkConventional(root string) error {
	var saved state
	if err := userdir.ReadJSON(f.statePath, &saved); err != nil || slices.Contains(saved.Searched, root) {
		return err
	}
	var found []string
	for _, name := range conventionalNames {
		if dir := filepath.Join(root, name); holdsLogs(dir) {
			found = append(found, dir)
		}
	}
	// MLflow keeps its database in the working directory. A whole home is too much to search unasked.
	if home, _ := os.UserHomeDir(); filepath.Clean(root) != filepath.Clean(home) && known.IsLog(filepath.Join(root, "mlflow.db")) {
		found = append(found, root)
	}
	return f.offer(found, root)
}

// LinkMatching links the user's own directories that match the patterns, in
// which $USER and other variables expand.
func (f *Folder) LinkMatching(patterns []string) error {
	var found []string
	for _, pattern := range patterns {
		complete := true
		expanded := os.Expand(pattern, func(variable string) string {
			if variable == "USER" {
				return userdir.UserName()
			}
			complete = complete && os.Getenv(variable) != ""
			return os.Getenv(variable)
		})
		if !complete || !filepath.IsAbs(expanded) {
			continue
		}
		matches, err := filepath.Glob(expanded)
		if err != nil {
			return fmt.Errorf("link pattern %q: %w", pattern, err)
		}
		for _, dir := range matches {
			// Anyone can give a workspace a name that matches.
			if info, err := os.Stat(dir); err == nil && userdir.Owns(info) {
				found = append(found, dir)
			}
		}
	}
	return f.offer(found, "")
}

// offer links the directories that the user has not unlinked before.
func (f *Folder) offer(dirs []string, searched string) error {
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return f.checkTarget(dir) != nil })
	err := f.update(func(s *state) error {
		for _, dir := range dirs {
			if _, removed := s.Removed[dir]; removed {
				continue
			}
			if _, err := f.add(s, dir, ""); err != nil {
				return err
			}
		}
		if searched != "" && !slices.Contains(s.Searched, searched) {
			s.Searched = append(s.Searched, searched)
		}
		return nil
	})
	if errors.Is(err, errIsLink) {
		return nil
	}
	return err
}

func holdsLogs(root string) bool {
	deadline := time.Now().Add(longestLook)
	queue := []string{root}
	for next := 0; next < len(queue) && time.Now().Before(deadline); next++ {
		dir, err := os.OpenFile(queue[next], os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			continue
		}
		entries, _ := dir.ReadDir(mostEntries)
		dir.Close()
		for _, entry := range entries {
			switch name := entry.Name(); {
			case strings.HasPrefix(name, "."):
			case !entry.IsDir() && known.IsLog(filepath.Join(queue[next], name)):
				return true
			case entry.IsDir() && len(queue) < mostDirectories:
				queue = append(queue, filepath.Join(queue[next], name))
			}
		}
	}
	return false
}
