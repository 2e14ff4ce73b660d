package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDoctorDoesNotCallAnEmbeddingsFilesPassedOver(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"projector_config.pbtxt": `embeddings { tensor_path: "vectors.tsv" }`, "vectors.tsv": "1\t2\n3\t4\n", "stray.tsv": "1\t2\n3\t4\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	lines, err := printedBy(t, "doctor", dir)
	if text := strings.Join(lines, "\n"); err != nil || !strings.Contains(text, "stray.tsv") || strings.Contains(text, "vectors.tsv") {
		t.Errorf("%s: %v", text, err)
	}
}
