package setting

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync"
)

// The text tags under which programs log all of their settings.
const (
	TrainerTag = "args"
	TableTag   = "hyperparameters"
)

// secretName passes over a tokenizer's pad_token and the like.
var secretName = regexp.MustCompile(`(?i)(password|passwd|secret|credentials?|(api|access|secret|private|wandb)[-_.]?key|` +
	`(hf|hub|huggingface|auth|access|api|session|bearer|bot|github|slack|wandb|neptune)[-_.]?token|(^|[./])token)$`)

// Mask hides the values of settings that are named like credentials, which scripts log along with their other
// arguments. Equal values stay equal, and different ones different. The zero value is ready, also for concurrent use.
type Mask struct {
	lock     sync.Mutex
	isSecret map[string]bool // Every run has the same names, and the pattern is slow.
	standIns map[string]string
}

// Covers reports whether a name is that of a credential.
func (m *Mask) Covers(name string) bool {
	m.lock.Lock()
	defer m.lock.Unlock()
	return m.covers(name)
}

func (m *Mask) covers(name string) bool {
	if m.isSecret == nil {
		m.isSecret, m.standIns = map[string]bool{}, map[string]string{}
	}
	isSecret, judged := m.isSecret[name]
	if !judged {
		isSecret = secretName.MatchString(name)
		m.isSecret[name] = isSecret
	}
	return isSecret
}

// Hide returns a changed copy and the names that it hid, or else the values themselves. A nil mask hides nothing.
func (m *Mask) Hide(values Values) (_ Values, hidden []string) {
	if m == nil {
		return values, nil
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	for name, value := range values {
		if _, isSwitch := value.(bool); m.covers(name) && !isSwitch && Format(value) != "" && Format(value) != None {
			hidden = append(hidden, name)
		}
	}
	if len(hidden) > 0 {
		values = maps.Clone(values)
	}
	slices.Sort(hidden)
	for _, name := range hidden {
		text := Format(values[name])
		if m.standIns[text] == "" {
			m.standIns[text] = fmt.Sprintf("(hidden %d)", len(m.standIns)+1)
		}
		values[name] = m.standIns[text]
	}
	return values, hidden
}
