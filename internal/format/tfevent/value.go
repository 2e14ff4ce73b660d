package tfevent

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format"
	"tbgo/internal/format/pb"
	"tbgo/internal/format/tensor"
	"tbgo/internal/util/memlimit"
)

// Limits on one value.
const (
	maxStrings = 1 << 16
	maxBuckets = 1 << 17
	// maxCurveNumbers is six rows of 100,000 thresholds.
	maxCurveNumbers = 600_000
	// maxMeshNumbers is the most in one part at one step, over the whole batch.
	maxMeshNumbers = 6 << 20
)

// ReadValue implements format.Log. It checks the record's checksums again.
func (Format) ReadValue(ctx context.Context, file format.Input, at format.Address) (format.Value, error) {
	// Decoding copies the payload once.
	payload, err := readRecord(file, file.Info().Size, at.Ref.Offset(), func(length int) error {
		return memlimit.Reserve(ctx, 2*int64(length), fmt.Sprintf("a value of %d MB", length>>20))
	})
	var event Event
	if err == nil {
		err = event.Parse(payload)
	}
	if err != nil {
		return format.Value{}, fmt.Errorf("at offset %d: %w", at.Ref.Offset(), err)
	}
	skip := at.Ref.Occurrence()
	for i := range event.Items {
		item := &event.Items[i]
		if event.Step != at.Step || format.EscapeInvalid(string(item.Tag)) != at.Tag {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}
		value, err := item.Value()
		if err != nil {
			return format.Value{}, err
		}
		return DecodeValue(value, at.Kind)
	}
	return format.Value{}, format.ErrChanged
}

// DecodeValue gives the one normal form of every writer's encoding of a kind.
func DecodeValue(value *pb.Value, kind format.Kind) (out format.Value, err error) {
	switch kind {
	case format.Images:
		out.Samples, err = decodeImages(value)
	case format.Audio:
		out.Samples, err = decodeClips(value)
	case format.Histograms:
		out.Buckets, err = decodeHistogram(value)
	case format.PRCurves:
		out.Shape = tensor.Shape(value.GetTensor())
		out.Numbers, err = tensor.Numbers(value.GetTensor(), maxCurveNumbers)
	case format.Mesh:
		out.Shape = tensor.Shape(value.GetTensor())
		out.Numbers, err = tensor.Numbers(value.GetTensor(), maxMeshNumbers)
	case format.CustomScalars:
		out.Layout, err = decodeLayout(value)
	default:
		out.Cells, out.Shape, err = stringsOf(value)
	}
	return out, err
}

// stringsOf returns the elements and the shape of a tensor of strings, if they agree.
func stringsOf(value *pb.Value) ([][]byte, []int64, error) {
	strings := value.GetTensor()
	if strings.GetDtype() != pb.DataType_DT_STRING {
		return nil, nil, errors.New("the value is not a tensor of strings")
	}
	count, err := tensor.Elements(strings, maxStrings)
	if err != nil {
		return nil, nil, err
	}
	shape, elements := tensor.Shape(strings), strings.GetStringVal()
	if len(elements) == 0 && count == 1 { // protobuf writers may leave out a lone empty string
		elements = [][]byte{nil}
	}
	if len(elements) != count {
		return nil, nil, fmt.Errorf("the tensor's shape %v needs %d strings, but it holds %d", shape, count, len(elements))
	}
	return elements, shape, nil
}

func decodeImages(value *pb.Value) (images []format.Sample, err error) {
	if value.GetImage() != nil {
		return []format.Sample{{Data: value.GetImage().GetEncodedImageString()}}, nil
	}
	cells, _, err := stringsOf(value)
	for _, cell := range cells[min(2, len(cells)):] { // width and height come first
		images = append(images, format.Sample{Data: cell})
	}
	return images, err
}

