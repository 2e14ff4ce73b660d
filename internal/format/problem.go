package format

import (
	"errors"
	"io/fs"
	"strings"
)

// MaxProblemsOfFile is how many problems of one kind are listed for one file.
const MaxProblemsOfFile = 20

// Problem is something that was skipped, and what to do about it.
type Problem struct {
	Path   string `json:"path"`
	Offset int64  `json:"offset"`
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
}

// Sentence gives a text a capital and a full stop.
func Sentence(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.TrimSuffix(text[1:], ".") + "."
}

// Reason returns an error's text without its path, which a problem has already.
func Reason(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err.Error()
	}
	return err.Error()
}
