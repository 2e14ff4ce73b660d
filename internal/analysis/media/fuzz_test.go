package media

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
)

func FuzzImagesAndClips(f *testing.F) {
	f.Add(wav(1, 1, 16, make([]byte, 40)))
	f.Add(wav(3, 2, 32, make([]byte, 40)))
	f.Add(pngOf(4))
	f.Add([]byte("BM" + strings.Repeat("\x28\x00\x00\x00", 8)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if wave, err := Outline(data); err == nil && (len(wave.Peaks) > 2*waveformColumns || math.IsNaN(wave.Seconds)) {
			t.Errorf("the waveform is %+v", wave)
		}
		if contentType, err := CheckImage(data); err == nil && (!strings.HasPrefix(contentType, "image/") || strings.Contains(contentType, "svg")) {
			t.Errorf("it passed as %s", contentType)
		}
	})
}

// Whatever decodes must also be drawable, and fit in JSON, which has no NaN.
func FuzzHistogramsAndTexts(f *testing.F) {
	f.Add(doubles([]int64{2, 3}, 0, 1, 5, 1, 1e308, 1))
	f.Add(doubles([]int64{2, 3}, math.Inf(-1), 0, 1e308, 0, 0, 1e308))
	f.Add(texts([]int64{1, 2, 2}, "a", "b", "c", "d"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var value pb.Value
		if proto.Unmarshal(data, &value) != nil {
			return
		}
		if text, err := tfevent.DecodeValue(&value, format.Text); err == nil {
			if head, _ := documentOf(text).Head(100); len(head.Plain()) > 100 {
				t.Errorf("the head is %q", head.Plain())
			}
		}
		decoded, err := tfevent.DecodeValue(&value, format.Histograms)
		if err != nil {
			return
		}
		h, err := checkedHistogram(decoded.Buckets)
		if err == nil {
			h = h.drawable()
		}
		if err != nil || len(h) == 0 {
			return
		}
		span := usualSpan([]Span{h.body()}).roomy()
		if _, err := json.Marshal([]any{span, h.Rebin(span, 7)}); err != nil {
			t.Errorf("%v: %v", h, err)
		}
	})
}
