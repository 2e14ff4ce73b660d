package graph

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func kerasModel(t *testing.T, data []byte) *Model {
	def, err := DecodeKeras(data)
	if err != nil {
		t.Fatal(err)
	}
	m := New(def, nil)
	if len(m.notes) > 0 {
		t.Error(m.notes)
	}
	return m
}

func expectEdges(t *testing.T, m *Model, wanted map[string]string) {
	for name, want := range wanted {
		d := details(t, m, "m/"+name)
		var inputs []string
		for _, peer := range d.Inputs.List {
			inputs = append(inputs, strings.TrimPrefix(peer.Name, "m/")+" "+peer.Shape)
		}
		if got := fmt.Sprint(strings.Join(inputs, ", "), " -> ", d.Shapes); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

// Keras 3 wrote the model. Its embedding, a Dense and two nested models are each called several times.
func TestEachKerasEdgeHasItsOwnShape(t *testing.T) {
	data, err := os.ReadFile("testdata/keras3-shared.json")
	if err != nil {
		t.Fatal(err)
	}
	m := kerasModel(t, data)
	expectEdges(t, m, map[string]string{
		"emb":                     "a ?×10 -> [?×10×8]",
		"emb (call 2)":            "b ?×20 -> [?×20×8]",
		"lstm":                    "emb ?×10×8 -> [?×10×6 ?×6 ?×6]",
		"decoder":                 "emb (call 2) ?×20×8, lstm ?×6, lstm ?×6 -> [?×6]",
		"twice (call 2)":          "twice ?×6 -> [?×6]",
		"encoder (call 2)/enc_in": "emb (call 2) ?×20×8 -> [?×?×8]",
		"encoder (call 3)/pool":   "encoder (call 3)/enc_in ?×?×8 -> [?×8]",
		"tower (call 2)/conv":     "tower (call 2)/drop ?×10×8 -> [?×8×4]",
		"head":                    "join ?×90 -> [?×3]",
	})
	if got := fmt.Sprint(names(details(t, m, "m/join").Inputs)); got != "[m/twice (call 2) m/flat m/encoder/pool m/encoder (call 2)/pool m/tower/top m/tower (call 2)/top]" {
		t.Error(got)
	}
}

func TestKeras2CountsANestedModelsCallsFromOne(t *testing.T) {
	expectEdges(t, kerasModel(t, []byte(`{"class_name": "Functional", "config": {"name": "m", "layers": [
		{"class_name": "InputLayer", "name": "in", "config": {"batch_input_shape": [null, 9, 9, 1]}, "inbound_nodes": []},
		{"class_name": "Sequential", "name": "s", "inbound_nodes": [[["in", 0, 0, {}]], [["s", 1, 0, {}]]], "config": {"layers": [
			{"class_name": "Conv2D", "config": {"name": "c", "filters": 2, "kernel_size": [3, 3], "strides": [2, 2], "padding": "valid"}}]}},
		{"class_name": "Mine", "name": "last", "config": {}, "inbound_nodes": [[["s", 2, 0, {}]]]}]}}`)),
		map[string]string{"s (call 2)/c": "s/c ?×4×4×2 -> [?×1×1×2]", "last": "s (call 2)/c ?×1×1×2 -> []"})
}

func TestNestedCallsThatMultiplyAreRefused(t *testing.T) {
	model := `{"class_name": "Dense", "inbound_nodes": [[], [], []]}`
	for range 30 {
		model = `{"class_name": "Model", "inbound_nodes": [[], [], []], "config": {"layers": [` + model + `]}}`
	}
	if _, err := DecodeKeras([]byte(model)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
}

func TestAnExactNameIsFoundFirst(t *testing.T) {
	m := kerasModel(t, []byte(`{"class_name": "Sequential", "config": [{"class_name": "Dense", "name": "dense_10"}, {"class_name": "Dense", "name": "dense_1"}]}`))
	for _, query := range []string{"dense_1", "sequential/dense_1"} {
		if found := m.Search(query); found.Total != 2 || found.List[0].Name != "Sequential/dense_1" {
			t.Error(query, found)
		}
	}
}

func TestOutputsOfWrappersAndConcatenationsHaveShapes(t *testing.T) {
	const lstm = `{"class_name": "LSTM", "config": {"units": 5, "return_sequences": true}}`
	expectEdges(t, kerasModel(t, []byte(`{"class_name": "Functional", "config": {"name": "m", "layers": [
		{"class_name": "InputLayer", "name": "in", "config": {"batch_input_shape": [null, 7, 4]}, "inbound_nodes": []},
		{"class_name": "Bidirectional", "name": "both", "config": {"merge_mode": "concat", "layer": `+lstm+`}, "inbound_nodes": [[["in", 0, 0, {}]]]},
		{"class_name": "Bidirectional", "name": "sum", "config": {"merge_mode": "sum", "layer": `+lstm+`}, "inbound_nodes": [[["in", 0, 0, {}]]]},
		{"class_name": "Concatenate", "name": "join", "config": {"axis": -1}, "inbound_nodes": [[["both", 0, 0, {}], ["sum", 0, 0, {}]]]},
		{"class_name": "TimeDistributed", "name": "each", "inbound_nodes": [[["join", 0, 0, {}]]],
			"config": {"layer": {"class_name": "Dense", "config": {"units": 3}}}}]}}`)),
		map[string]string{"join": "both ?×7×10, sum ?×7×5 -> [?×7×15]", "each": "join ?×7×15 -> [?×7×3]"})
}
