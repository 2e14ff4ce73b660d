package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func text(content string, outcome error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, outcome)
	}
}

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "out"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Symlink(file, link), Write(link, text("whole", nil))); err != nil {
		t.Fatal(err)
	}
	if err := Write(file, text("half", io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
	content, _ := os.ReadFile(file)
	entries, _ := os.ReadDir(dir)
	info, _ := os.Stat(file)
	if string(content) != "whole" || len(entries) != 2 || info.Mode().Perm() != 0o600 {
		t.Errorf("%q with mode %v, among %v", content, info.Mode(), entries)
	}
	if err := Write(filepath.Join(dir, "absent", "out"), text("", nil)); err == nil || !strings.Contains(err.Error(), "absent/out: no such") {
		t.Errorf("got %v", err)
	}
}
