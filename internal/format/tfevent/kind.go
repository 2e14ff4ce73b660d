package tfevent

// Kind is what a tag holds. It is the name of the TensorBoard plugin that shows it.
type Kind string

// The kinds that tbgo shows. A log may name others.
const (
	Unknown       Kind = "" // a tensor that came without metadata
	Scalars       Kind = "scalars"
	Images        Kind = "images"
	Audio         Kind = "audio"
	Histograms    Kind = "histograms"
	Text          Kind = "text"
	PRCurves      Kind = "pr_curves"
	Mesh          Kind = "mesh"
	CustomScalars Kind = "custom_scalars"
	HParams       Kind = "hparams"

	Graphs            Kind = "graphs"
	MetaGraphs        Kind = "graph_meta_graph"
	TaggedRunMetadata Kind = "graph_tagged_run_metadata"
	RunMetadata       Kind = "graph_run_metadata"
	RunMetadataGraph  Kind = "graph_run_metadata_graph"
	KerasModel        Kind = "graph_keras_model"
)

// The tags given to graphs, which have none in the file.
const (
	GraphTag     = "__run_graph__"
	MetaGraphTag = "__meta_graph__"
)

// Meta is what a tag's first value says about it.
type Meta struct {
	DisplayName string
	Description string // Markdown
	Content     string // the plugin's own message
}
