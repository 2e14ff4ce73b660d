package server

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"tbgo/internal/logdir"
)

// bundle is a cell's output in several forms, by MIME type. A front end shows the richest that it trusts.
type bundle = map[string]any

func plainText(text string) bundle { return bundle{"text/plain": strings.TrimRight(text, "\n")} }

// display is the output of a cell that shows a board.
func (m *magic) display(board *logdir.Board, call *invocation) bundle {
	link, title := m.link(board), describe(board.Roots())
	frame, textLink := link, link
	if m.proxied {
		frame = localPart(link)
	} else {
		frame += "#ticket=" + m.guard.newTicket()
		if call.Terminal {
			textLink = frame
		}
		if m.tunnel != "" {
			call.note("To reach this node from your own computer, run: " + m.tunnel)
		}
	}
	return bundle{
		"text/plain": strings.Join(append(call.notes, fmt.Sprintf("tbgo is showing %s at %s", title, textLink)), "\n"),
		"text/html":  frameHTML(frame, title, call.height) + captionHTML(link, title, call.notes),
	}
}

func (m *magic) link(board *logdir.Board) string { return m.address + "?board=" + board.ID() }

// localPart keeps a frame on whichever origin the notebook is opened from.
func localPart(link string) string {
	if parsed, err := url.Parse(link); err == nil {
		return parsed.RequestURI()
	}
	return link
}

func frameHTML(source, title string, height int) string {
	return fmt.Sprintf(`<iframe src="%s" title="tbgo: %s" width="100%%" height="%d" allow="clipboard-write; fullscreen" `+
		`style="display:block;box-sizing:border-box;border:1px solid var(--jp-border-color2,#8884);border-radius:4px"></iframe>`,
		html.EscapeString(source), html.EscapeString(title), height)
}

// captionHTML is what remains in a notebook that is not trusted, where frames are removed.
func captionHTML(link, title string, notes []string) string {
	caption := fmt.Sprintf(`<a href="%s" target="_blank" rel="noopener">Open in a new tab</a> &middot; <code>%s</code>`,
		html.EscapeString(link), html.EscapeString(title))
	for _, note := range notes {
		caption += "<br>" + html.EscapeString(note)
	}
	return `<p class="tex2jax_ignore mathjax_ignore" style="margin:4px 0;font-size:12px">` + caption + "</p>"
}

func (m *magic) listing() bundle {
	open := m.app.boards.list()
	if len(open) == 0 {
		return plainText("No board is open.")
	}
	text := "Open boards:"
	for _, board := range open {
		text += fmt.Sprintf("\n  - %s: %s (%s)", board.ID(), describe(board.Roots()), m.link(board))
	}
	return plainText(text)
}

func describe(roots []logdir.Root) string {
	var paths []string
	for _, root := range roots {
		paths = append(paths, root.Path)
	}
	return strings.Join(paths, ", ")
}
