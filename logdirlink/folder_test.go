package logdirlink

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"tbgo/internal/format/tfevent/eventtest"
	"tbgo/internal/util/userdir"
)

// cluster is a shared home and any number of nodes, each with its own /tmp.
type cluster struct {
	*testing.T
	home string
}

func newCluster(t *testing.T) cluster {
	t.Setenv("USER", "ada")
	t.Cleanup(func() { tempRoot = "/tmp" })
	tempRoot = t.TempDir()
	return cluster{t, t.TempDir()}
}

func (c cluster) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c cluster) job() *Folder {
	c.Helper()
	folder, err := Open("", filepath.Join(c.home, "state"))
	c.must(err)
	c.must(folder.Sync())
	return folder
}

func (c cluster) jobOnNewNode() *Folder {
	tempRoot = c.TempDir()
	return c.job()
}

func (c cluster) logs(name string) string {
	eventtest.Write(c, filepath.Join(c.home, name, "run", eventtest.FileName))
	return filepath.Join(c.home, name)
}

func (c cluster) link(folder *Folder, dir string) string {
	c.Helper()
	name, err := folder.Link(dir, "")
	c.must(err)
	return name
}

func (c cluster) expect(folder *Folder, names ...string) {
	c.Helper()
	if got := slices.Sorted(maps.Keys(folder.present())); !slices.Equal(got, names) {
		c.Fatalf("links are %q, want %q", got, names)
	}
}

func TestNames(t *testing.T) {
	c := newCluster(t)
	folder := c.job()
	c.must(os.Symlink(c.logs("a/logs"), filepath.Join(c.home, "alias")))
	c.must(os.Mkdir(folder.at("runs"), 0o700))
	for _, step := range [][2]string{
		{"a/logs", "logs"}, {"a/logs", "logs"}, {"alias", "logs"}, {"b/logs", "b-logs"}, {"c/b/logs", "c-b-logs"},
		{"a/runs", "a-runs"}, {".hidden", "hidden"}, {"two\nlines", "two-lines"},
	} {
		if name := c.link(folder, c.logs(step[0])); name != step[1] {
			t.Errorf("%q was named %q, want %q", step[0], name, step[1])
		}
	}
	_, err := folder.Link(c.logs("b/logs"), "renamed")
	c.must(err)
	c.expect(folder, "a-runs", "c-b-logs", "hidden", "logs", "renamed", "two-lines")
}

func TestRefusals(t *testing.T) {
	c := newCluster(t)
	folder := c.job()
	c.link(folder, c.logs("taken"))
	c.must(os.Mkdir(folder.at("data"), 0o700))
	for _, refused := range [][3]string{
		{c.logs("x"), "../up", "cannot name"}, {c.logs("x"), "taken", "is taken"}, {c.logs("x"), "data", "is taken"},
		{c.home + "/missing", "", "no such file"}, {c.home + "/x/run/" + eventtest.FileName, "", "not a directory"},
		{folder.Path(), "", "shown already"}, {"s3://bucket/logs", "", "--logdir"},
	} {
		if _, err := folder.Link(refused[0], refused[1]); err == nil || !strings.Contains(err.Error(), refused[2]) {
			t.Errorf("Link(%q, %q) gave %v", refused[0], refused[1], err)
		}
	}
	if _, isNoLink := errors.AsType[*NoLinkError](folder.Unlink("data")); !isNoLink {
		t.Error("a real directory was taken for a link")
	}
	c.must(folder.Unlink("taken"))
	c.must(errors.Join(userdir.Check(folder.at("data")), userdir.Check(c.home+"/taken/run")))
}

func TestLinksFollowTheUserAcrossNodes(t *testing.T) {
	c := newCluster(t)
	first := c.job()
	c.link(first, c.logs("kept"))
	c.link(first, c.logs("unlinked"))
	c.link(first, c.logs("deleted"))
	c.must(os.Symlink(c.logs("manual"), first.at("by-hand")))
	c.must(os.Remove(first.at("deleted")))
	if !first.Changed() {
		t.Error("changes by hand went unnoticed")
	}
	c.must(first.Sync())

	second := c.jobOnNewNode()
	c.expect(second, "by-hand", "kept", "unlinked")
	for !first.madeBefore("unlinked", time.Now()) {
		time.Sleep(time.Millisecond)
	}
	c.must(second.Unlink(c.home + "/unlinked"))
	c.must(first.Sync())
	c.expect(first, "by-hand", "kept")

	c.must(os.Symlink(c.home+"/unlinked", first.at("again")))
	c.must(first.Sync())
	c.must(os.RemoveAll(filepath.Dir(first.Path())))
	c.must(first.Sync())
	c.expect(first, "again", "by-hand", "kept")
}

func TestAnExpiredTargetIsGoneUntilItReturns(t *testing.T) {
	c := newCluster(t)
	before := time.Now()
	c.link(c.job(), c.logs("workspace"))
	c.must(os.RemoveAll(c.home + "/workspace"))
	folder := c.jobOnNewNode()
	links, err := folder.List()
	if err != nil || len(links) != 1 || !links[0].Gone || links[0].LastSeen.Before(before) {
		t.Fatalf("got %+v, %v", links, err)
	}
	c.logs("workspace")
	if links, _ = folder.List(); links[0].Gone {
		t.Error("still gone")
	}
}

