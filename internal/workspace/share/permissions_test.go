package share

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tbgo/internal/format/tfevent/eventtest"
)

func TestTheWayToWhatIsLinkedIsCheckedToo(t *testing.T) {
	base, _ := filepath.EvalSymlinks(t.TempDir())
	linkedRun, target, link := base+"/scratch/run/events", base+"/home/events", base+"/logs/events"
	eventtest.Write(t, linkedRun)
	eventtest.Write(t, target)
	for _, err := range []error{
		os.Mkdir(base+"/logs", 0o700), os.Symlink(target, link), os.Chmod(base+"/scratch", 0o700), os.Chmod(base+"/home", 0o700), os.Chmod(target, 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	found := Reader{}.Obstacles(base+"/logs", []string{linkedRun, link})
	for _, want := range []Obstacle{
		{base + "/scratch", "chmod o+x " + base + "/scratch"}, {base + "/home", "chmod o+x " + base + "/home"}, {target, "chmod -R o+rX " + target},
	} {
		if !slices.Contains(found, want) {
			t.Errorf("%v is not among %v", want, found)
		}
	}
}
