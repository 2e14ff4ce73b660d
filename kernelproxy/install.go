package kernelproxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tbgo/internal/util/userdir"
)

// Install adds a kernelspec that runs an existing kernel behind `binary kernel run`,
// and returns its directory. The kernel is given by name or by its kernelspec's
// directory. The new one goes under prefix, or among the user's own if that is empty.
func Install(kernel, binary, prefix string) (string, error) {
	original, err := findSpec(kernel, binary)
	if err != nil {
		return "", err
	}
	spec, err := wrapSpec(original, binary)
	if err != nil {
		return "", err
	}
	data := userDataDir()
	if prefix != "" {
		data = filepath.Join(prefix, "share", "jupyter")
	}
	dir := filepath.Join(data, "kernels", strings.ToLower(filepath.Base(original))+"-tbgo")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(original)
	for _, entry := range entries {
		if logo, err := os.ReadFile(filepath.Join(original, entry.Name())); err == nil && strings.HasPrefix(entry.Name(), "logo-") {
			if err := os.WriteFile(filepath.Join(dir, entry.Name()), logo, 0o644); err != nil {
				return "", err
			}
		}
	}
	text, _ := json.MarshalIndent(spec, "", "  ")
	return dir, os.WriteFile(filepath.Join(dir, "kernel.json"), append(text, '\n'), 0o644)
}

func wrapSpec(dir, binary string) (map[string]any, error) {
	var spec map[string]any
	if err := userdir.ReadJSON(filepath.Join(dir, "kernel.json"), &spec); err != nil {
		return nil, err
	}
	original, _ := spec["argv"].([]any)
	if len(original) == 0 {
		return nil, fmt.Errorf("%s/kernel.json has no argv", dir)
	}
	metadata, _ := spec["metadata"].(map[string]any)
	if metadata["tbgo"] != nil {
		return nil, fmt.Errorf("%s runs behind tbgo already", filepath.Base(dir))
	}
	var command []string
	for _, arg := range original {
		command = append(command, strings.ReplaceAll(fmt.Sprint(arg), "{resource_dir}", dir))
	}
	// Jupyter reads a bare "python" as its own interpreter, but only as the first word.
	if strings.HasPrefix(command[0], "python") {
		if beside, err := exec.LookPath(filepath.Join(dir, "../../../../bin", command[0])); err == nil {
			command[0] = beside
		}
	}
	if metadata == nil {
		metadata = map[string]any{}
	}
	delete(metadata, "supported_encryption") // zmq4 has no CURVE.
	metadata["tbgo"] = map[string]string{"wraps": dir}
	spec["metadata"] = metadata
	spec["argv"] = append([]string{binary, "kernel", "run", "{connection_file}", "--"}, command...)
	title, _ := spec["display_name"].(string)
	spec["display_name"] = cmp.Or(title, filepath.Base(dir)) + " + tbgo"
	return spec, nil
}

func findSpec(kernel, binary string) (string, error) {
	if strings.Contains(kernel, "/") {
		if _, err := os.Stat(filepath.Join(kernel, "kernel.json")); err != nil {
			return "", err
		}
		return filepath.Abs(kernel)
	}
	var names []string
	for _, data := range dataDirs(binary) {
		entries, _ := os.ReadDir(filepath.Join(data, "kernels"))
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), kernel) {
				return findSpec(filepath.Join(data, "kernels", entry.Name()), binary)
			}
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return "", fmt.Errorf("no kernel is named %q (found: %s); the directory that `jupyter kernelspec list` shows works too",
		kernel, cmp.Or(strings.Join(slices.Compact(names), ", "), "none"))
}

// dataDirs follows Jupyter's own order, with the environments that tbgo can tell without running Python.
func dataDirs(binary string) []string {
	dirs := append(filepath.SplitList(os.Getenv("JUPYTER_PATH")), userDataDir())
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), filepath.Join(binary, "../..")}
	if jupyter, err := exec.LookPath("jupyter"); err == nil {
		prefixes = append(prefixes, filepath.Join(jupyter, "../.."))
	}
	for _, prefix := range append(prefixes, "/usr/local", "/usr") {
		if prefix != "" {
			dirs = append(dirs, filepath.Join(prefix, "share", "jupyter"))
		}
	}
	return dirs
}

func userDataDir() string {
	home, _ := os.UserHomeDir()
	usual := filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter")
	if runtime.GOOS == "darwin" {
		usual = filepath.Join(home, "Library", "Jupyter")
	}
	return cmp.Or(os.Getenv("JUPYTER_DATA_DIR"), usual)
}
