package watch

import (
	"os"
	"time"
)

// rootInterval is how often the root is looked at. A watch follows a directory and not its name, so no event tells
// that a folder has come to take the root's place, or that one above it has moved.
const rootInterval = 500 * time.Millisecond

// identify returns the directory that is at path now, or nil.
func identify(path string) os.FileInfo {
	info, err := os.Stat(path)
	// On Windows the first comparison reads the file's identity, so it is made before the file can be replaced.
	if err != nil || !info.IsDir() || !os.SameFile(info, info) {
		return nil
	}
	return info
}

// followRoot opens the tree anew if another directory has the root's name now, or if events were lost. That counts as
// a change. It returns the tree, or nil while there is none.
func (w *Watcher) followRoot() *tree {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := identify(w.root)
	isSame := now == nil && w.rootDir == nil || os.SameFile(now, w.rootDir)
	if w.closed || isSame && !w.lost.Load() {
		return w.tree
	}
	// It counts before, for a Sync that the closing ends, and after, for what is saved while nothing is watched.
	w.lose()
	defer w.count()
	defer w.unnamed.Add(1)
	w.closeTree()
	w.lost.Store(false)
	if w.rootDir = now; now == nil {
		return nil
	}
	var err error
	switch w.tree, err = openTree(w, w.interest); {
	case err == nil:
	case os.SameFile(identify(w.root), now):
		w.fail(err)
	default: // It has gone again.
		w.rootDir = nil
	}
	return w.tree
}

func (w *Watcher) closeTree() {
	if w.tree != nil {
		w.tree.close()
		w.tree = nil
	}
}
