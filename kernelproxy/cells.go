package kernelproxy

import (
	"os"
	"slices"
	"strings"
	"sync"
	"tbgo/internal/util/shellwords"
)

// rememberedCells is how many %tbgo cells may wait in a kernel's queue.
const rememberedCells = 256

// cells answers %tbgo lines. The kernel still gets each such cell, with those
// lines blanked, so that the cell takes its turn, is counted, and is aborted
// after an earlier error like any other.
type cells struct {
	key signer
	ask func(Request) Reply

	pictures pictures

	mu     sync.Mutex
	recent []*cell
}

type cell struct {
	id      string
	code    string
	replies func() []Reply // runs the magic, once for all clients
}

// splitCell takes the magic's lines from the top of a cell. Further down they could be part of a string.
func splitCell(code string) (arguments []string, rest string, found bool) {
	lines := strings.Split(code, "\n")
	for index, line := range lines {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
			continue
		case words[0] == "%tbgo" || words[0] == "%tensorboard":
			arguments = append(arguments, strings.TrimSpace(strings.TrimSpace(line)[len(words[0]):]))
		case len(words) > 1 && (words[0] == "%load_ext" || words[0] == "%reload_ext") &&
			(words[1] == "tbgo" || words[1] == "tensorboard"):
		default:
			return arguments, strings.Join(lines, "\n"), found
		}
		lines[index], found = "", true
	}
	return arguments, "", found
}

// toKernel returns the frames to forward, or none for a message that is not signed with the key.
func (c *cells) toKernel(frames [][]byte) [][][]byte {
	m, ok := parseMessage(frames)
	if !ok || !c.key.verify(m) {
		return nil
	}
	h := m.header(headerPart)
	if h.Type != "execute_request" {
		return unchanged(frames)
	}
	c.pictures.noteClient(m)
	code := m.text("code")
	arguments, rest, found := splitCell(code)
	if !found {
		return unchanged(frames)
	}
	c.remember(&cell{id: h.ID, code: code, replies: sync.OnceValue(func() (replies []Reply) {
		for _, line := range arguments {
			reply := c.ask(Request{Line: shellwords.Expand(line), Kernel: os.Getpid()})
			replies = append(replies, reply)
			if reply.Picture != nil {
				c.pictures.follow(reply.Picture)
			}
		}
		return replies
	})})
	return unchanged(c.key.amend(m, map[string]any{"code": rest}))
}

// fromKernel adds the magic's output once the kernel starts on its cell, and its failure to the cell's reply.
func (c *cells) fromKernel(frames [][]byte) [][][]byte {
	m, ok := parseMessage(frames)
	if !ok {
		return unchanged(frames)
	}
	kind := m.header(headerPart).Type
	if kind == "status" {
		return c.withPictures(m)
	}
	if kind != "execute_input" && kind != "execute_reply" {
		return unchanged(frames)
	}
	cell := c.find(m.header(parentPart).ID)
	if cell == nil || !c.key.verify(m) {
		return unchanged(frames)
	}
	if kind == "execute_input" {
		return append(unchanged(c.key.amend(m, map[string]any{"code": cell.code})), c.outputs(m, cell)...)
	}
	if m.text("status") == "ok" {
		for _, reply := range cell.replies() {
			if reply.Error != "" {
				return unchanged(c.key.amend(m, errorContent(reply)))
			}
		}
	}
	return unchanged(frames)
}

func (c *cells) outputs(input message, cell *cell) (outputs [][][]byte) {
	for _, reply := range cell.replies() {
		if reply.Error != "" {
			outputs = append(outputs, c.key.sibling(input, "error", errorContent(reply)))
		} else {
			outputs = append(outputs, c.key.sibling(input, "display_data", displayContent(reply.Data, reply.Metadata, "")))
		}
		if picture := reply.Picture; picture != nil {
			outputs = append(outputs, c.key.sibling(input, "display_data", displayContent(picture.Data, picture.Metadata, picture.ID)))
		}
	}
	return outputs
}

func errorContent(reply Reply) map[string]any {
	return map[string]any{"status": "error", "ename": "tbgo", "evalue": reply.Error, "traceback": []string{"tbgo: " + reply.Error}}
}

func unchanged(frames [][]byte) [][][]byte { return [][][]byte{frames} }

func (c *cells) remember(added *cell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.recent = append(c.recent[max(0, len(c.recent)+1-rememberedCells):], added)
}

func (c *cells) find(id string) *cell {
	c.mu.Lock()
	defer c.mu.Unlock()
	if index := slices.IndexFunc(c.recent, func(known *cell) bool { return known.id == id }); index >= 0 {
		return c.recent[index]
	}
	return nil
}
