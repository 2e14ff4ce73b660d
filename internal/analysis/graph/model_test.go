package graph

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tbgo/internal/format/pb"
)

// defOf reads lines of "name op input input ...".
func defOf(lines ...string) *pb.GraphDef {
	def := &pb.GraphDef{}
	for _, line := range lines {
		words := strings.Fields(line)
		def.Node = append(def.Node, &pb.NodeDef{Name: words[0], Op: words[1], Input: words[2:]})
	}
	return def
}

// picture spells a scope's boxes in order, with those set aside in brackets.
func picture(scope Scope) string {
	var flow, aside []string
	for _, node := range scope.Nodes {
		if node.Aside == "" {
			flow = append(flow, node.Label)
		} else {
			aside = append(aside, node.Label)
		}
	}
	slices.Sort(aside)
	return fmt.Sprint(strings.Join(flow, " "), " ", aside)
}

func details(t *testing.T, m *Model, name string) Details {
	t.Helper()
	at := slices.IndexFunc(m.items, func(it *item) bool { return it.name == name })
	d, err := m.Details(at)
	if err != nil {
		t.Fatal(name, err)
	}
	return d
}

func names(peers Peers) (names []string) {
	for _, peer := range peers.List {
		names = append(names, peer.Name)
	}
	return names
}

// chain links the kinds in turn, count times: a_0 b_0 a_1 b_1 ...
func chain(count int, kinds ...string) []string {
	lines, previous := []string{"x Placeholder"}, "x"
	for i := range count {
		for _, kind := range kinds {
			name := fmt.Sprintf("%s_%d/op", kind, i)
			lines, previous = append(lines, name+" Relu "+previous), name
		}
	}
	return lines
}

