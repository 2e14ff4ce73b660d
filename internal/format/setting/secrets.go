package setting

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// The text tags under which programs log all of their settings.
const (
	TrainerTag = "args"
	TableTag   = "hyperparameters"
)

// secretName passes over a tokenizer's pad_token and the like.
var secretName = regexp.MustCompile(`(?i)(password|passwd|secret|credentials?|(api|access|secret|private|wandb|openai)[-_.]?key|webhook([-_.]?url)?|` +
	`(hf|hub|huggingface|auth|access|api|session|bearer|bot|git(hub|lab)|slack|telegram|wandb|neptune|tracking)[-_.]?token|(^|[./])token)$|` +
	`(^|[./])(secrets|credentials|api_keys)[./]`)

var (
	// namedValue finds the names in a text that holds settings of its own: a printed dictionary, a table, a command or a query.
	namedValue = regexp.MustCompile(`[\w.-]+['"*\x60]* *[:=|]|--[\w.-]+['"]?[, ]`)
	// noValue matches what follows a name that is not set.
	noValue = regexp.MustCompile(`(?i)^\s*(none\b|null\b|true\b|false\b|''|""|[,&}|]|$)`)
	// bareSecret is the password in a URL, or a token that shows by its start whose it is.
	bareSecret = regexp.MustCompile(`://[^\s/:@]*:[^\s/@]+@|\b(hf_|sk-(proj-|ant-)?|gh[pousr]_|github_pat_|wandb_v1_)[A-Za-z0-9]{20}`)
)

// HoldsSecret looks into a text whose own name says nothing. MLflow, for one, keeps a whole dictionary as one text.
func HoldsSecret(text string) bool {
	const shortestToken = 23
	if len(text) < shortestToken && !strings.ContainsAny(text, ":=| ") {
		return false
	}
	for _, at := range namedValue.FindAllStringIndex(text, -1) {
		if name := strings.Trim(text[at[0]:at[1]], "-'\"*`:=|, "); secretName.MatchString(name) && !noValue.MatchString(text[at[1]:]) {
			return true
		}
	}
	return bareSecret.MatchString(text)
}

// Mask hides the values of settings that are named like credentials or hold one, which scripts log along with their
// other arguments. Equal values stay equal, and different ones different. The zero value is ready, also for concurrent use.
type Mask struct {
	lock     sync.Mutex
	isSecret map[string]bool // Every run has the same names, and the pattern is slow.
	holds    map[string]bool // Most values recur too.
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
		m.isSecret, m.holds, m.standIns = map[string]bool{}, map[string]bool{}, map[string]string{}
	}
	isSecret, judged := m.isSecret[name]
	if !judged {
		isSecret = secretName.MatchString(name)
		m.isSecret[name] = isSecret
	}
	return isSecret
}

func (m *Mask) hides(name string, value Value) bool {
	if m.covers(name) {
		_, isSwitch := value.(bool)
		return !isSwitch && Format(value) != "" && Format(value) != None
	}
	text, _ := value.(string)
	holds, judged := m.holds[text]
	if !judged {
		holds = HoldsSecret(text)
		m.holds[text] = holds
	}
	return holds
}

// Hide returns a changed copy and the names that it hid, or else the values themselves. A nil mask hides nothing.
func (m *Mask) Hide(values Values) (_ Values, hidden []string) {
	if m == nil {
		return values, nil
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	for name, value := range values.All() {
		if m.hides(name, value) {
			hidden = append(hidden, name)
		}
	}
	if len(hidden) == 0 {
		return values, nil
	}
	changed := values.Map()
	for _, name := range hidden {
		text := Format(changed[name])
		if m.standIns[text] == "" {
			m.standIns[text] = fmt.Sprintf("(hidden %d)", len(m.standIns)+1)
		}
		changed[name] = m.standIns[text]
	}
	return Of(changed), hidden
}
