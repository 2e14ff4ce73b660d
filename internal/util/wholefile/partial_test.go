package wholefile

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheNextWriteRemovesWhatAKilledOneLeft(t *testing.T) {
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	dir, live := t.TempDir(), PartialName()
	killed := strings.Replace(PartialName(), fmt.Sprintf("-%d-", os.Getpid()), fmt.Sprintf("-%d-", ended.Process.Pid), 1)
	elsewhere := strings.Replace(killed, thisNode(), "00000000", 1)
	for _, name := range []string{live, killed, elsewhere, ".tbgo-notes"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := Replace(filepath.Join(dir, "out.csv"), 0o600, func(*os.File) error { return nil }); err != nil {
		t.Fatal(err)
	}
	for name, stays := range map[string]bool{live: true, killed: false, elsewhere: true, ".tbgo-notes": true} {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != stays {
			t.Errorf("%s: %v", name, err)
		}
	}
}
