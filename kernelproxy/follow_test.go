package kernelproxy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// drawing answers "ID changed", "ID same" and "ID broken", and notes what it was asked.
func drawing(asked *[]string) Magic {
	return func(_ context.Context, request Request) Reply {
		*asked = append(*asked, request.Line)
		words := strings.Fields(request.Line)
		picture := &Picture{ID: words[0], Refresh: words[0] + " same"}
		switch words[1] {
		case "broken":
			return Reply{Error: "no such board"}
		case "changed":
			picture.Data = map[string]any{"text/plain": request.Line}
		}
		return Reply{Picture: picture}
	}
}

func TestFollowingUpdatesEachChangedPictureOnceAndKeepsOneThatFails(t *testing.T) {
	var asked []string
	reply := follow(t.Context(), drawing(&asked), Request{Follow: []string{"a changed", "b broken", "c same", "a changed"}})
	if !slices.Equal(reply.Follow, []string{"b broken", "c same", "a same"}) || reply.Error != "" {
		t.Errorf("got %+v", reply)
	}
	if len(reply.Updates) != 1 || reply.Updates[0].ID != "a" {
		t.Errorf("the updates are %+v", reply.Updates)
	}
}

func TestOnlyTheLatestPicturesAreFollowed(t *testing.T) {
	var lines, asked []string
	for i := range followedPictures + 3 {
		lines = append(lines, fmt.Sprint(i, " same"))
	}
	reply := follow(t.Context(), drawing(&asked), Request{Follow: lines, Thorough: true})
	if !slices.Equal(reply.Follow, lines[3:]) || len(asked) != followedPictures || !strings.HasSuffix(asked[0], " thorough") {
		t.Errorf("asked %q, and follows %q", asked, reply.Follow)
	}
}

func TestAKernelKeepsItsPicturesWhileTheServerIsAway(t *testing.T) {
	var followed pictures
	var asked []string
	followed.follow(&Picture{Refresh: "a changed"})
	if updates := followed.after("first cell", func(Request) Reply { return Reply{Error: "no server"} }); updates != nil {
		t.Errorf("got %v", updates)
	}
	ask := func(request Request) Reply { return follow(t.Context(), drawing(&asked), request) }
	for range 2 { // Each client is told, and the server is asked once.
		if updates := followed.after("second cell", ask); len(updates) != 1 || len(asked) != 1 {
			t.Errorf("got %v after asking %q", updates, asked)
		}
	}
}
