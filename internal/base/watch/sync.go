package watch

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	cookiePrefix = ".vitest-mcp-sync-"
	// eventTime is allowed for an event to arrive where no cookie can prove that it has.
	eventTime = 20 * time.Millisecond
)

// Sync returns once every change made before the call counts in [Watcher.Generation], or fails when ctx ends.
//
// It causes an event of its own, on a cookie file, and waits for that. Only inotify promises one order for the
// events of all watches, so elsewhere, and where no cookie can be made, Sync allows a fixed time instead.
func (w *Watcher) Sync(ctx context.Context) error {
	if err := w.awaitRootCheck(ctx); err != nil {
		return err
	}
	arrived := make(chan struct{})
	if runtime.GOOS != "linux" || w.sendCookie(arrived) != nil {
		time.Sleep(eventTime)
		return ctx.Err()
	}
	return w.await(ctx, arrived)
}

func (w *Watcher) await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
	case <-w.stopped:
	case <-ctx.Done():
		return ctx.Err()
	}
	return nil
}

// sendCookie leaves nothing to clean up: the event is the file's removal, which also ends its watch.
func (w *Watcher) sendCookie(arrived chan struct{}) error {
	cookie, err := os.CreateTemp("", cookiePrefix)
	if err != nil {
		return err
	}
	_ = cookie.Close() // Nothing was written.
	if err := w.source.Add(cookie.Name()); err != nil {
		_ = os.Remove(cookie.Name())
		return err
	}
	w.cookies.Store(filepath.Base(cookie.Name()), arrived)
	return os.Remove(cookie.Name())
}

// receiveCookie reports whether path is a cookie, which may be another watcher's if the temp directory is in the tree.
func (w *Watcher) receiveCookie(path string) bool {
	name := filepath.Base(path)
	if arrived, ours := w.cookies.LoadAndDelete(name); ours {
		close(arrived.(chan struct{}))
	}
	return strings.HasPrefix(name, cookiePrefix)
}

// releaseCookies ends the wait for events that may have been lost.
func (w *Watcher) releaseCookies() {
	for name := range w.cookies.Range {
		w.receiveCookie(name.(string))
	}
}
