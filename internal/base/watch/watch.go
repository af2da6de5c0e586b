// Package watch reports that something in a directory tree has changed.
//
// Windows gives one watch on a whole tree. Elsewhere each folder needs its own, and on macOS so does each file in it,
// so there the folders are chosen by an [Interest], and large trees in which nothing is read are polled.
package watch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

const (
	// quietTime lets the steps of one save arrive as one change.
	quietTime = 20 * time.Millisecond
	// longestDelay keeps a file that is written without pause from holding back every change.
	longestDelay = 500 * time.Millisecond
	// eventTime is allowed for an event to arrive where nothing can prove that it has.
	eventTime = 20 * time.Millisecond
)

// An Interest says where changes matter. Its paths are absolute. The zero Interest is in everything.
type Interest struct {
	// Read are the folders of the files whose content is known to matter.
	Read []string
	// Listed are the folders in which a file's coming or going is known to matter.
	Listed []string
	// Complete is set if nothing else matters.
	Complete bool
}

// A Watcher watches a tree, except for node_modules, .git and what symbolic links lead to.
// If another folder takes the place of the root, it watches that one.
type Watcher struct {
	root     string
	relevant func(path string) bool

	generation, unnamed atomic.Uint64
	failure             atomic.Pointer[error]
	// lost is set while the tree is to be opened anew.
	lost             atomic.Bool
	counted, changes chan struct{}
	stop             context.CancelFunc
	stopped          chan struct{}

	mu       sync.Mutex
	interest Interest
	rootDir  os.FileInfo // the directory that is watched under the root's name; nil while there is none
	tree     *tree       // the system's watches on it
	closed   bool
}

// New watches root and every directory that is, or comes to be, below it. It counts only the files that
// relevant accepts, which is given absolute paths below the real path of root, from any goroutine.
func New(root string, relevant func(path string) bool) (*Watcher, error) {
	root, err := fspath.Real(root)
	if err != nil {
		return nil, fmt.Errorf("cannot watch for changes: %w", err)
	}
	w := &Watcher{
		root: root, relevant: relevant, rootDir: identify(root),
		counted: make(chan struct{}, 1), changes: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	if w.tree, err = openTree(w, w.interest); err != nil {
		return nil, cannotWatch(root, err)
	}
	ctx, stop := context.WithCancel(context.Background())
	w.stop = stop
	go w.run(ctx)
	return w, nil
}

func cannotWatch(root string, err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		return fmt.Errorf("cannot watch %s: the system's limit on watches is reached, so saves would be missed; raise "+
			"it (fs.inotify.max_user_watches and max_user_instances on Linux; ulimit -n, kern.maxfilesperproc and "+
			"kern.maxfiles on macOS)", root)
	}
	return fmt.Errorf("cannot watch %s: %w", root, err)
}

// Changes receives once after each burst of changes; bursts that nobody received merge into one.
// It is never closed.
func (w *Watcher) Changes() <-chan struct{} { return w.changes }

// Generation rises with every event, without waiting for the burst to end. Once there is a [Watcher.Err] it rises
// with every call, so that nothing passes for unchanged.
func (w *Watcher) Generation() uint64 {
	if w.Err() != nil {
		return w.generation.Add(1)
	}
	return w.generation.Load()
}

// Unnamed rises with each change after which any file may differ: events were lost, the root was replaced, or
// [Watcher.Touch] was called.
func (w *Watcher) Unnamed() uint64 { return w.unnamed.Load() }

// Err says why changes may be missed, once a directory could not be watched.
func (w *Watcher) Err() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Follow sets where changes matter from now on; changes elsewhere may count too. Where it has to begin watching, what
// has changed since the given time counts before it returns.
func (w *Watcher) Follow(interest Interest, since time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.interest = interest; w.tree != nil {
		w.tree.follow(interest, since)
	}
}

// Sync returns once every change made before the call counts in [Watcher.Generation], or fails when ctx ends.
// Only Linux can prove that its events have arrived. Elsewhere they are allowed a fixed time.
func (w *Watcher) Sync(ctx context.Context) error {
	if tree := w.followRoot(); tree != nil {
		tree.sync(ctx)
	}
	return ctx.Err()
}

// Touch counts as a change, for one that was learnt of in another way.
func (w *Watcher) Touch() {
	w.unnamed.Add(1)
	w.generation.Add(1)
	signal(w.changes)
}

// Close stops watching. It may be called more than once.
func (w *Watcher) Close() {
	w.stop()
	<-w.stopped
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	w.closeTree()
}

// run announces each burst of changes once it has ended, and keeps an eye on the root.
func (w *Watcher) run(ctx context.Context) {
	defer close(w.stopped)
	var settled <-chan time.Time
	var deadline time.Time
	ticker := time.NewTicker(rootInterval)
	defer ticker.Stop()
	for {
		select {
		case <-w.counted:
			if w.lost.Load() {
				w.followRoot()
			}
			if settled == nil {
				deadline = time.Now().Add(longestDelay)
			}
			settled = time.After(min(quietTime, time.Until(deadline)))
		case <-settled:
			settled = nil
			signal(w.changes)
		case <-ticker.C:
			w.followRoot()
		case <-ctx.Done():
			return
		}
	}
}

// count takes in a change. A tree calls it, and the three methods below, from any goroutine.
func (w *Watcher) count() {
	w.generation.Add(1)
	signal(w.counted)
}

// report takes in a change to one file or folder.
func (w *Watcher) report(path string) {
	if w.relevant(path) {
		w.count()
	}
}

// lose takes in that events were lost, some of which may have announced directories.
func (w *Watcher) lose() {
	w.unnamed.Add(1)
	w.lost.Store(true)
	w.count()
}

// fail takes in that a directory could not be watched.
func (w *Watcher) fail(err error) {
	w.failure.CompareAndSwap(nil, new(cannotWatch(w.root, err)))
	w.count()
}

// signal sends on a channel with room for one, unless a signal is waiting there already.
func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func skipped(path string) bool {
	name := filepath.Base(path)
	return name == "node_modules" || name == ".git"
}
