//go:build unix

package watch

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

// watchThriftily has no allowance, so it polls every folder in which nothing is read. Every name counts.
func watchThriftily(t *testing.T, files ...string) project {
	t.Helper()
	tr := watchProject(t, files...)
	tr.tree.mu.Lock()
	tr.tree.prices.allowance, tr.relevant = 0, func(string) bool { return true }
	tr.tree.mu.Unlock()
	tr.follow(Interest{Complete: true})
	return tr
}

// follow catches up on nothing.
func (tr project) follow(interest Interest) { tr.Follow(interest, time.Now().Add(time.Hour)) }

func (tr project) changes(act func()) bool {
	tr.t.Helper()
	before := tr.Generation()
	act()
	tr.must(tr.Sync(tr.t.Context()))
	return tr.Generation() != before
}

var acts = map[string]struct {
	do func(project)
	// isEdit leaves every name as it was.
	isEdit bool
}{
	"an edit": {func(tr project) { tr.must(os.WriteFile(tr.path("a/b/c.js"), []byte("longer"), 0o600)) }, true},
	"an edit with an old time": {func(tr project) {
		tr.must(os.WriteFile(tr.path("a/b/c.js"), []byte("longer"), 0o600))
		tr.must(os.Chtimes(tr.path("a/b/c.js"), time.Unix(1, 0), time.Unix(1, 0)))
	}, true},
	"a save by rename":       {func(tr project) { tr.saveByRename("a/b/c.js") }, true},
	"a new file":             {do: func(tr project) { tr.write("a/b/new.js") }},
	"a file in a new folder": {do: func(tr project) { tr.write("a/b/new/deep/new.js") }},
	"a removed file":         {do: func(tr project) { tr.must(os.Remove(tr.path("a/b/c.js"))) }},
	"a removed folder":       {do: func(tr project) { tr.must(os.RemoveAll(tr.path("a/b"))) }},
	"a renamed folder":       {do: func(tr project) { tr.must(os.Rename(tr.path("a/b"), tr.path("a/moved"))) }},
	"a replaced folder": {do: func(tr project) {
		tr.must(errors.Join(os.Rename(tr.path("a/b"), tr.path("a/old")), os.Rename(tr.path("a/spare"), tr.path("a/b"))))
	}},
}

var interests = map[string]func(dir string) Interest{
	"read":    func(dir string) Interest { return Interest{Read: []string{dir}, Complete: true} },
	"listed":  func(dir string) Interest { return Interest{Listed: []string{dir}, Complete: true} },
	"unknown": func(string) Interest { return Interest{} },
}

// forEachAct tests each act in a folder, with each interest to which it matters.
func forEachAct(t *testing.T, test func(tr project, interest Interest, act func())) {
	t.Helper()
	for what, act := range acts {
		for where, interestIn := range interests {
			if act.isEdit && where == "listed" {
				continue
			}
			t.Run(what+"/"+where, func(t *testing.T) {
				t.Parallel()
				tr := watchThriftily(t, "a/b/c.js", "a/spare/d.js")
				test(tr, interestIn(tr.path("a/b")), func() { act.do(tr) })
			})
		}
	}
}

func TestEachChangeCountsWhereItMatters(t *testing.T) {
	forEachAct(t, func(tr project, interest Interest, act func()) {
		if tr.changes(func() { tr.follow(interest) }) {
			tr.t.Error("nothing has changed yet, and that counts")
		}
		if !tr.changes(act) {
			tr.t.Error("it does not count")
		}
		tr.changes(func() { tr.write("a/b/next.js") })
		if !tr.changes(func() { tr.write("a/b/last.js") }) {
			tr.t.Error("a later file does not count")
		}
		if tr.changes(func() {}) {
			tr.t.Error("it counts again")
		}
	})
}

func TestEachChangeCountsOnceItTurnsOutToMatter(t *testing.T) {
	forEachAct(t, func(tr project, interest Interest, act func()) {
		began := awaitRest(tr.path("a/spare/d.js"))
		if tr.changes(func() { tr.Follow(interest, began) }) {
			tr.t.Error("what is older counts")
		}
		tr.follow(Interest{Complete: true})
		if tr.changes(act) {
			tr.t.Error("it counts where nothing matters")
		}
		if !tr.changes(func() { tr.Follow(interest, began) }) {
			tr.t.Error("it does not count")
		}
	})
}

// awaitRest returns a time that a file's last change is known to be before.
func awaitRest(path string) time.Time {
	for stampOf(path).mayBeAfter(time.Now()) {
		time.Sleep(time.Millisecond)
	}
	return time.Now()
}

func TestPollsUnasked(t *testing.T) {
	t.Parallel()
	tr := watchThriftily(t, "out/deep/a.js")
	tr.follow(Interest{})
	if watched := tr.tree.source.WatchList(); !slices.Equal(watched, []string{tr.root}) {
		t.Errorf("watches %q", watched)
	}
	tr.counts("a new file", func() { tr.write("out/deep/b.js") })
}

func TestOverflowIsAChange(t *testing.T) {
	tr := watchProject(t, "src/a.js")
	tr.survivesLoss(func() { tr.tree.source.Errors <- fsnotify.ErrEventOverflow })
}

func TestRunningOutOfDescriptorsIsAnErrorThatNamesTheLimit(t *testing.T) {
	tr := watchThriftily(t, "src/a.js")
	var limit syscall.Rlimit
	tr.must(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	tr.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	tr.follow(interests["read"](tr.path("src")))
	tr.must(syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit))
	if err := tr.Err(); err == nil || !strings.Contains(err.Error(), "ulimit -n") {
		t.Errorf("got %v", err)
	}
	if !tr.changes(func() {}) {
		t.Error("the tree passes for unchanged")
	}
}
