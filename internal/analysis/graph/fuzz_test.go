package graph

import (
	"encoding/json"
	"testing"

	"google.golang.org/protobuf/proto"

	"tbgo/internal/format/pb"
)

// FuzzDecode checks that whatever a decoder accepts can be opened, box by box.
func FuzzDecode(f *testing.F) {
	binary, _ := proto.Marshal(defOf("a/x Placeholder", "a/y aten::add a/x ^b", "b NoOp a/y:1"))
	f.Add(binary)
	f.Add([]byte(`node { name: "a" op: "Const" input: "b" attr { key: "T" value { type: DT_FLOAT } } }`))
	f.Add([]byte(`{"class_name":"Functional","config":{"name":"m","layers":[{"class_name":"Dense","name":"d",` +
		`"config":{"name":"d","batch_shape":[null,3]},"inbound_nodes":[[["d",0,0]]]}],"input_layers":[["d",0,0]],"output_layers":[["d",0,0]]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, decode := range []func([]byte) (*pb.GraphDef, error){DecodeFile, DecodeKeras, DecodeTrace, DecodeMetaGraph} {
			def, err := decode(data)
			if err != nil {
				continue
			}
			m := New(def, nil)
			answers := []any{m.Overview()}
			for id := range m.Size() {
				details, err := m.Details(id)
				if err != nil {
					t.Fatal(err)
				}
				scope, _ := m.Scope(id) // an operation has none
				answers = append(answers, details, scope)
			}
			if _, err := json.Marshal(answers); err != nil {
				t.Fatal(err)
			}
		}
	})
}
