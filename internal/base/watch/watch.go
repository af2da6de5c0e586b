// Package watch reports that something in a directory tree has changed.
package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quietTime lets the steps of one save arrive as one change.
	quietTime = 20 * time.Millisecond
	// longestDelay keeps a file that is written without pause from holding back every change.
	longestDelay = 500 * time.Millisecond
)

// A Watcher watches a tree, except for node_modules, .git and what symbolic links lead to.
// If another folder takes the place of the root, it watches that one.
type Watcher struct {
	root       string
	rootDir    os.FileInfo        // the directory that is watched under that name; nil while there is none
	rootChecks chan chan struct{} // each is closed once the root has been looked at
	relevant   func(path string) bool
	source     *fsnotify.Watcher
	dirs       map[string]bool
	blind      atomic.Bool
	generation atomic.Uint64
	cookies    sync.Map // from a cookie's name to the channel that its event closes
	changes    chan struct{}
	stopped    chan struct{}
}

// New watches root and every directory that is, or comes to be, below it. It counts only the files that
// relevant accepts, which is given absolute paths below the real path of root.
func New(root string, relevant func(path string) bool) (*Watcher, error) {
	root, err := filepath.Abs(root)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot watch for changes: %w", err)
	}
	source, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, cannotWatch(root, err)
	}
	w := &Watcher{
		root: root, relevant: relevant, source: source, dirs: map[string]bool{},
		changes: make(chan struct{}, 1), stopped: make(chan struct{}),
		rootDir: identify(root), rootChecks: make(chan chan struct{}),
	}
	if _, err := w.add(root); err != nil {
		_ = source.Close()
		return nil, cannotWatch(root, err)
	}
	go w.run()
	return w, nil
}

func cannotWatch(root string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) {
		return fmt.Errorf("cannot watch %s: the system's limit on watches is reached; "+
			"raise it (fs.inotify.max_user_watches and max_user_instances on Linux, ulimit -n on macOS)", root)
	}
	return fmt.Errorf("cannot watch %s: %w", root, err)
}

// Changes receives once after each burst of changes; bursts that nobody received merge into one.
// It is never closed.
func (w *Watcher) Changes() <-chan struct{} { return w.changes }

// Generation rises with every event, without waiting for the burst to end. Once a directory could
// not be watched it rises with every call, so that nothing passes for unchanged.
func (w *Watcher) Generation() uint64 {
	if w.Blind() {
		return w.generation.Add(1)
	}
	return w.generation.Load()
}

// Blind reports whether a directory could not be watched, so that changes may be missed.
func (w *Watcher) Blind() bool { return w.blind.Load() }

// Close stops watching. It may be called more than once.
func (w *Watcher) Close() {
	_ = w.source.Close() // Nothing is lost if releasing the watches fails.
	<-w.stopped
}

func (w *Watcher) run() {
	defer close(w.stopped)
	var settled <-chan time.Time
	var deadline time.Time
	ticker := time.NewTicker(rootInterval)
	defer ticker.Stop()
	for {
		select {
		case event, open := <-w.source.Events:
			if !open {
				return
			}
			if w.receiveCookie(event.Name) || !w.handle(event) {
				continue
			}
		case _, open := <-w.source.Errors:
			if !open {
				return
			}
			w.rescan()
		case <-ticker.C:
			if !w.followRoot() {
				continue
			}
		case checked := <-w.rootChecks:
			replaced := w.followRoot()
			close(checked)
			if !replaced {
				continue
			}
		case <-settled:
			settled = nil
			w.announce()
			continue
		}
		w.generation.Add(1)
		if settled == nil {
			deadline = time.Now().Add(longestDelay)
		}
		settled = time.After(min(quietTime, time.Until(deadline)))
	}
}

// Touch counts as a change, for one that was learnt of in another way.
func (w *Watcher) Touch() {
	w.generation.Add(1)
	w.announce()
}

func (w *Watcher) announce() {
	select {
	case w.changes <- struct{}{}:
	default:
	}
}

// handle keeps the watches in step with the tree, and says whether the event is a change.
func (w *Watcher) handle(event fsnotify.Event) bool {
	switch {
	case event.Name == w.root && event.Has(fsnotify.Rename|fsnotify.Remove):
		w.rewatch()
		return true
	case skipped(event.Name):
		return false
	case event.Has(fsnotify.Create):
		return w.follow(event.Name) || w.relevant(event.Name)
	case !w.dirs[event.Name]:
		return w.relevant(event.Name)
	case event.Has(fsnotify.Rename | fsnotify.Remove):
		w.forget(event.Name)
		w.follow(event.Name) // Another directory may have taken its place already.
		return true
	default:
		// Windows reports a write to a directory when a file in it, skipped or not, changes.
		return false
	}
}

// rescan recovers from lost events, some of which may have announced directories.
func (w *Watcher) rescan() {
	w.rewatch()
	w.releaseCookies()
}

// rewatch drops every watch, and watches what is there now. That counts as a change.
func (w *Watcher) rewatch() {
	w.forget(w.root)
	w.rootDir = identify(w.root)
	w.follow(w.root + string(filepath.Separator)) // The separator leads through a link that has replaced the root.
	w.generation.Add(1)
}

func (w *Watcher) follow(path string) (holdsRelevant bool) {
	holdsRelevant, err := w.add(path)
	if err != nil {
		w.blind.Store(true)
	}
	return holdsRelevant || err != nil
}

// add watches each directory before listing it, so that a new file is either listed or reported.
func (w *Watcher) add(top string) (holdsRelevant bool, err error) {
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		switch path = filepath.Clean(path); {
		case err != nil:
		case !entry.IsDir():
			holdsRelevant = holdsRelevant || w.relevant(path)
		case path != w.root && skipped(path):
			return filepath.SkipDir
		default:
			w.dirs[path] = true
			err = w.source.Add(path)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, fs.ErrPermission) {
			return nil
		}
		return err
	})
	return holdsRelevant, err
}

// forget drops the watches below a directory, which would go on reporting its old name.
func (w *Watcher) forget(top string) {
	for dir := range w.dirs {
		if dir == top || strings.HasPrefix(dir, top+string(filepath.Separator)) {
			_ = w.source.Remove(dir) // The system has dropped it already if the directory is gone.
			delete(w.dirs, dir)
		}
	}
}

func skipped(path string) bool {
	return slices.Contains([]string{"node_modules", ".git"}, filepath.Base(path))
}
