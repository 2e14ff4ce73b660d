package kernelproxy

import (
	"slices"
	"testing"
)

func TestSplitCell(t *testing.T) {
	for _, test := range []struct {
		code      string
		arguments []string
		rest      string
		found     bool
	}{
		{"%tbgo", []string{""}, "", true},
		{"# look\r\n %tensorboard\t--logdir a b \r\n", []string{"--logdir a b"}, "", true},
		{"%load_ext tensorboard\n%tbgo list\ntrain()", []string{"list"}, "\n\ntrain()", true},
		{"text = '''\n%tbgo\n'''", nil, "text = '''\n%tbgo\n'''", false},
		{"%tbgone", nil, "%tbgone", false},
		{"%load_ext autoreload", nil, "%load_ext autoreload", false},
	} {
		arguments, rest, found := splitCell(test.code)
		if !slices.Equal(arguments, test.arguments) || rest != test.rest || found != test.found {
			t.Errorf("%q gave %q, %q, %v", test.code, arguments, rest, found)
		}
	}
}

func signed(key signer, id, kind, parent string, content map[string]any) [][]byte {
	blank, _ := parseMessage([][]byte{[]byte("route"), delimiter, nil, nil, nil, []byte("{}"), nil})
	return key.with(blank, map[int]any{headerPart: header{ID: id, Type: kind}, parentPart: header{ID: parent}, contentPart: content})
}

func TestOnlySignedCellsThatTheKernelStartsRunTheMagic(t *testing.T) {
	t.Setenv("TBGO_TEST_DIR", "/data")
	var lines []string
	c := &cells{key: signer("key"), ask: func(request Request) Reply { lines = append(lines, request.Line); return Reply{} }}
	code := map[string]any{"code": "%tbgo --logdir $TBGO_TEST_DIR/$TBGO_TEST_UNSET"}
	for _, frames := range [][][]byte{signed(signer("other"), "1", "execute_request", "", code), {delimiter}, {nil}} {
		if c.toKernel(frames) != nil {
			t.Errorf("%q was passed on", frames)
		}
	}

	c.toKernel(signed(c.key, "aborted", "execute_request", "", code))
	c.fromKernel(signed(c.key, "2", "execute_reply", "aborted", map[string]any{"status": "aborted"}))
	if len(lines) > 0 {
		t.Error("an aborted cell ran")
	}

	c.toKernel(signed(c.key, "run", "execute_request", "", code))
	for range 2 { // once for each subscriber
		var kinds []string
		for _, frames := range c.fromKernel(signed(c.key, "3", "execute_input", "run", map[string]any{"code": ""})) {
			if m, _ := parseMessage(frames); c.key.verify(m) && m.header(parentPart).ID == "run" {
				kinds = append(kinds, m.header(headerPart).Type)
			}
		}
		if !slices.Equal(kinds, []string{"execute_input", "display_data"}) {
			t.Errorf("published %q", kinds)
		}
	}
	if !slices.Equal(lines, []string{"--logdir /data/$TBGO_TEST_UNSET"}) {
		t.Errorf("the magic ran with %q", lines)
	}
}
