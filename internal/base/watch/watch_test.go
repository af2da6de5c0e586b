package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

// tree is a watched directory in which only .js files count. seen receives each that is reported.
type tree struct {
	*Watcher
	t    *testing.T
	seen chan string
}

func watchTree(t *testing.T, files ...string) tree {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root = filepath.Join(root, "parent", "root")
	if err := os.MkdirAll(root, 0o750); err != nil {
		t.Fatal(err)
	}
	tr := tree{&Watcher{root: root}, t, make(chan string, 1000)}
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

func (tr tree) write(name string) {
	tr.t.Helper()
	path := filepath.Join(tr.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		tr.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte("x"), 0o600); err != nil {
		tr.t.Fatal(err)
	}
}

func (tr tree) awaitFile(name string) {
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

func (tr tree) awaitChange() {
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
	tr := watchTree(t, "src/deep/a.js")
	tr.write("src/deep/a.js")
	tr.awaitChange()
}

func TestFollowsNewDirectories(t *testing.T) {
	tr := watchTree(t)
	tr.write("a/b/c/first.js")
	tr.awaitChange()
	tr.write("a/b/c/second.js")
	tr.awaitFile("a/b/c/second.js")
}

func TestFollowsARenamedDirectory(t *testing.T) {
	tr := watchTree(t, "old/sub/a.js")
	if err := os.Rename(filepath.Join(tr.root, "old"), filepath.Join(tr.root, "new")); err != nil {
		t.Fatal(err)
	}
	tr.awaitFile("new/sub/a.js")
	tr.write("new/sub/b.js")
	tr.awaitFile("new/sub/b.js")
}

func TestIgnoresSkippedAndIrrelevantFiles(t *testing.T) {
	tr := watchTree(t, "node_modules/p/index.js", ".git/hook.js")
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

func TestOverflowIsAChange(t *testing.T) {
	tr := watchTree(t, "src/a.js")
	tr.source.Errors <- fsnotify.ErrEventOverflow
	tr.awaitChange()
	tr.write("src/b.js")
	tr.awaitFile("src/b.js")
}

func TestMissingRootIsAnError(t *testing.T) {
	if _, err := New(filepath.Join(t.TempDir(), "gone"), nil); err == nil || !strings.Contains(err.Error(), "gone") {
		t.Errorf("got %v, want an error that names the directory", err)
	}
}
