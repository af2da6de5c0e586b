//go:build unix

package gitdiff

import (
	"os"
	"path/filepath"
	"testing"
)

func TestModesAndLinks(t *testing.T) {
	c := newClone(t, "run me.sh", "one/a.ts", "two/a.ts", "file.ts")
	link := func(name, target string) {
		c.must(os.RemoveAll(filepath.Join(c.dir, name)))
		c.must(os.Symlink(target, filepath.Join(c.dir, name)))
	}
	link("folder", "one")
	link("link.ts", "one/a.ts")
	c.commit()

	c.must(os.Chmod(filepath.Join(c.dir, "run me.sh"), 0o755))
	link("folder", "two")
	link("link.ts", "two/a.ts")
	link("file.ts", "one/a.ts")
	change := c.expect("main", "file.ts whole", "folder [[1 1]]", "link.ts [[1 1]]", "run me.sh")
	if change.Find("file.ts").Added {
		t.Error("a file that became a link counts as added")
	}
}
