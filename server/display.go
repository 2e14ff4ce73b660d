package server

import (
	"context"
	"fmt"
	"html"
	"net/url"
	"strings"

	"tbgo/internal/runs"
	"tbgo/internal/watch"
	"tbgo/kernelproxy"
)

// bundle is a cell's output in several forms, by MIME type. A front end shows the richest that it trusts.
type bundle = map[string]any

func plainText(text string) bundle { return bundle{"text/plain": strings.TrimRight(text, "\n")} }

// display is the output of a cell that shows a board.
func (m *magic) display(ctx context.Context, board *watch.Board, call *invocation) (kernelproxy.Reply, error) {
	if call.static {
		return static(ctx, board, call)
	}
	link, title, separator := m.link(board), describe(board.Roots()), "#"
	if len(call.settings) > 0 {
		fragment := url.Values{}
		for key, value := range call.settings {
			fragment.Set(key, value)
		}
		link, separator = link+"#"+fragment.Encode(), "&"
	}
	frame, textLink := link, link
	if m.proxied {
		frame = localPart(link)
	} else {
		frame += separator + "ticket=" + m.guard.newTicket()
		if call.Terminal {
			textLink = frame
		}
		if m.tunnel != "" {
			call.note("To reach this node from your own computer, run: " + m.tunnel)
		}
	}
	order := pictureOrder{Board: board.ID(), Settings: call.settings}
	var reply kernelproxy.Reply
	switcher := ""
	if !call.noSnapshot && !call.Terminal {
		reply.Picture, switcher = order.blank(), pictureSwitch(order.id())
	}
	reply.Data = bundle{
		"text/plain": strings.Join(append(call.notes, fmt.Sprintf("tbgo is showing %s at %s", title, textLink)), "\n"),
		"text/html":  frameHTML(frame, title, order.id(), call.height) + switcher + captionHTML(link, title, call.notes),
	}
	return reply, nil
}

// watchFrame notes on the frame before it what tbgo's page says of itself (see server/web/src/report/frame.ts), or
// that it says nothing. It goes by the clock because Firefox sends no load event for a server that is gone.
const watchFrame = `{const frame=document.currentScript.previousElementSibling,` +
	`timer=setTimeout(()=>frame.dataset.tbgo='gone',2500);frame.dataset.tbgo='live';` +
	`addEventListener('message',({source,data})=>{if(source===frame.contentWindow&&/^tbgo:/.test(data))` +
	`{clearTimeout(timer);frame.dataset.tbgo=data.slice(5)}})}`

// pictureSwitch follows a frame. It hides the picture if the frame works, and the frame if
// its server is gone. Where frames, scripts or styles are removed, the picture simply shows.
func pictureSwitch(id string) string {
	return fmt.Sprintf(`<script>%[2]s</script><style>body:has(iframe.%[1]s[data-tbgo=live]) .%[1]s-picture,`+
		`body:has(.%[1]s-picture) iframe.%[1]s[data-tbgo=gone]{display:none!important}</style>`, id, watchFrame)
}

func (m *magic) link(board *watch.Board) string { return m.address + "?board=" + board.ID() }

// localPart keeps a frame on whichever origin the notebook is opened from.
func localPart(link string) string {
	if parsed, err := url.Parse(link); err == nil {
		parsed.Scheme, parsed.User, parsed.Host = "", nil, ""
		return parsed.String()
	}
	return link
}

func frameHTML(source, title, class string, height int) string {
	return fmt.Sprintf(`<iframe src="%s" title="tbgo: %s" width="100%%" height="%d" allow="clipboard-write; fullscreen" `+
		`style="display:block;box-sizing:border-box;border:1px solid var(--jp-border-color2,#8884);border-radius:4px" class="%s"></iframe>`,
		html.EscapeString(source), html.EscapeString(title), height, class)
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

func describe(roots []runs.Root) string {
	var paths []string
	for _, root := range roots {
		paths = append(paths, root.Path)
	}
	return strings.Join(paths, ", ")
}
