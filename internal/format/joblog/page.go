package joblog

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"

	"tbgo/internal/source"
)

const (
	// PageSize is how many bytes of a file a page shows.
	PageSize = 128 << 10
	// searchSize is how far one search reads, and searchBlock how much at a time.
	searchSize, searchBlock = 256 << 20, 1 << 20
	maxShownLine            = 4000
)

// Page is a stretch of an output file as a terminal would show it.
type Page struct {
	// From and To are its offsets, and Size is the whole file's.
	From  int64      `json:"from"`
	To    int64      `json:"to"`
	Size  int64      `json:"size"`
	Lines []PageLine `json:"lines"`
}

// PageLine is one line, with the offset at which it starts.
type PageLine struct {
	Offset int64  `json:"offset"`
	Text   string `json:"text"`
	// Folded counts the earlier states of a progress bar, and the repeats, that it stands for.
	Folded int `json:"folded,omitempty"`
}

// ReadPage reads the page around an offset. A negative offset means the end.
func ReadPage(file source.File, around int64) (*Page, error) {
	size := file.Info().Size
	page := &Page{From: max(size-PageSize, 0), Size: size, Lines: []PageLine{}}
	if around >= 0 {
		page.From = min(max(around-PageSize/2, 0), page.From)
	}
	text, err := readText(file, page.From, PageSize)
	page.To = page.From + int64(len(text))
	if at := strings.IndexAny(text, "\r\n"); page.From > 0 && at >= 0 && at < maxShownLine {
		text, page.From = text[at+1:], page.From+int64(at)+1
	}
	offset, previousBar := page.From, ""
	for whole := range strings.Lines(text) {
		shown := strings.Trim(AsTerminalShows(strings.TrimSuffix(whole, "\n")), "\x00")
		shown = strings.TrimRight(shown[strings.LastIndexByte(strings.TrimRight(shown, "\b"), '\b')+1:], "\b")
		if len(shown) > maxShownLine {
			shown = strings.ToValidUTF8(shown[:maxShownLine], "") + "…"
		}
		next, bar := PageLine{Offset: offset, Text: shown}, barTitle(shown)
		offset += int64(len(whole))
		if last := len(page.Lines) - 1; last >= 0 {
			if previous := &page.Lines[last]; shown == "" && previousBar != "" {
				continue
			} else if shown != "" && shown == previous.Text || bar != "" && bar == previousBar {
				previous.Text, previous.Folded = shown, previous.Folded+1
				continue
			}
		}
		page.Lines, previousBar = append(page.Lines, next), bar
	}
	return page, err
}

// anyBar matches tqdm's and Keras's progress bars, unless a message follows on the line.
var anyBar = regexp.MustCompile(`^(.*?)\s*\d+%\|.*\|\s*\S+/(\S+) \[[^\[]*\]\s*$|^\s*\d+/(\d+) (?:\[[=>.]+\]|━+)`)

// barTitle returns what the states of one progress bar share, or "" for any other line.
func barTitle(text string) string {
	if m := anyBar.FindStringSubmatch(text); m != nil {
		return m[1] + "/" + m[2] + m[3]
	}
	return ""
}

// Match is the result of a search.
type Match struct {
	Found bool `json:"found"`
	// Offset is the match's. Without one it is where to search on, or -1 if the file ends there.
	Offset int64 `json:"offset"`
}

// Search finds a text, whatever the case of its ASCII letters: the first that starts at or after an offset, or the last before it.
func Search(ctx context.Context, file source.File, text string, from int64, backwards bool) (Match, error) {
	if text == "" || len(text) > maxLine {
		return Match{}, errors.New("search for 1 to 600 characters")
	}
	wanted, size := lowerASCII([]byte(text)), file.Info().Size
	block := make([]byte, searchBlock+len(wanted)-1)
	from = min(max(from, 0), size)
	for range searchSize / searchBlock {
		start, end := from, min(from+searchBlock, size)
		if backwards {
			start, end = max(from-searchBlock, 0), from
		}
		if start == end || ctx.Err() != nil {
			return Match{Offset: -1}, ctx.Err()
		}
		n, err := file.ReadAt(block[:int(end-start)+len(wanted)-1], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return Match{}, err
		}
		find := bytes.Index
		if from = end; backwards {
			find, from = bytes.LastIndex, start
		}
		if at := find(lowerASCII(block[:n]), wanted); at >= 0 {
			return Match{Found: true, Offset: start + int64(at)}, nil
		}
	}
	return Match{Offset: from}, nil
}

// lowerASCII works in place, and keeps offsets, which bytes.ToLower does not.
func lowerASCII(text []byte) []byte {
	for i, c := range text {
		if c >= 'A' && c <= 'Z' {
			text[i] = c + 'a' - 'A'
		}
	}
	return text
}
