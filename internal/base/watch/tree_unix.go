//go:build unix

package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// Polling rests for pollRest times as long as it took, within these bounds, so that it takes little of a core.
const (
	pollRest                  = 50
	shortestPoll, longestPoll = time.Second, 10 * time.Second
)

// renewRest does the same for choosing the folders again, while a build or an install keeps making new ones.
const renewRest = 10

// A tree learns of the changes in each folder that its interest needs, by events or by polling.
type tree struct {
	watcher *Watcher
	source  *fsnotify.Watcher
	cookies sync.Map // from a cookie's name to the channel that its event signals
	outdate chan struct{}
	stopped chan struct{}
	running sync.WaitGroup

	mu       sync.Mutex
	prices   prices
	interest Interest
	needs    needs
	// since is the time from which a change counts in a folder that comes to have another method.
	since     time.Time
	methods   map[string]method
	snapshots map[string]snapshot // of the folders that are polled
	// released are the folders whose watch was removed, which kqueue then announces as new.
	released map[string]os.FileInfo
	// outdated is set if folders have come or gone since they were chosen.
	outdated bool
}

func openTree(w *Watcher, interest Interest) (*tree, error) {
	source, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	t := &tree{
		watcher: w, source: source, outdate: make(chan struct{}, 1), stopped: make(chan struct{}),
		prices: systemPrices(), interest: interest, needs: needsOf(w.root, interest), since: time.Now(),
		methods: map[string]method{}, snapshots: map[string]snapshot{}, released: map[string]os.FileInfo{},
	}
	// These are received apart, since fsnotify may hold its lock while it sends one.
	t.running.Go(func() {
		for range source.Errors {
			w.lose()
		}
	})
	if err := t.cover(func(string, snapshot, bool) {}); err != nil {
		t.close()
		return nil, err
	}
	t.running.Go(t.run)
	return t, nil
}

func (t *tree) close() {
	_ = t.source.Close() // Nothing is lost if releasing the watches fails.
	t.running.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outdated, t.snapshots = false, nil // A sync may still be under way, and finds nothing to do.
}

func (t *tree) run() {
	defer close(t.stopped)
	pollDue := time.After(shortestPoll)
	var renewDue <-chan time.Time
	var rested time.Time
	for {
		select {
		case event, open := <-t.source.Events:
			if !open {
				return
			}
			t.handle(event)
		case <-t.outdate:
			renewDue = time.After(time.Until(rested))
		case <-renewDue:
			rest := min(renewRest*timed(t.renew), longestPoll)
			rested = time.Now().Add(rest)
		case <-pollDue:
			pollDue = time.After(min(max(shortestPoll, pollRest*timed(t.poll)), longestPoll))
		}
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

func (t *tree) follow(interest Interest, since time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	old := t.interest
	t.since = since
	if old.Complete == interest.Complete && slices.Equal(old.Read, interest.Read) &&
		slices.Equal(old.Listed, interest.Listed) {
		return
	}
	t.interest, t.needs = interest, needsOf(t.watcher.root, interest)
	t.check(t.cover(func(dir string, now snapshot, _ bool) { t.reportSince(since, dir, now) }))
}

// renew chooses the folders again, if some have come or gone. All that a new one holds is new.
func (t *tree) renew() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.outdated {
		return
	}
	t.check(t.cover(func(dir string, now snapshot, isNew bool) {
		if isNew {
			t.reportSince(time.Time{}, dir, now)
		} else {
			t.reportSince(t.since, dir, now)
		}
	}))
}

func (t *tree) check(err error) {
	if err != nil && !errors.Is(err, fsnotify.ErrClosed) {
		t.watcher.fail(err)
	}
}

func (t *tree) markOutdated() {
	t.outdated = true
	signal(t.outdate)
}

// reportSince reports what may have changed in a folder after a time. The folder itself stands for what has left it.
func (t *tree) reportSince(since time.Time, dir string, now snapshot) {
	if now.stamp.mayBeAfter(since) {
		t.watcher.report(dir)
	}
	for name, e := range now.entries {
		if e.stamp.mayBeAfter(since) && !skipped(name) {
			t.watcher.report(filepath.Join(dir, name))
		}
	}
}

func (t *tree) handle(event fsnotify.Event) {
	if t.receiveCookie(event.Name) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch path, isGone := event.Name, event.Has(fsnotify.Rename|fsnotify.Remove); {
	case path == t.watcher.root && isGone:
		t.watcher.lose()
	case event.Has(fsnotify.Create):
		info, err := os.Lstat(path)
		if !os.SameFile(info, t.released[path]) {
			t.noteName(path, err == nil && info.IsDir())
		}
		delete(t.released, path)
	case isGone:
		delete(t.released, path)
		t.noteName(path, false)
	case t.methods[path] == unwatched: // Of a folder, only what is in it counts.
		t.noteName(path, false)
	}
}

// poll reports what has changed in the folders that send no events.
func (t *tree) poll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for dir, old := range t.snapshots {
		withFiles := t.methods[dir] == byPollingFiles
		if !withFiles && old.hasSameNames(dir) {
			continue
		}
		now, err := takeSnapshot(dir, withFiles)
		if err != nil {
			t.check(err)
			return
		}
		t.snapshots[dir] = now
		for name, e := range now.entries {
			if was, known := old.entries[name]; !known || was != e {
				t.noteName(filepath.Join(dir, name), e.kind.IsDir())
			}
		}
		for name := range old.entries {
			if _, stays := now.entries[name]; !stays {
				t.noteName(filepath.Join(dir, name), false)
			}
		}
	}
}

// noteName takes in that a name stands for something else than it did, or for nothing.
func (t *tree) noteName(path string, isDir bool) {
	if skipped(path) {
		return
	}
	t.watcher.report(path)
	if t.methods[path] != unwatched {
		// The watches in and below a folder that has moved would go on reporting its old name.
		for dir := range t.methods {
			if fspath.Within(path, dir) {
				t.release(dir)
				delete(t.released, dir)
			}
		}
		t.markOutdated() // Another folder may have taken its place already.
		if !isDir {
			t.watcher.count()
		}
	} else if isDir {
		t.markOutdated()
	}
}
