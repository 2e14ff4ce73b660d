package server

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf16"

	"tbgo/internal/util/userdir"
	"tbgo/internal/util/version"
)

// writeTensorBoardInfo leaves the file that TensorBoard's own launchers wait
// for after they run `tensorboard`, and returns its removal.
func writeTensorBoardInfo(config Config, port int) (remove func()) {
	dir := filepath.Join(os.TempDir(), ".tensorboard-info")
	if os.Mkdir(dir, 0o700) == nil {
		_ = os.Chmod(dir, os.ModeSticky|0o777) // Every account's TensorBoard writes here.
	}
	workDir, _ := os.Getwd()
	workDir, _ = filepath.EvalSymlinks(workDir)
	path := filepath.Join(dir, fmt.Sprintf("pid-%d.info", os.Getpid()))
	_ = userdir.WriteJSON(path, map[string]any{
		"version": version.Number, "start_time": time.Now().Unix(), "pid": os.Getpid(), "port": port,
		"path_prefix": config.Flags.PathPrefix, "logdir": config.Flags.Location(), "db": "",
		"cache_key": cacheKey(config.Args, workDir),
	})
	return func() { _ = os.Remove(path) }
}

func cacheKey(args []string, workDir string) string {
	quoted := make([]string, len(args))
	for index, arg := range args {
		quoted[index] = pythonJSON(arg)
	}
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil,
		`{"arguments":[%s],"configure_kwargs":{},"working_directory":%s}`, strings.Join(quoted, ","), pythonJSON(workDir)))
}

// pythonJSON quotes a string byte for byte as Python's json.dumps does.
func pythonJSON(text string) string {
	const special, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	quoted := []byte{'"'}
	for _, unit := range utf16.Encode([]rune(text)) {
		switch index := strings.IndexRune(special, rune(unit)); {
		case index >= 0:
			quoted = append(quoted, '\\', letters[index])
		case unit < ' ' || unit > '~':
			quoted = fmt.Appendf(quoted, `\u%04x`, unit)
		default:
			quoted = append(quoted, byte(unit))
		}
	}
	return string(quoted) + `"`
}
