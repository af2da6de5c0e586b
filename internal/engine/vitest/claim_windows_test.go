package vitest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestOnlyWhatAnAbandonedClaimNamesIsRemoved(t *testing.T) {
	top := testenv.TempDir(t)
	temp := filepath.Join(top, "temp")
	testenv.WriteFiles(t, temp, map[string]string{
		"vitest-mcp-dead/a": "", "of-vitest/a": "", "vitest-mcp-dead.claim": "vitest-mcp-dead\nof-vitest\n",
		"vitest-mcp-busy/a": "", "vitest-mcp-busy.claim": "vitest-mcp-busy\n",
		"vitest-mcp-live/a": "", "vitest-mcp-new/a": "", "other/a": "", "other.claim": "other\n", "../above/a": "",
		"vitest-mcp-odd.claim": "\n.\n \n..\n../above\n" + filepath.Join(top, "above") + "\nother",
	})
	file, err := openAlone(filepath.Join(temp, "vitest-mcp-live.claim"), windows.CREATE_ALWAYS)
	if err != nil {
		t.Fatal(err)
	}
	live := claim{file}
	live.add([]string{filepath.ToSlash(temp) + "/vitest-mcp-live", filepath.Join(top, "other")})
	busy, err := os.Open(filepath.Join(temp, "vitest-mcp-busy", "a"))
	if err != nil {
		t.Fatal(err)
	}
	wantLeft := func(want string) {
		t.Helper()
		removeAbandoned(temp)
		left, _ := filepath.Glob(filepath.Join(top, "*", "*"))
		if got := strings.NewReplacer(temp+`\`, "", top+`\`, "").Replace(strings.Join(left, " ")); got != want {
			t.Errorf("left are %s\nwant     %s", got, want)
		}
	}
	wantLeft(`above\a other other.claim vitest-mcp-busy vitest-mcp-busy.claim vitest-mcp-live vitest-mcp-live.claim ` +
		"vitest-mcp-new")
	busy.Close()
	live.release()
	wantLeft(`above\a other other.claim vitest-mcp-new`)
}
