// Package shellwords splits a line into words as Python's shlex does, and quotes words for a shell.
package shellwords

import (
	"errors"
	"os"
	"regexp"
	"strings"
)

var (
	// A word is made of plain characters, escaped ones, and quoted stretches.
	wordPattern = regexp.MustCompile(`(?s)^(?:[^ \t\r\n'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+`)
	quoting     = regexp.MustCompile(`(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"`)
	plainWord   = regexp.MustCompile(`^[\w/][\w@.:,=/-]*$`)
	// Within double quotes any other backslash stays, so that "loss\d+" is the pattern that it looks like.
	inDoubleQuotes = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

// Split differs from shlex.split in one way: a # that stands alone starts a comment.
func Split(line string) (words []string, err error) {
	for {
		line = strings.TrimLeft(line, " \t\r\n")
		word := wordPattern.FindString(line)
		switch {
		case line == "" || word == "#":
			return words, nil
		case word == "":
			return nil, errors.New("a quote or an escape is not closed")
		}
		words, line = append(words, quoting.ReplaceAllStringFunc(word, unquote)), line[len(word):]
	}
}

func unquote(quoted string) string {
	switch quoted[0] {
	case '"':
		return inDoubleQuotes.Replace(quoted[1 : len(quoted)-1])
	case '\'':
		return quoted[1 : len(quoted)-1]
	}
	return quoted[1:]
}

// Quote makes any text one word of a command.
func Quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Flag writes a flag and its value for a command.
func Flag(name, value string) string {
	if strings.HasPrefix(value, "-") {
		return "--" + name + "=" + Quote(value)
	}
	return "--" + name + " " + Quote(value)
}

var variable = regexp.MustCompile(`\$\w+|\$\{\w+\}`)

// Expand replaces $NAME and ${NAME}. It leaves unset variables as they were typed, so that an error shows them.
func Expand(line string) string {
	return variable.ReplaceAllStringFunc(line, func(reference string) string {
		if value, ok := os.LookupEnv(strings.Trim(reference, "${}")); ok {
			return value
		}
		return reference
	})
}