func TestFirstPicture(t *testing.T) {
	hub := []string{"mask Placeholder"}
	var logged []string
	for i := range 20 {
		logged = append(logged, fmt.Sprintf("input/image_%d ImageSummary input/x", i))
	}
	for i, previous := 0, "mask"; i < 9; i++ {
		name := string(rune('a' + i))
		hub, previous = append(hub, name+" Mul mask "+previous), name
	}
	for want, lines := range map[string][]string{
		"x block[0–11] []": chain(12, "block"),
		"x conv_0 bn_0 conv_1 bn_1 conv_2 bn_2 conv_3 bn_3 conv_4 bn_4 []": chain(5, "conv", "bn"),
		"a b c d e f g h i [mask]": hub,
		"w y [gradients_1 init k loss save]": {
			"y Mul w k", "k Const", "w VariableV2", "w/Assign Assign w k", "init NoOp ^w/Assign", "save/SaveV2 SaveV2 w", "gradients_1/y Mul y", "loss ScalarSummary y",
		},
		"input y []":   append(logged, "input/x Placeholder", "y Mul input/x"),
		"gradients []": {"gradients/a Mul"},
	} {
		if got := picture(New(defOf(lines...), nil).Overview().Scopes[0]); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestFaultsAreDrawnWithANote(t *testing.T) {
	m := New(defOf("a Add b gone:1", "b Neg a", "b Abs", "c Neg b", "m Merge n", "n NextIteration m"), nil)
	overview := m.Overview()
	for i, want := range []string{"dashed outline: gone.", "from the first: b.", "through a, b."} {
		if len(overview.Notes) != 3 || !strings.HasSuffix(overview.Notes[i], want) {
			t.Fatalf("%q lacks %q", overview.Notes, want)
		}
	}
	if overview.Ops != 7 || details(t, m, "b (2)").Op != "Abs" || details(t, m, "gone").Op != missingOp {
		t.Error(overview)
	}
	if notes := New(defOf("m Merge n", "n NextIteration m"), nil).Overview().Notes; len(notes) > 0 {
		t.Error("a while loop is no fault:", notes)
	}
}

func TestLargeConstantsStayOnTheServer(t *testing.T) {
	def := defOf("big Const", "small Const", "y Add big small")
	for i, size := range []int64{1 << 20, 2} {
		def.Node[i].Attr = map[string]*pb.AttrValue{"note": stringAttr(strings.Repeat("x", int(size))), "value": {Value: &pb.AttrValue_Tensor{Tensor: &pb.Tensor{
			Dtype: pb.DataType_DT_INT32, TensorShape: &pb.TensorShape{Dim: []*pb.TensorShape_Dim{{Size: size}}}, TensorContent: make([]byte, 4*size),
		}}}}
	}
	m := New(def, nil)
	if sent, _ := json.Marshal([]any{m.Overview(), details(t, m, "big"), details(t, m, "y")}); len(sent) > 4000 {
		t.Errorf("%d bytes", len(sent))
	}
	if inputs := details(t, m, "y").Inputs.List; !strings.Contains(inputs[0].Value, "not shown") || inputs[1].Value != "int32 2: 0, 0" {
		t.Error(inputs)
	}
	DropLargeAttrs(def, 1024, "dropped")
	if len(def.Node[0].Attr) != 1 || attrText(def.Node[0].Attr["dropped"]) != "[note, value]" || len(def.Node[1].Attr) != 2 {
		t.Error(attrsOf(def.Node[0]))
	}
}

func TestALinkCountsDistinctTensors(t *testing.T) {
	m := New(defOf("s/a Split", "t/b Add s/a s/a:1", "t/c Add s/a:1 s/a:2 s/a ^s/a", "u NoOp ^t/c"), nil)
	if links := m.Overview().Scopes[0].Links; len(links) != 2 || links[0].Tensors != 3 || links[1].Tensors != 0 {
		t.Error(links)
	}
}

func TestSearchAndTrace(t *testing.T) {
	m := New(defOf("in/x Placeholder", "Net[0]/a Relu in/x", "Net[0]/b Tanh Net[0]/a", "other Neg in/x"), nil)
	for query, want := range map[string]int{"net[0": 3, "NET[0]/a": 1, "^other$|tanh": 2, "nothing": 0} {
		if got := m.Search(query); got.Total != want {
			t.Errorf("%q: %v", query, got)
		}
	}
	ids, _ := m.Upstream(details(t, m, "Net[0]/a").ID)
	var got []string
	for _, id := range ids {
		got = append(got, m.items[id].name)
	}
	if want := []string{"", "in", "in/x", "Net[0]", "Net[0]/a"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestGPUStreamsCountOnce(t *testing.T) {
	run := func(name string, micros int64) *pb.StepStats_Node {
		return &pb.StepStats_Node{NodeName: name, AllEndRelMicros: micros, Memory: []*pb.StepStats_Memory{{TotalBytes: 8}}}
	}
	m := New(defOf("s/a Mul", "s/b Mul"), &pb.StepStats{DevStats: []*pb.StepStats_Device{
		{Device: "/gpu:0", NodeStats: []*pb.StepStats_Node{run("s/a", 5), run("s/b", 1), run("s/b", 2)}},
		{Device: "/gpu:0/stream:7", NodeStats: []*pb.StepStats_Node{run("s/a:Mul", 100)}},
		{Device: "/gpu:0/stream:all", NodeStats: []*pb.StepStats_Node{run("s/a:Mul", 100)}},
	}})
	if s := details(t, m, "s"); s.Cost != (Cost{103, 24}) || !slices.Equal(s.Devices, []string{"/gpu:0"}) {
		t.Error(s.Cost, s.Devices)
	}
}

func TestKerasWiring(t *testing.T) {
	keras3, err := os.ReadFile("testdata/keras3-nested.json")
	if err != nil {
		t.Fatal(err)
	}
	keras2 := `{"class_name": "Model", "config": {"name": "m", "layers": [
		{"class_name": "InputLayer", "name": "in", "config": {"batch_input_shape": [null, 4]}, "inbound_nodes": []},
		{"class_name": "ReLU", "name": "relu", "config": {"max_value": Infinity, "note": "NaN"}, "inbound_nodes": [[["in", 0, 0, {}]]]},
		{"class_name": "TFOpLambda", "name": "add", "config": {}, "inbound_nodes": [["relu", 0, 0, {"y": ["in", 0, 0]}]]}]}}`
	for model, inputs := range map[string]map[string]string{
		string(keras3): {
			"outer/inner/a": "[outer/p]", "outer/inner/b": "[outer/q]", "outer/head/head_in": "[outer/inner/right]",
			"outer/head/two": "[outer/head/one]", "outer/sum": "[outer/inner/left outer/head/two]",
		},
		keras2: {"m/relu": "[m/in]", "m/add": "[m/relu m/in]"},
		`{"class_name": "Sequential", "config": [{"class_name": "Dense", "config": {"name": "a"}}, {"class_name": "Dense", "config": {"name": "b"}}]}`: {"Sequential/b": "[Sequential/a]"},
	} {
		def, err := DecodeFile([]byte(model))
		if err != nil {
			t.Fatal(err)
		}
		m := New(def, nil)
		for name, want := range inputs {
			if got := fmt.Sprint(names(details(t, m, name).Inputs)); got != want {
				t.Errorf("%s takes %s, want %s", name, got, want)
			}
		}
		if len(m.notes) > 0 {
			t.Error(m.notes)
		}
	}
}

func TestDecodeFile(t *testing.T) {
	const node = `node { name: "v" op: "Variable" attr { key: "T" value { type: DT_FLOAT_REF } } experimental_debug_info { } }`
	for _, text := range []string{node, "meta_info_def { } graph_def { " + node + " }"} {
		if def, err := DecodeFile([]byte(text)); err != nil || def.Node[0].Name != "v" {
			t.Error(text, err)
		}
	}
	for _, text := range []string{"", "node {", "\x89PNG", `{"a": 1}`} {
		if _, err := DecodeFile([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

// checkTree verifies what a page relies on: every op is reachable once, no scope
// is crowded, and links join children of their scope.
func checkTree(t interface{ Fatalf(string, ...any) }, m *Model, ops int) {
	found := 0
	for queue := []int{0}; len(queue) > 0; queue = queue[1:] {
		scope, _ := m.Scope(queue[0])
		children := map[int]bool{Border: true}
		for _, node := range scope.Nodes {
			if children[node.ID] = true; node.Kind != KindOp {
				queue = append(queue, node.ID)
			} else if node.Op != missingOp {
				found++
			}
		}
		if len(scope.Nodes) > maxShown+30 || slices.ContainsFunc(scope.Links, func(l Link) bool { return !children[l.From] || !children[l.To] }) {
			t.Fatalf("scope %d: %d nodes, links %v", scope.ID, len(scope.Nodes), scope.Links)
		}
	}
	if found != ops {
		t.Fatalf("%d of %d ops are reachable", found, ops)
	}
}

func TestAnyGraphMakesASoundTree(t *testing.T) {
	name := rapid.StringMatching(`((a|b_[0-7]|save|gradients|)/){0,2}(x|a|n_[0-9]|init|)`)
	rapid.Check(t, func(t *rapid.T) {
		def := &pb.GraphDef{}
		for range rapid.IntRange(0, 60).Draw(t, "nodes") {
			def.Node = append(def.Node, &pb.NodeDef{
				Name: name.Draw(t, "name"), Input: rapid.SliceOfN(name, 0, 3).Draw(t, "inputs"),
				Op: rapid.SampledFrom([]string{"Const", "Add", "NoOp", "aten::add", "prim::ListConstruct"}).Draw(t, "op"),
			})
		}
		m := New(def, nil)
		checkTree(t, m, len(def.Node))
		for id := range m.items {
			if _, err := m.Details(id); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestCrowdedScopesAreDivided(t *testing.T) {
	checkTree(t, New(defOf(chain(1500, "conv", "bn")...), nil), 3001)
	checkTree(t, New(defOf(chain(3000, "conv")...), nil), 3001)
}

func BenchmarkArrange(b *testing.B) {
	def := defOf(chain(25_000, "conv", "bn")...)
	for b.Loop() {
		New(def, nil).Overview()
	}
}

func TestAFunctionsNamedOutputsDoNotBorrowTheFirstOnesShape(t *testing.T) {
	def := defOf("norm FusedBatchNormV3", "use Pack norm:y:0 norm:batch_mean:0")
	shapes := &pb.AttrValue_List{Shape: []*pb.TensorShape{dimensions{8, 3}.proto(), dimensions{3}.proto()}}
	def.Node[0].Attr = map[string]*pb.AttrValue{shapesAttr: {Value: &pb.AttrValue_List_{List: shapes}}}
	m := New(def, nil)
	inputs, link := details(t, m, "use").Inputs.List, m.Overview().Scopes[0].Links[0]
	if inputs[0].Shape != "8×3" || inputs[1].Shape != "" || link.Tensors != 2 {
		t.Error(inputs, link)
	}
}

func TestALaterCallOfAModuleTakesItsWeightsAlong(t *testing.T) {
	m := New(defOf("a aten::a", "b aten::b", "Embedding[e]/weight/w prim::GetAttr", "Embedding[e]/weight/w.1 prim::GetAttr",
		"Embedding[e]/x aten::embedding Embedding[e]/weight/w a", "Embedding[e]/y aten::embedding Embedding[e]/weight/w.1 b"), nil)
	if got := fmt.Sprint(names(details(t, m, "Embedding[e]").Outputs), names(details(t, m, "Embedding[e] (call 2)").Inputs)); got != "[] [b]" {
		t.Error(got)
	}
}
