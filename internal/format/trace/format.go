package trace

import (
	"path"
	"strings"

	"tbgo/internal/format"
	"tbgo/internal/source"
)

// Format is the format of what profilers write. A capture is read only when it is opened.
type Format struct{}

// EmptyMarker ends the name of the file by which TensorFlow says that its profiler was started.
const EmptyMarker = ".profile-empty"

// certainEndings are those of traces, and of the analyses that TensorFlow saves beside them.
var certainEndings = []string{
	"xplane.pb", "xplane.riegeli", ".trace.json", "local.trace", EmptyMarker,
	"input_pipeline.pb", "overview_page.pb", "tensorflow_stats.pb", "kernel_stats.pb", "memory_profile.json",
}

// InPluginFolder reports whether a folder is one that TensorFlow or JAX made for a capture.
func InPluginFolder(dir string) bool { return strings.HasSuffix(source.Dir(dir), "/plugins/profile") }

// Name implements format.Format.
func (Format) Name() string { return "profile" }

// Claim implements format.Format. In a capture's own folder it takes what TensorBoard's profiler reads, too.
func (Format) Claim(dir, name string) format.Claim {
	name = strings.TrimSuffix(name, ".gz")
	ending := path.Ext(name)
	if ending != ".json" && ending != ".trace" && ending != ".pb" && ending != ".riegeli" && ending != EmptyMarker && name != "trace" {
		return format.Unclaimed
	}
	for _, certain := range certainEndings {
		if strings.HasSuffix(name, certain) {
			return format.Certain
		}
	}
	switch {
	case strings.Contains(dir, "/plugins/profile/") && InPluginFolder(dir):
		return format.Certain
	case ending == ".json" || ending == ".trace":
		return format.Possible
	}
	return format.Unclaimed
}

// Parse implements format.Side. It tells Chrome traces from other JSON, and keeps their Header.
func (f Format) Parse(file format.Input) (format.SideContent, error) {
	certain := f.Claim(source.Dir(file.Path), path.Base(file.Path)) == format.Certain
	if name := strings.TrimSuffix(file.Path, ".gz"); certain && (!strings.HasSuffix(name, ".json") || InPluginFolder(source.Dir(name)) && !strings.HasSuffix(name, ".pt.trace.json")) {
		return format.SideContent{}, nil
	}
	head := readHead(source.NewReader(file))
	return format.SideContent{Foreign: !certain && !startsAsChrome(head), Header: headerOf(head)}, nil
}
