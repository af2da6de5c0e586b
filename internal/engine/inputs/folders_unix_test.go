//go:build unix

package inputs

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
)

func TestFoldersAreThoseInWhichAChangeWouldShow(t *testing.T) {
	root := fspath.Resolve(t.TempDir())
	testenv.WriteFiles(t, root, map[string]string{
		"src/a.ts": "", "src/tsconfig.json": `{"extends": "../config/base.json"}`, "config/base.json": "{}",
		"shared/deep/b.ts": "",
	})
	err := errors.Join(os.Symlink("../shared", root+"/src/dir"), os.Symlink("../shared/deep/b.ts", root+"/src/file"))
	if err != nil {
		t.Fatal(err)
	}
	below := func(dirs map[string]bool) string {
		var names []string
		for dir := range dirs {
			if name, ok := strings.CutPrefix(dir, root+"/"); ok && fspath.IsDir(dir) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return strings.Join(names, " ")
	}
	for _, c := range []struct {
		kind               Kind
		name, read, listed string
	}{
		{File, "src/a.ts", "src", ""},
		{File, "src/file", "shared/deep src", ""},
		{File, "src/dir/deep/b.ts", "shared/deep src/dir/deep", ""},
		{File, "src/none/c.ts", "", "src"},
		{Mode, "src/a.ts", "src", ""},
		{Absent, "config/lock", "config", ""},
		{Stem, "src/a", "", "src"},
		{Scope, "src", "config src", "config src"},
		{Tree, "src/dir", "shared/deep src src/dir/deep", "shared shared/deep src/dir src/dir/deep"},
		{Named, "b", "", "config shared shared/deep src"},
	} {
		view := NewView(checkout.Checkout{Root: root, Top: root}, nil, Stamps{})
		view.Digest(c.kind.Of(root + "/" + c.name))
		folders := Folders{Read: map[string]bool{}, Listed: map[string]bool{}}
		view.AddFolders(folders)
		if read, listed := below(folders.Read), below(folders.Listed); read != c.read || listed != c.listed {
			t.Errorf("%s of %s: reads in %q, and lists %q", c.kind, c.name, read, listed)
		}
	}
}