func TestJobsAtOnceLoseNothing(t *testing.T) {
	c := newCluster(t)
	var jobs sync.WaitGroup
	for index := range 8 {
		folder, dir := c.job(), c.logs(fmt.Sprintf("p%d/logs", index))
		jobs.Go(func() {
			if _, err := folder.Link(dir, ""); err != nil {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	if targets := slices.Compact(slices.Sorted(maps.Values(c.jobOnNewNode().present()))); len(targets) != 8 {
		t.Errorf("restored %q", targets)
	}
}

func TestTheUsersOwnLinkIsLeftAlone(t *testing.T) {
	c := newCluster(t)
	c.link(c.job(), c.logs("remembered"))
	for _, target := range []string{c.logs("mine"), c.home + "/dangling"} {
		tempRoot = t.TempDir()
		c.must(os.Mkdir(tempRoot+"/ada", 0o755))
		c.must(os.Symlink(target, tempRoot+"/ada/tf-logs"))
		folder := c.job()
		c.logs("runs")
		c.must(folder.LinkConventional(c.home))
		if _, err := folder.Link(c.logs("other"), ""); !errors.Is(err, errIsLink) || folder.Path() != tempRoot+"/ada/tf-logs" {
			t.Errorf("got %v at %s", err, folder.Path())
		}
		c.expect(folder)
	}
}

func TestAnUntrustedPlaceIsNotUsed(t *testing.T) {
	spoilers := map[string]func(path string) error{
		"can write":       func(path string) error { return os.Chmod(path, 0o777) },
		"not a directory": func(path string) error { return errors.Join(os.RemoveAll(path), os.WriteFile(path, nil, 0o600)) },
	}
	if os.Geteuid() == 0 {
		spoilers["another account"] = func(path string) error { return os.Chown(path, 65534, 65534) }
	}
	for cause, spoil := range spoilers {
		for _, place := range []string{"/ada", "/ada/tf-logs"} {
			c := newCluster(t)
			c.must(os.MkdirAll(tempRoot+"/ada/tf-logs", 0o700))
			c.must(spoil(tempRoot + place))
			folder := c.job()
			c.link(folder, c.logs("logs"))
			if folder.Path() != c.home+"/state/tf-logs" || !strings.Contains(folder.Notice(), cause) {
				t.Errorf("%s, %s: using %s, saying %q", place, cause, folder.Path(), folder.Notice())
			}
		}
	}
}

func TestAnUnusableUserVariable(t *testing.T) {
	c := newCluster(t)
	t.Setenv("LOGNAME", "")
	for _, name := range []string{"", "..", "a/b"} {
		t.Setenv("USER", name)
		if folder := c.job(); filepath.Join(folder.Path(), "../..") != tempRoot || folder.Notice() != "" {
			t.Errorf("USER=%q gave %s", name, folder.Path())
		}
	}
}

func TestDamagedStateIsKeptAndReported(t *testing.T) {
	c := newCluster(t)
	folder := c.job()
	c.must(os.WriteFile(folder.statePath, []byte(`{"links": [`), 0o600))
	if _, err := folder.Link(c.logs("logs"), ""); !errors.Is(err, ErrNotRemembered) {
		t.Errorf("got %v", err)
	}
	c.expect(folder, "logs")
	if kept, _ := os.ReadFile(folder.statePath); string(kept) != `{"links": [` {
		t.Errorf("the state became %q", kept)
	}
}

func TestAutomaticLinks(t *testing.T) {
	c := newCluster(t)
	folder := c.job()
	c.logs("runs")
	c.logs("unusual")
	c.logs("logs/" + strings.Repeat("d/", mostDirectories))
	for index := range 3 {
		c.must(os.MkdirAll(c.home+"/outputs/"+strconv.Itoa(index), 0o700))
	}
	c.must(folder.LinkConventional(c.home))
	c.logs("tb_logs")
	c.must(folder.LinkConventional(c.home))
	c.expect(folder, "runs")

	c.logs("ws/ada-1")
	c.logs("ws/bob-1")
	patterns := []string{c.home + "/*/$USER-*", c.home + "/ws/$TBGO_TEST_UNSET*"}
	c.must(folder.LinkMatching(patterns))
	c.expect(folder, "ada-1", "runs")
	c.must(folder.Unlink("ada-1"))
	c.must(folder.LinkMatching(patterns))
	c.expect(folder, "runs")
}

func TestACleanersWorkIsUndoneAndAUsersIsNot(t *testing.T) {
	c := newCluster(t)
	folder := c.job()
	c.link(folder, c.logs("a"))
	for range 20 { // A new directory often gets the old one's inode.
		c.must(os.RemoveAll(folder.Path()))
		c.must(os.Mkdir(folder.Path(), 0o700))
		c.must(folder.Sync())
		c.expect(folder, "a")
	}
	c.link(folder, c.logs("b"))
	c.must(errors.Join(os.Remove(folder.at("a")), os.Remove(folder.at("b")), folder.Sync()))
	if c.expect(folder, "a", "b"); !strings.Contains(folder.Notice(), "2 links vanished") {
		t.Errorf("the notice is %q", folder.Notice())
	}
	c.must(errors.Join(os.Remove(folder.at("a")), folder.Sync()))
	if c.expect(c.jobOnNewNode(), "b"); !slices.Equal(folder.Removed(), []string{c.logs("a")}) {
		t.Errorf("removed are %q", folder.Removed())
	}
}
