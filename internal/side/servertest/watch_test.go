package servertest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestWatchRunsOnceForEachEdit(t *testing.T) {
	dir := t.TempDir()
	suite := `{"server": {"command": "node", "args": ["../dist/server.js"]}, "tests": [{"type": "tools"}]}`
	testenv.WriteFiles(t, dir, map[string]string{
		"package.json": "{}", "test/suite.json": suite, "dist/server.js": "", "src/deep/tool.ts": "",
	})
	edits := [][2]string{
		{"src/deep/tool.ts", "edited"},
		{"test/suite.json", "{ broken"},
		{"test/suite.json", suite},
		{"config.yaml", "new"},
		{"src/new.py", ""},
	}
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	runs, made := 0, 0
	run := func() {
		if runs++; runs != made+1 {
			t.Errorf("run %d follows edit %d", runs, made)
		}
		// A server may write to its own directory, which must start no run.
		write(t, filepath.Join(dir, "dist/server.js"), "")
		write(t, filepath.Join(dir, "state.json"), fmt.Sprint(runs))
		write(t, filepath.Join(dir, "server.log"), fmt.Sprint(runs))
	}
	edit := func() {
		if made == len(edits) {
			cancel()
		} else {
			// An editor's atomic save: a write in two steps could rightly be seen as two edits.
			write(t, filepath.Join(dir, "saving"), edits[made][1])
			if err := os.Rename(filepath.Join(dir, "saving"), filepath.Join(dir, edits[made][0])); err != nil {
				t.Error(err)
			}
			made++
		}
	}
	err := Watch(ctx, []string{filepath.Join(dir, "test/suite.json")}, nil, run, edit)
	if err != nil || runs != len(edits)+1 {
		t.Errorf("got %d runs and %v, want %d", runs, err, len(edits)+1)
	}
}
