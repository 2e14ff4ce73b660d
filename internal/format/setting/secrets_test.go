package setting

import "testing"

func TestSecretsAreFoundByNameAndWithinValues(t *testing.T) {
	for _, c := range []struct {
		name, value string
		secret      bool
	}{
		{"db.password", "x", true},
		{"secrets.hf", "x", true},
		{"db", "{'user': 'me', 'password': 'x'}", true},
		{"loggers", `[{"api_key": "x"}]`, true},
		{"command", "train.py --hf-token x", true},
		{"argv", `["--api_key", "x"]`, true},
		{"overrides", "[lr=1, wandb.api_key=x]", true},
		{"data", "https://host/file?token=x", true},
		{"store", "postgres://me:x@host/db", true},
		{"auth", "hf_abcdefghijklmnopqrstuvwxyz", true},
		{"pad_token", "<pad>", false},
		{"tokenizer", "{'pad_token': '<pad>', 'token': None, 'key': 'loss'}", false},
		{"data", "https://host:8080/a@b", false},
		{"name", "hf_baseline_with_a_very_long_name", false},
	} {
		if _, hidden := new(Mask).Hide(Of(Map{c.name: c.value})); len(hidden) > 0 != c.secret {
			t.Errorf("%s = %s: hidden are %q", c.name, c.value, hidden)
		}
	}
}
