package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/windows"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// A tree has one watch, on the root. Windows lets nobody rename a folder while one below it is open.
type tree struct {
	watcher *Watcher
	stopped chan struct{}

	mu      sync.Mutex
	journal *journal // nil once it is closed
	// dirs tells what a name stood for, once that has gone.
	dirs map[string]bool
}

func openTree(w *Watcher, _ Interest) (*tree, error) {
	journal, err := openJournal(w.root)
	if err != nil {
		return nil, err
	}
	t := &tree{watcher: w, journal: journal, dirs: map[string]bool{}, stopped: make(chan struct{})}
	t.walk(w.root+string(filepath.Separator), func(string) {}) // The separator leads through a link.
	go t.run()
	return t, nil
}

func (t *tree) close() {
	t.journal.interrupt()
	<-t.stopped
	t.mu.Lock()
	defer t.mu.Unlock()
	t.journal.close()
	t.journal = nil
}

// follow has nothing to do, since it costs no more to see everything.
func (t *tree) follow(Interest, time.Time) {}

// sync allows Windows a fixed time to tell of a change, and then waits until all that it has told has been handled.
func (t *tree) sync(ctx context.Context) {
	for pause := eventTime; ; pause = time.Millisecond {
		select {
		case <-time.After(pause):
			if !t.isBehind() {
				return
			}
		case <-t.stopped:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (t *tree) isBehind() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.journal != nil && t.journal.hasNews()
}

func (t *tree) run() {
	defer close(t.stopped)
	var err error
	for err == nil {
		if err = t.journal.await(); err == nil {
			err = t.handleNews()
		}
	}
	if !errors.Is(err, os.ErrClosed) {
		t.watcher.lose()
	}
}

func (t *tree) handleNews() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	notices, err := t.journal.take()
	for _, n := range notices {
		if !slices.ContainsFunc(strings.Split(n.name, string(filepath.Separator)), skipped) {
			t.handle(filepath.Join(t.watcher.root, n.name), n.action)
		}
	}
	return err
}

func (t *tree) handle(path string, action action) {
	switch {
	case action == came:
		t.watcher.report(path)
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			// Nothing tells of the files in a folder that was moved here, and the mover may still hold it.
			if !t.walk(path, t.watcher.report) {
				t.watcher.lose()
			}
		}
	case !t.dirs[path]:
		t.watcher.report(path)
	case action == went:
		for dir := range t.dirs {
			if fspath.Within(filepath.ToSlash(path), filepath.ToSlash(dir)) {
				delete(t.dirs, dir)
			}
		}
		t.watcher.report(path)
		t.watcher.count()
	default:
		// Windows reports a write to a directory when a file in it, skipped or not, changes.
	}
}

// walk notes the folders from top down, and visits the files. It reports whether no folder was held by someone else.
// The watch covers those that cannot be listed too.
func (t *tree) walk(top string, visit func(file string)) (allFree bool) {
	allFree = true
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		allFree = allFree && !errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		switch {
		case entry == nil:
		case !entry.IsDir():
			visit(path)
		case path != top && skipped(path):
			return filepath.SkipDir
		default:
			t.dirs[filepath.Clean(path)] = true
		}
		return nil
	})
	return allFree
}
