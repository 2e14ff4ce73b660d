package graph

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
)

const (
	shapesAttr  = "_output_shapes"
	clusterAttr = "_XlaCluster"

	maxAttrText = 1024
	maxElements = 16 // of a list or constant that are spelled out
	refOffset   = 100
)

// Attr is an attribute as text. Large values are described, not included.
type Attr struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func attrsOf(node *pb.NodeDef) []Attr {
	attrs := make([]Attr, 0, len(node.Attr))
	for key, value := range node.Attr {
		if key != shapesAttr && (key != "attr" || string(value.GetS()) != "{}") { // PyTorch's "no attributes"
			attrs = append(attrs, Attr{key, attrText(value)})
		}
	}
	slices.SortFunc(attrs, func(a, b Attr) int { return strings.Compare(a.Key, b.Key) })
	return attrs
}

func attrText(attr *pb.AttrValue) string {
	switch value := attr.GetValue().(type) {
	case *pb.AttrValue_S:
		return bytesText(value.S)
	case *pb.AttrValue_I:
		return strconv.FormatInt(value.I, 10)
	case *pb.AttrValue_F:
		return plain(value.F)
	case *pb.AttrValue_B:
		return strconv.FormatBool(value.B)
	case *pb.AttrValue_Type:
		return typeText(value.Type)
	case *pb.AttrValue_Shape:
		return shapeText(value.Shape)
	case *pb.AttrValue_Tensor:
		return tensorText(value.Tensor)
	case *pb.AttrValue_Placeholder:
		return "$" + value.Placeholder
	case *pb.AttrValue_Func:
		return value.Func.GetName()
	case *pb.AttrValue_List_:
		l := value.List
		return "[" + listText(l.S, bytesText) + listText(l.I, plain) + listText(l.F, plain) + listText(l.B, plain) +
			listText(l.Type, typeText) + listText(l.Shape, shapeText) + listText(l.Tensor, tensorText) +
			listText(l.Func, (*pb.AttrValue_Function).GetName) + "]"
	}
	return ""
}

func plain[T any](value T) string { return fmt.Sprint(value) }

func listText[T any](items []T, spell func(T) string) string {
	var parts []string
	for _, item := range items[:min(len(items), maxElements)] {
		parts = append(parts, spell(item))
	}
	if len(items) > maxElements {
		parts = append(parts, fmt.Sprintf("… %d in all", len(items)))
	}
	return strings.Join(parts, ", ")
}

func bytesText(data []byte) string {
	if !utf8.Valid(data) {
		return fmt.Sprintf("(%d bytes)", len(data))
	}
	if len(data) > maxAttrText {
		return fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(string(data[:maxAttrText]), ""), len(data))
	}
	return string(data)
}

func typeText(dtype pb.DataType) string {
	switch {
	case dtype > refOffset && dtype < 2*refOffset:
		return typeText(dtype-refOffset) + "_ref"
	case dtype == pb.DataType_DT_FLOAT:
		return "float32"
	case dtype == pb.DataType_DT_DOUBLE:
		return "float64"
	case dtype == pb.DataType_DT_HALF:
		return "float16"
	}
	return strings.ToLower(strings.TrimPrefix(dtype.String(), "DT_"))
}

func shapeText(shape *pb.TensorShape) string {
	if shape.GetUnknownRank() {
		return "?"
	}
	if len(shape.GetDim()) == 0 {
		return "scalar"
	}
	var sizes []string
	for _, dim := range shape.Dim[:min(len(shape.Dim), maxElements)] {
		if dim.Size < 0 {
			sizes = append(sizes, "?")
		} else {
			sizes = append(sizes, strconv.FormatInt(dim.Size, 10))
		}
	}
	return strings.Join(sizes, "×")
}

// elements counts a shape's elements, taking an unknown size as 1.
func elements(shape *pb.TensorShape) float64 {
	count := 1.0
	for _, dim := range shape.GetDim() {
		if dim.Size >= 0 {
			count = min(count*float64(dim.Size), 1e18)
		}
	}
	return count
}

func tensorText(t *pb.Tensor) string {
	description := typeText(t.GetDtype()) + " " + shapeText(t.GetTensorShape())
	if elements(t.GetTensorShape()) > maxElements || len(t.GetTensorContent()) > 8*maxElements {
		return fmt.Sprintf("%s (%d bytes, not shown)", description, proto.Size(t))
	}
	values := listText(t.GetFloatVal(), plain) + listText(t.GetDoubleVal(), plain) + listText(t.GetIntVal(), plain) +
		listText(t.GetInt64Val(), plain) + listText(t.GetBoolVal(), plain) + listText(t.GetStringVal(), bytesText) + contentText(t)
	if values == "" {
		return description
	}
	return description + ": " + values
}

func contentText(t *pb.Tensor) string {
	order := binary.LittleEndian
	each := func(width int, read func([]byte) any) string {
		whole := t.TensorContent[:len(t.TensorContent)/width*width]
		return listText(slices.Collect(slices.Chunk(whole, width)), func(b []byte) string { return plain(read(b)) })
	}
	switch t.GetDtype() {
	case pb.DataType_DT_FLOAT:
		return each(4, func(b []byte) any { return math.Float32frombits(order.Uint32(b)) })
	case pb.DataType_DT_DOUBLE:
		return each(8, func(b []byte) any { return math.Float64frombits(order.Uint64(b)) })
	case pb.DataType_DT_INT32:
		return each(4, func(b []byte) any { return int32(order.Uint32(b)) })
	case pb.DataType_DT_INT64:
		return each(8, func(b []byte) any { return int64(order.Uint64(b)) })
	default:
		return ""
	}
}

// DropLargeAttrs removes attributes of more than limit bytes, and lists their names under key.
func DropLargeAttrs(def *pb.GraphDef, limit int, key string) {
	nodes := slices.Clone(def.Node)
	for _, function := range def.Library.GetFunction() {
		nodes = append(nodes, function.NodeDef...)
	}
	for _, node := range nodes {
		var dropped [][]byte
		for name, value := range node.Attr {
			if proto.Size(value) > limit {
				dropped = append(dropped, []byte(name))
				delete(node.Attr, name)
			}
		}
		if len(dropped) > 0 {
			slices.SortFunc(dropped, slices.Compare)
			node.Attr[key] = &pb.AttrValue{Value: &pb.AttrValue_List_{List: &pb.AttrValue_List{S: dropped}}}
		}
	}
}
