package media

import (
	"errors"
	"fmt"

	"tbgo/internal/format/pb"
	"tbgo/internal/format/tfevent"
)

// maxStrings is the most elements in a tensor of strings.
const maxStrings = 1 << 16

// stringsOf returns the elements and the shape of a tensor of strings, if they agree.
func stringsOf(value *pb.Value) ([][]byte, []int64, error) {
	tensor := value.GetTensor()
	if tensor.GetDtype() != pb.DataType_DT_STRING {
		return nil, nil, errors.New("the value is not a tensor of strings")
	}
	count, err := tfevent.Elements(tensor, maxStrings)
	if err != nil {
		return nil, nil, err
	}
	shape, elements := tfevent.Shape(tensor), tensor.GetStringVal()
	if len(elements) == 0 && count == 1 { // protobuf writers may leave out a lone empty string
		elements = [][]byte{nil}
	}
	if len(elements) != count {
		return nil, nil, fmt.Errorf("the tensor's shape %v needs %d strings, but it holds %d", shape, count, len(elements))
	}
	return elements, shape, nil
}

func noSample(sample, count int) error {
	return MissingError(fmt.Sprintf("there is no sample %d: this step has %d", sample, count))
}
