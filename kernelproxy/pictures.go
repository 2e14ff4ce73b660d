package kernelproxy

import (
	"encoding/json"
	"sync"
	"sync/atomic"
)

// pictures brings the pictures in earlier outputs up to date as each cell ends.
type pictures struct {
	// unattended is set under nbconvert and papermill, where the last cell is the last chance.
	unattended atomic.Bool

	mu       sync.Mutex
	followed []string // their Refresh lines
	// The updates after the latest cell, which every client gets.
	cell    string
	updates []*Picture
}

func (p *pictures) noteClient(request message) {
	content := struct {
		AllowStdin bool `json:"allow_stdin"`
	}{true}
	_ = json.Unmarshal(request.part(contentPart), &content)
	p.unattended.Store(!content.AllowStdin)
}

func (p *pictures) follow(added *Picture) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.followed = append(p.followed, added.Refresh)
}

// after returns the pictures that have changed by the end of a cell.
func (p *pictures) after(cell string, ask func(Request) Reply) []*Picture {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cell == p.cell {
		return p.updates
	}
	p.cell, p.updates = cell, nil
	if len(p.followed) > 0 {
		if reply := ask(Request{Follow: p.followed, Thorough: p.unattended.Load()}); reply.Error == "" {
			p.followed, p.updates = reply.Follow, reply.Updates
		}
	}
	return p.updates
}

func displayContent(data, metadata map[string]any, id string) map[string]any {
	content := map[string]any{"data": data, "metadata": struct{}{}, "transient": struct{}{}}
	if metadata != nil {
		content["metadata"] = metadata
	}
	if id != "" {
		content["transient"] = map[string]string{"display_id": id}
	}
	return content
}

// withPictures sends the updates before the status that ends a cell, since some clients listen no further.
func (c *cells) withPictures(status message) (messages [][][]byte) {
	parent := status.header(parentPart)
	if parent.Type == "execute_request" && status.text("execution_state") == "idle" && c.key.verify(status) {
		for _, picture := range c.pictures.after(parent.ID, c.ask) {
			messages = append(messages, c.key.sibling(status, "update_display_data", displayContent(picture.Data, picture.Metadata, picture.ID)))
		}
	}
	return append(messages, status.frames)
}
