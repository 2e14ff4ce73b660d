package joblog

import "regexp"

// secret matches what is named like a credential, the password in a URL, and the tokens of well-known services.
var secret = regexp.MustCompile(`(?i)((?:token|secret|passw(?:or)?d|credentials?|[_-]key|apikey|signature)['"]?\s*[=:]\s*|--[\w-]*(?:token|password|key)\s+|authorization['"]?:\s*\S+\s+|bearer\s+|login\s+|://[^\s/:@]+:)['"]?[^\s'"&@]+` +
	`|\b(?:hf_|sk-|gh[pousr]_|github_pat_|xox[a-z]-|wandb_v1_|AKIA|ASIA)[\w-]{16,}`)

// Redact hides what looks like a credential.
func Redact(text string) string { return secret.ReplaceAllString(text, "${1}(hidden)") }

// Redact hides the credentials in a page. A first line that is cut may have lost the name that marks one, so it goes.
func (p *Page) Redact() {
	if p.From > 0 && len(p.Lines) > 0 {
		p.Lines = p.Lines[1:]
	}
	for i := range p.Lines {
		p.Lines[i].Text = Redact(p.Lines[i].Text)
	}
}
