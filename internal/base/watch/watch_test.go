package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// project is a watched directory in which only .js files count. seen receives each that is reported.
type project struct {
	*Watcher
	t    *testing.T
	seen chan string
}

func watchProject(t *testing.T, files ...string) project {
	t.Helper()
	root, err := fspath.Real(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(root, "parent", "root")
	if err := os.MkdirAll(root, 0o750); err != nil {
		t.Fatal(err)
	}
	tr := project{&Watcher{root: root}, t, make(chan string, 10_000)}
	for _, file := range files {
		tr.write(file)
	}
	tr.Watcher, err = New(root, func(path string) bool {
		tr.seen <- strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(path, root)), "/")
		return filepath.Ext(path) == ".js"
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tr.Close)
	for len(tr.seen) > 0 {
		<-tr.seen
	}
	return tr
}

func (tr project) must(err error) {
	tr.t.Helper()
	if err != nil {
		tr.t.Fatal(err)
	}
}

func (tr project) path(name string) string { return filepath.Join(tr.root, name) }

func (tr project) saveByRename(name string) {
	tr.t.Helper()
	tr.write(name + ".tmp")
	tr.must(os.Rename(tr.path(name+".tmp"), tr.path(name)))
}

// counts waits for an act to raise the generation.
func (tr project) counts(what string, act func()) {
	tr.t.Helper()
	tr.must(tr.Sync(tr.t.Context()))
	before := tr.Generation()
	act()
	for timeout := time.After(20 * time.Second); tr.Generation() == before; {
		select {
		case <-tr.Changes():
		case <-timeout:
			tr.t.Fatalf("%s never counted", what)
		}
	}
}

// survivesLoss checks that losing events is a change to any file, and that the watching goes on.
func (tr project) survivesLoss(lose func()) {
	tr.t.Helper()
	tr.counts("the loss", lose)
	if tr.Unnamed() == 0 {
		tr.t.Error("it passes for a change to known files")
	}
	tr.must(tr.Sync(tr.t.Context()))
	tr.write("src/b.js")
	tr.awaitFile("src/b.js")
}

func (tr project) write(name string) {
	tr.t.Helper()
	path := tr.path(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		tr.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("x"), 0o600); err != nil {
		tr.t.Fatal(err)
	}
}

func (tr project) awaitFile(name string) {
	tr.t.Helper()
	for timeout := time.After(20 * time.Second); ; {
		select {
		case seen := <-tr.seen:
			if seen == name {
				return
			}
		case <-timeout:
			tr.t.Fatalf("%s was never reported", name)
		}
	}
}

func (tr project) awaitChange() {
	tr.t.Helper()
	select {
	case <-tr.Changes():
	case <-time.After(20 * time.Second):
		tr.t.Fatal("no change was reported")
	}
	if tr.Generation() == 0 {
		tr.t.Error("the generation did not rise")
	}
}

func TestReportsAnEdit(t *testing.T) {
	tr := watchProject(t, "src/deep/a.js")
	tr.write("src/deep/a.js")
	tr.awaitChange()
}

func TestFollowsNewDirectories(t *testing.T) {
	tr := watchProject(t)
	tr.write("a/b/c/first.js")
	tr.awaitChange()
	tr.write("a/b/c/second.js")
	tr.awaitFile("a/b/c/second.js")
}

func TestFollowsARenamedDirectory(t *testing.T) {
	tr := watchProject(t, "old/sub/a.js")
	if err := os.Rename(filepath.Join(tr.root, "old"), filepath.Join(tr.root, "new")); err != nil {
		t.Fatal(err)
	}
	tr.awaitFile("new/sub/a.js")
	testenv.SkipUnderWine(t, "the new names of what changes in a renamed folder")
	tr.write("new/sub/b.js")
	tr.awaitFile("new/sub/b.js")
}

func TestIgnoresSkippedAndIrrelevantFiles(t *testing.T) {
	tr := watchProject(t, "node_modules/p/index.js", ".git/hook.js")
	for _, name := range []string{
		"node_modules/p/index.js", ".git/hook.js", "pkg/node_modules/q.js", "server.log", "last.txt",
	} {
		tr.write(name)
	}
	tr.awaitFile("last.txt")
	if got := tr.Generation(); got != 0 {
		t.Errorf("generation = %d, want 0", got)
	}
}

// Windows refuses these while a folder below is open.
func TestWatchedFoldersCanBeMovedAndRemoved(t *testing.T) {
	tr := watchProject(t, "src/deep/a.js", "lib/deep/b.js", "old/deep/c.js")
	outside := filepath.Join(filepath.Dir(tr.root), "outside")
	tr.counts("a rename", func() { tr.must(os.Rename(tr.path("src"), tr.path("source"))) })
	tr.counts("a move out", func() { tr.must(os.Rename(tr.path("lib"), outside)) })
	tr.counts("a move in", func() { tr.must(os.Rename(outside, tr.path("library"))) })
	tr.counts("a removal", func() { tr.must(os.RemoveAll(tr.path("old"))) })
	tr.counts("a new folder of the old name", func() { tr.write("old/deep/d.js") })
}

func TestReportsEachSaveByRename(t *testing.T) {
	tr := watchProject(t, "src/größe 1.js")
	for range 3 {
		tr.counts("a save", func() { tr.saveByRename("src/größe 1.js") })
		tr.awaitFile("src/größe 1.js")
	}
}

func TestMissingRootIsAnError(t *testing.T) {
	if _, err := New(filepath.Join(t.TempDir(), "gone"), nil); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Errorf("got %v, want an error that names the directory", err)
	}
}
