// Package joblog reads the files into which a batch job's output goes: what their names say, how they end, and pages of their text.
package joblog

import (
	"regexp"
	"strings"

	"tbgo/internal/format"
)

// Format is the format of job output. The text stays in its file until it is asked for.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "job output" }

// Claim implements format.Format.
func (Format) Claim(_, name string) format.Claim {
	if _, isOutput := ParseName(name); isOutput {
		return format.Certain
	}
	return format.Unclaimed
}

// Parse implements format.Side.
func (Format) Parse(format.Input) (format.SideContent, error) { return format.SideContent{}, nil }

var escapePattern = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// AsTerminalShows drops colours, and all but the last state of a progress bar.
func AsTerminalShows(text string) string {
	lines := strings.Split(withoutEscapes(strings.ToValidUTF8(text, "\ufffd")), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.Join(lines, "\n")
}

func withoutEscapes(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return escapePattern.ReplaceAllString(text, "")
}
