package vitest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestTestsGetTheVariablesThatNpmWouldGive(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFiles(
		t,
		root,
		map[string]string{"package.json": `{"name": "shop", "config": {"port": 80}, "private": true}`},
	)
	got := environment([]string{"KEPT=1", "npm_package_version=of-another"}, root)
	if !strings.HasPrefix(got[1], "PATH="+filepath.Join(root, "node_modules", ".bin")+string(filepath.ListSeparator)) {
		t.Errorf("got %s", got[1])
	}
	want := []string{
		"KEPT=1",
		"npm_package_json=" + filepath.Join(root, "package.json"),
		"npm_package_name=shop",
		"npm_package_config_port=80",
	}
	if got = slices.Delete(got, 1, 2); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