func decodeClips(value *pb.Value) (clips []format.Sample, err error) {
	if value.GetAudio() != nil {
		return []format.Sample{{Data: value.GetAudio().GetEncodedAudioString()}}, nil
	}
	cells, shape, err := stringsOf(value)
	switch {
	case err != nil:
		return nil, err
	case len(shape) == 2 && shape[1] == 2:
		for ; len(cells) > 0; cells = cells[2:] {
			clips = append(clips, format.Sample{Data: cells[0], Label: string(cells[1])})
		}
	case len(shape) == 1:
		for _, cell := range cells {
			clips = append(clips, format.Sample{Data: cell})
		}
	default:
		return nil, fmt.Errorf("audio needs a tensor of shape [k 2] or [k], and this has %v", shape)
	}
	return clips, nil
}

func decodeHistogram(value *pb.Value) ([]format.Bucket, error) {
	if value.GetHisto() != nil {
		return decodeLegacyHistogram(value)
	}
	if shape := tensor.Shape(value.GetTensor()); len(shape) != 2 || shape[1] != 3 {
		return nil, fmt.Errorf("a histogram needs a tensor of shape [k 3], and this has %v", shape)
	}
	numbers, err := tensor.Numbers(value.GetTensor(), 3*maxBuckets)
	buckets := make([]format.Bucket, len(numbers)/3)
	for i := range buckets {
		buckets[i] = format.Bucket{Left: numbers[3*i], Right: numbers[3*i+1], Count: numbers[3*i+2]}
	}
	return buckets, err
}

// decodeLegacyHistogram drops the empty buckets at both ends, and moves the outer edges to the true extremes.
func decodeLegacyHistogram(value *pb.Value) (buckets []format.Bucket, err error) {
	histo := value.GetHisto()
	limits, counts := histo.GetBucketLimit(), histo.GetBucket()
	if len(limits) != len(counts) {
		return nil, fmt.Errorf("the histogram has %d bucket limits for %d counts", len(limits), len(counts))
	}
	if len(counts) > maxBuckets {
		return nil, fmt.Errorf("the histogram has %d buckets, more than the limit of %d", len(counts), maxBuckets)
	}
	for len(counts) > 0 && counts[len(counts)-1] == 0 {
		counts = counts[:len(counts)-1]
	}
	for i, count := range counts {
		if count != 0 || len(buckets) > 0 {
			buckets = append(buckets, format.Bucket{Left: limits[max(i-1, 0)], Right: limits[i], Count: count})
		}
	}
	if len(buckets) > 0 {
		buckets[0].Left, buckets[len(buckets)-1].Right = histo.GetMin(), histo.GetMax()
	}
	return buckets, nil
}

func decodeLayout(value *pb.Value) (*format.Layout, error) {
	var logged pb.Layout
	if cells := value.GetTensor().GetStringVal(); len(cells) > 0 {
		if err := proto.Unmarshal(cells[0], &logged); err != nil {
			return nil, err
		}
	}
	layout := new(format.Layout)
	for _, category := range logged.GetCategory() {
		charts := []format.LayoutChart{}
		for _, chart := range category.GetChart() {
			charts = append(charts, layoutChartOf(chart))
		}
		layout.Categories = append(layout.Categories, format.LayoutCategory{Title: category.GetTitle(), Charts: charts, Closed: category.GetClosed()})
	}
	return layout, nil
}

func layoutChartOf(logged *pb.Layout_Chart) format.LayoutChart {
	chart := format.LayoutChart{Title: logged.GetTitle()}
	if multiline := logged.GetMultiline(); multiline != nil {
		chart.Multiline = &format.LayoutMultiline{Patterns: append([]string{}, multiline.GetTag()...)}
	}
	if margin := logged.GetMargin(); margin != nil {
		chart.Margin = &format.LayoutMargin{Series: []format.LayoutBand{}}
		for _, band := range margin.GetSeries() {
			chart.Margin.Series = append(chart.Margin.Series, format.LayoutBand{Value: band.GetValue(), Lower: band.GetLower(), Upper: band.GetUpper()})
		}
	}
	return chart
}
