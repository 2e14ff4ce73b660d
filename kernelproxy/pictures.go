package kernelproxy

import (
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
)

// followedPictures is how many of a kernel's pictures are kept current.
const followedPictures = 8

// pictures brings the pictures in earlier outputs up to date as each cell ends.
type pictures struct {
	// unattended is set under nbconvert and papermill, where the last cell is the last chance.
	unattended atomic.Bool

	mu       sync.Mutex
	followed []*Picture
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
	p.followed = append(slices.DeleteFunc(p.followed, func(old *Picture) bool { return old.ID == added.ID }), added)
	p.followed = p.followed[max(len(p.followed)-followedPictures, 0):]
}

// after returns the pictures that have changed by the end of a cell.
func (p *pictures) after(cell string, magic func(line string) Reply) []*Picture {
	p.mu.Lock()
	defer p.mu.Unlock()
	if cell == p.cell {
		return p.updates
	}
	p.cell, p.updates = cell, nil
	manner := ""
	if p.unattended.Load() {
		manner = " thorough"
	}
	var kept []*Picture
	for _, picture := range p.followed {
		reply := magic(picture.Refresh + manner)
		if reply.Picture != nil {
			if picture = reply.Picture; picture.Data != nil {
				p.updates = append(p.updates, picture)
			}
		}
		if reply.Error == "" {
			kept = append(kept, picture)
		}
	}
	p.followed = kept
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
		for _, picture := range c.pictures.after(parent.ID, c.magic) {
			messages = append(messages, c.key.sibling(status, "update_display_data", displayContent(picture.Data, nil, picture.ID)))
		}
	}
	return append(messages, status.frames)
}
