//go:build unix

package watch

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

var waysToGo = map[string]func(root string) error{
	"removed": os.RemoveAll,
	"renamed": func(root string) error { return os.Rename(root, root+".old") },
	"its parent renamed": func(root string) error {
		return os.Rename(filepath.Dir(root), filepath.Dir(root)+".old")
	},
}

func TestFollowsAReplacedRoot(t *testing.T) {
	for way, takeAway := range waysToGo {
		for when, pause := range map[string]bool{"at once": false, "after a pause": true} {
			t.Run(way+"/"+when, func(t *testing.T) {
				t.Parallel()
				tr := watchProject(t, "src/a.js")
				// Linux does not report the removal of a directory that is in use, as a project's is by Vitest.
				inUse, err := os.Open(tr.root)
				tr.must(err)
				defer inUse.Close()

				tr.must(takeAway(tr.root))
				if pause {
					tr.must(tr.Sync(t.Context()))
					tr.awaitChange()
				}
				tr.write("src/new.js")
				tr.awaitChange()
				tr.must(tr.Sync(t.Context()))
				tr.write("src/later.js")
				tr.awaitFile("src/later.js")
			})
		}
	}
}

func TestSyncCountsAReplacedRoot(t *testing.T) {
	for way, takeAway := range waysToGo {
		tr := watchProject(t, "src/a.js")
		for step, act := range []func(){func() { tr.must(takeAway(tr.root)) }, func() { tr.write("src/a.js") }} {
			before := tr.Generation()
			act()
			tr.must(tr.Sync(t.Context()))
			if tr.Generation() == before {
				t.Errorf("%s: step %d does not count yet", way, step)
			}
		}
	}
}

func TestFollowsALinkPutInPlaceOfTheRoot(t *testing.T) {
	tr := watchProject(t, "src/a.js")
	other := t.TempDir()
	tr.must(errors.Join(os.RemoveAll(tr.root), os.Symlink(other, tr.root), tr.Sync(t.Context())))
	tr.write("src/new.js")
	tr.awaitFile("src/new.js")
}
