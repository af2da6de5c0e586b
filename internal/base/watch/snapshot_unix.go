//go:build unix

package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A stamp differs after any change to a file. It is zero for one that is missing, or was not looked at.
type stamp struct {
	// changed is in nanoseconds. Unlike the modification time, it cannot be set back.
	changed, size int64
	serial        uint64
}

func stampOf(path string) stamp {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return stamp{}
	}
	return stamp{stat.Ctim.Nano(), stat.Size, stat.Ino}
}

// mayBeAfter reports whether the change may have been made after a time. File systems take their times from a clock
// that lags by a tick, and some keep whole or even seconds only.
func (s stamp) mayBeAfter(t time.Time) bool {
	changed, lag := time.Unix(0, s.changed), 20*time.Millisecond
	if s != (stamp{}) && changed.Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	return changed.Add(lag).After(t)
}

type entry struct {
	kind  fs.FileMode
	stamp stamp
}

// A snapshot is what a folder held at one time.
type snapshot struct {
	taken   time.Time
	stamp   stamp
	entries map[string]entry
}

// takeSnapshot stamps the links in a folder, and withFiles the files too.
func takeSnapshot(dir string, withFiles bool) (snapshot, error) {
	s := snapshot{taken: time.Now(), stamp: stampOf(dir), entries: map[string]entry{}}
	found, err := list(dir)
	for _, f := range found {
		e := entry{kind: f.Type()}
		if !f.IsDir() && (withFiles || e.kind == fs.ModeSymlink) {
			e.stamp = stampOf(filepath.Join(dir, f.Name()))
		}
		s.entries[f.Name()] = e
	}
	return s, err
}

// hasSameNames reports whether the folder is sure to hold the names that it held.
func (s snapshot) hasSameNames(dir string) bool {
	return stampOf(dir) == s.stamp && !s.stamp.mayBeAfter(s.taken)
}

// list returns nothing of a folder that is out of reach.
func list(dir string) ([]fs.DirEntry, error) {
	found, err := os.ReadDir(dir)
	if isOutOfReach(err) {
		return nil, nil
	}
	return found, err
}

// isOutOfReach reports whether a folder has gone, or may not be read, by the tests any more than by us.
func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, fs.ErrPermission)
}
