package checkpoint

import (
	"path"
	"regexp"
	"strings"
)

var slotName = regexp.MustCompile(`^(?i:adam\w*|nadam\w*|lamb\w*|momentum|rms\w*|ada(grad|delta|max|factor)\w*|ftrl|accum\w*|linear|m|v|vhat|mg)(_\d+)?$`)

// IsOptimizerState reports whether a variable is an optimizer's running figure for another, and no weight of the model.
func (b *Bundle) IsOptimizerState(v Variable) bool {
	if strings.Contains(v.Name, ".OPTIMIZER_SLOT") || strings.Contains("/"+v.Name, "/optimizer/_variables/") {
		return true
	}
	// TensorFlow 1 names it SCOPE/VARIABLE/SLOT, where the scope is the optimizer's and may be empty.
	for owner, more := path.Dir(v.Name), slotName.MatchString(path.Base(v.Name)); more; _, owner, more = strings.Cut(owner, "/") {
		if other, found := b.Variable(owner); found && other.Rows == v.Rows && other.Cols == v.Cols {
			return true
		}
	}
	return false
}
