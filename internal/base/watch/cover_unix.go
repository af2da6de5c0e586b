//go:build unix

package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

const usesKqueue = runtime.GOOS != "linux"

// prices say what events cost, and how much may be spent on folders in which nothing is known to be read.
type prices struct{ perEntry, allowance int }

// systemPrices are those of inotify, which takes one watch for a folder, or of kqueue, which takes an open descriptor
// for each entry too.
func systemPrices() prices {
	if usesKqueue {
		return prices{perEntry: 1, allowance: 2_000}
	}
	return prices{perEntry: 0, allowance: 20_000}
}

// cover chooses a method for each folder, and puts it in place. Where that is another than before, something may have
// changed unseen, so catchUp is given the folder as it is afterwards, and told whether it had no method.
func (t *tree) cover(catchUp func(dir string, now snapshot, isNew bool)) error {
	t.outdated = false
	folders, err := t.survey(t.watcher.root, nil)
	if err != nil {
		return err
	}
	chosen := choose(folders, t.needs, t.prices.allowance)
	hadMethod := map[string]bool{}
	for dir, old := range t.methods { // This comes first, since it frees descriptors.
		if chosen[dir] != old {
			hadMethod[dir] = true
			t.release(dir)
		}
	}
	for _, f := range folders {
		if chosen[f.path] == t.methods[f.path] {
			continue
		}
		now, err := t.begin(f.path, chosen[f.path])
		if err != nil {
			return err
		}
		catchUp(f.path, now, !hadMethod[f.path])
		for name, e := range now.entries {
			if below := filepath.Join(f.path, name); e.kind.IsDir() && t.wants(below) && chosen[below] == unwatched {
				t.markOutdated() // It was made after the survey.
			}
		}
	}
	return nil
}

func (t *tree) wants(dir string) bool { return !skipped(dir) && t.needs.of(dir) != needNothing }

// survey adds a folder, and those below it that are needed.
func (t *tree) survey(dir string, folders []folder) ([]folder, error) {
	found, err := list(dir)
	folders = append(folders, folder{dir, 1 + t.prices.perEntry*len(found)})
	for _, f := range found {
		if err == nil && f.IsDir() && t.wants(filepath.Join(dir, f.Name())) {
			folders, err = t.survey(filepath.Join(dir, f.Name()), folders)
		}
	}
	return folders, err
}

// begin watches a folder before listing it, so that a new file is either listed or reported.
func (t *tree) begin(dir string, how method) (snapshot, error) {
	if how == byEvents {
		err := t.source.Add(dir)
		if errors.Is(err, fs.ErrNotExist) && fspath.IsDir(dir) {
			// With kqueue, a file that goes at this moment leaves those after it unwatched.
			_ = t.source.Remove(dir) // There may be no watch to remove.
			t.markOutdated()
			return snapshot{}, nil
		}
		if err != nil && !isOutOfReach(err) {
			return snapshot{}, err
		}
		delete(t.released, dir)
	}
	now, err := takeSnapshot(dir, how != byPollingNames)
	if t.methods[dir] = how; how != byEvents {
		t.snapshots[dir] = now
	}
	return now, err
}

func (t *tree) release(dir string) {
	if t.methods[dir] == byEvents {
		_ = t.source.Remove(dir) // The system has dropped it already if the folder is gone.
		if info, err := os.Lstat(dir); err == nil && usesKqueue {
			t.released[dir] = info
		}
	}
	delete(t.methods, dir)
	delete(t.snapshots, dir)
}
