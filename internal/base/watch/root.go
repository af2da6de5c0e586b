package watch

import (
	"context"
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

// followRoot moves the watches to the directory that has the root's name now, and says whether that is another.
func (w *Watcher) followRoot() (replaced bool) {
	now := identify(w.root)
	if now == nil && w.rootDir == nil || os.SameFile(now, w.rootDir) {
		return false
	}
	w.rewatch()
	return true
}

// awaitRootCheck returns once a root that was replaced before the call counts as a change.
func (w *Watcher) awaitRootCheck(ctx context.Context) error {
	checked := make(chan struct{})
	select {
	case w.rootChecks <- checked:
		return w.await(ctx, checked)
	case <-w.stopped:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
