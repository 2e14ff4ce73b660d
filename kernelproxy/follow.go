package kernelproxy

import (
	"context"
	"slices"
)

// followedPictures is how many of a kernel's pictures are kept current.
const followedPictures = 8

// follow holds the rules of picture-following for every kind of kernel, which only keeps the lines and
// decides when to ask. A picture that fails stays as it is and is asked for again: its board may come back.
func follow(ctx context.Context, magic Magic, request Request) (reply Reply) {
	manner := ""
	if request.Thorough {
		manner = " thorough"
	}
	// Of the outputs that show the same, the latest stands for all, since they share their display id.
	seen := map[string]bool{}
	for _, line := range slices.Backward(request.Follow) {
		if len(reply.Follow) == followedPictures {
			break
		}
		if line == "" {
			continue
		}
		answer := magic(ctx, Request{Line: line + manner, WorkDir: request.WorkDir})
		if picture := answer.Picture; picture != nil {
			if seen[picture.ID] {
				continue
			}
			seen[picture.ID], line = true, picture.Refresh
			if picture.Data != nil {
				reply.Updates = append(reply.Updates, picture)
			}
		}
		reply.Follow = append(reply.Follow, line)
	}
	slices.Reverse(reply.Follow)
	return reply
}
