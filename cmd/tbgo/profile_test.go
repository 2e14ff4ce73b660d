package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func profileOutput(t *testing.T, args ...string) (string, error) {
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	stdout := os.Stdout
	os.Stdout = file
	outcome := runProfile(t.Context(), args)
	os.Stdout = stdout
	printed, err := os.ReadFile(file.Name())
	if err != nil {
		t.Fatal(err)
	}
	return string(printed), outcome
}

func TestProfileCommand(t *testing.T) {
	const recorded = "../../tests/testdata/profile-input-bound"
	text, err := profileOutput(t, recorded)
	if err != nil || !strings.Contains(text, "Highly input-bound") || !strings.Contains(text, "stage Map is the bottleneck") {
		t.Errorf("got %v and:\n%s", err, text)
	}

	dir := t.TempDir()
	for name, content := range map[string]string{"a.json": `[{"ph":"X","pid":1,"name":"a","ts":0,"dur":5}]`, "b.pt.trace.json": "junk"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, err = profileOutput(t, recorded, dir, "--json")
	var records []map[string]any
	if !errors.Is(err, exitStatus(1)) || json.Unmarshal([]byte(text), &records) != nil || len(records) != 3 {
		t.Fatalf("got %v and:\n%s", err, text)
	}
	if first := records[0]; first["steps"] != 20.0 || first["events"] != 27693.0 || first["verdict"] != "highly input-bound" {
		t.Errorf("the recorded capture: %v", first)
	}
	for _, key := range []string{"mean_step_ms", "input_percent", "verdict"} {
		if value, present := records[1][key]; !present || value != nil {
			t.Errorf("without steps, %s is %v", key, value)
		}
	}
	if cause, _ := records[2]["error"].(string); !strings.Contains(cause, "not a trace") {
		t.Errorf("the file that is no trace: %v", records[2])
	}
}
