package kernelproxy

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

var delimiter = []byte("<IDS|MSG>")

// The signed frames of a Jupyter message, in their order after the signature.
const (
	headerPart = iota
	parentPart
	metadataPart
	contentPart
	signedParts
)

type header struct {
	ID       string `json:"msg_id"`
	Type     string `json:"msg_type"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Version  string `json:"version"`
}

// message is a view of frames in Jupyter's wire format.
type message struct {
	frames    [][]byte
	signature int // its index in frames
}

func parseMessage(frames [][]byte) (message, bool) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	return message{frames, at + 1}, at >= 0 && len(frames) >= at+2+signedParts
}

func (m message) part(which int) []byte { return m.frames[m.signature+1+which] }

func (m message) header(which int) (h header) {
	_ = json.Unmarshal(m.part(which), &h) // A header that does not parse matches nothing.
	return h
}

func (m message) text(field string) (value string) {
	var content map[string]json.RawMessage
	if json.Unmarshal(m.part(contentPart), &content) == nil {
		_ = json.Unmarshal(content[field], &value)
	}
	return value
}

// signer holds a connection's key. An empty one turns signatures off, as in Jupyter.
type signer []byte

func (key signer) signatureOf(m message) []byte {
	if len(key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, key)
	for which := range signedParts {
		mac.Write(m.part(which))
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (key signer) verify(m message) bool {
	return len(key) == 0 || hmac.Equal(key.signatureOf(m), m.frames[m.signature])
}

// amend returns a signed copy of m with some fields of its content replaced.
func (key signer) amend(m message, fields map[string]any) [][]byte {
	content := map[string]any{}
	decoder := json.NewDecoder(bytes.NewReader(m.part(contentPart)))
	decoder.UseNumber()
	_ = decoder.Decode(&content)
	maps.Copy(content, fields)
	return key.with(m, map[int]any{contentPart: content})
}

// sibling returns a new message with m's routing and parent.
func (key signer) sibling(m message, kind string, content map[string]any) [][]byte {
	h := m.header(headerPart)
	h.ID, h.Type, h.Date = rand.Text(), kind, time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
	return key.with(m, map[int]any{headerPart: h, contentPart: content})
}

func (key signer) with(m message, parts map[int]any) [][]byte {
	m.frames = slices.Clone(m.frames)
	for which, value := range parts {
		m.frames[m.signature+1+which], _ = json.Marshal(value)
	}
	m.frames[m.signature] = key.signatureOf(m)
	return m.frames
}
