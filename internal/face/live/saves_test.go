package live

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestWhatIsIgnoredIsNoSave(t *testing.T) {
	t.Parallel()
	for ignored, want := range map[string][]string{
		"cache":     {"cache.ts", "lcov.info"},
		"cache/a":   {"cache.ts", "lcov.info"},
		"lcov.info": {"cache.ts", "cache/a/b"},
		".":         {"cache.ts", "cache/a/b", "lcov.info"},
		"..":        {"cache.ts", "cache/a/b", "lcov.info"},
	} {
		t.Run(ignored, func(t *testing.T) {
			t.Parallel()
			root := fspath.Resolve(t.TempDir())
			saves, err := WatchSaves(root, filepath.Join(root, ignored))
			if err != nil {
				t.Fatal(err)
			}
			defer saves.Close()
			testenv.WriteFiles(t, root, map[string]string{"cache/a/b": "", "cache.ts": "", "lcov.info": ""})
			if err := saves.watcher.Sync(t.Context()); err != nil {
				t.Fatal(err)
			}
			paths, _ := saves.takeChanges()
			if slices.Contains(want, "cache/a/b") { // Which of its new folders are seen too is a matter of timing.
				paths = sets.Filter(paths, fspath.IsFile)
			}
			got := sets.Map(paths, func(path string) string { return fspath.Relative(root, path) })
			if !slices.Equal(got, want) {
				t.Errorf("the saves are %q, want %q", got, want)
			}
		})
	}
}
