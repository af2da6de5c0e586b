//go:build unix

package watch

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const cookiePrefix = ".vitest-mcp-sync-"

// sync causes an event of its own, on a cookie file, and waits for that. Only inotify promises one order for the
// events of all watches, so elsewhere, and where no cookie can be made, it allows a fixed time instead. Then it looks
// at what sends no events.
func (t *tree) sync(ctx context.Context) {
	arrived := make(chan struct{}, 1)
	if usesKqueue || t.sendCookie(arrived) != nil {
		time.AfterFunc(eventTime, func() { signal(arrived) })
	}
	select {
	case <-arrived:
		t.poll()
		t.renew()
	case <-t.stopped:
	case <-ctx.Done():
	}
}

// sendCookie leaves nothing to clean up: the event is the file's removal, which also ends its watch.
func (t *tree) sendCookie(arrived chan struct{}) error {
	cookie, err := os.CreateTemp("", cookiePrefix)
	if err != nil {
		return err
	}
	_ = cookie.Close() // Nothing was written.
	if err := t.source.Add(cookie.Name()); err != nil {
		_ = os.Remove(cookie.Name())
		return err
	}
	t.cookies.Store(filepath.Base(cookie.Name()), arrived)
	return os.Remove(cookie.Name())
}

// receiveCookie reports whether path is a cookie, which may be another watcher's if the temp directory is in the tree.
func (t *tree) receiveCookie(path string) bool {
	name := filepath.Base(path)
	if arrived, ours := t.cookies.LoadAndDelete(name); ours {
		signal(arrived.(chan struct{}))
	}
	return strings.HasPrefix(name, cookiePrefix)
}
