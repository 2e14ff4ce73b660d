package source

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// IsURL reports whether the path starts with a scheme such as "s3://".
func IsURL(p string) bool {
	scheme, _, found := strings.Cut(p, "://")
	return found && scheme != "" && !strings.ContainsAny(scheme, "/.~ ")
}

// Join is path.Join that leaves a URL's scheme intact.
func Join(dir string, names ...string) string {
	if !IsURL(dir) {
		return path.Join(append([]string{dir}, names...)...)
	}
	scheme, rest, _ := strings.Cut(dir, "://")
	return scheme + "://" + path.Join(append([]string{rest}, names...)...)
}

// Dir is path.Dir that leaves a URL's scheme intact. Nothing lies above a bucket, as nothing does above "/".
func Dir(p string) string {
	if path.IsAbs(p) { // This allocates nothing.
		return path.Dir(path.Clean(p))
	}
	if _, rest, _ := strings.Cut(p, "://"); IsURL(p) && !strings.Contains(strings.TrimSuffix(rest, "/"), "/") {
		return p
	}
	return Join(p, "..")
}

// Within reports whether a path is a directory's own or lies below it. The directory's must not end in a slash.
func Within(p, dir string) bool {
	rest, found := strings.CutPrefix(p, dir)
	return found && (rest == "" || rest[0] == '/')
}

// Abs expands a leading "~" and anchors a relative path at workDir, or at the
// working directory if that is empty.
func Abs(p, workDir string) (string, error) {
	if IsURL(p) {
		return Join(p), nil
	}
	if p == "~" || strings.HasPrefix(p, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		p = home + p[1:]
	}
	if !filepath.IsAbs(p) {
		p = filepath.Join(workDir, p)
	}
	return filepath.Abs(p)
}
