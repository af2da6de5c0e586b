package settings

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func wantAllowed(t *testing.T, allowed bool, root string, args ...string) {
	t.Helper()
	_, err := load(root, args...)
	if !allowed {
		wantError(t, err, "outside the allowed paths", "safety.allowedPaths")
	} else if err != nil {
		t.Errorf("%s is refused: %v", root, err)
	}
}

func TestAllowedPathsHoldAfterSymlinksAndDots(t *testing.T) {
	dir := sandbox(t, map[string]string{
		"home/.vitest-mcp.json": `{"safety": {"allowedPaths": ["~/gone", "~/alias"]}}`,
		"work/a/deep/.keep":     "",
		"work-old/.keep":        "",
		"other/inner/.keep":     "",
	})
	for link, target := range map[string]string{
		"home/alias": "work", "work/out": "other/inner", "other/in": "work/a/deep",
	} {
		testenv.Symlink(t, filepath.Join(dir, target), filepath.Join(dir, link))
	}
	for root, allowed := range map[string]bool{
		"work": true, "work/a/": true, "work/a/not/yet": true, "home/alias/a": true,
		"other/in": true, "work/a/../a": true,
		"": false, "work-old": false, "work/../other": false, "work/out": false, "work/out/not/yet": false,
		"other/in/..": false, "home/gone": false,
		"work/out/..": runtime.GOOS == "windows", // Windows takes the dots away before it follows a link.
	} {
		wantAllowed(t, allowed, dir+"/"+root)
		wantAllowed(t, allowed, "../"+root)
	}
}

func TestProjectNarrowsAllowedPathsButNeverWidensThem(t *testing.T) {
	dir := sandbox(t, map[string]string{
		"home/.vitest-mcp.json":   `{"safety": {"allowedPaths": "../work"}}`,
		"start/.vitest-mcp.json":  `{"safety": {"allowedPaths": ".."}}`,
		"app/.vitest-mcp.json":    `{"safety": {"allowedPaths": "."}}`,
		"broken/.vitest-mcp.json": `not even read`,
		"work/a/.vitest-mcp.json": `{"safety": {"allowedPaths": [".", "../../app"]}}`,
		"start/wide.json":         `{"safety": {"allowedPaths": ".."}}`,
	})
	wantAllowed(t, false, "../app")
	wantAllowed(t, false, "../broken")
	wantAllowed(t, true, "../app", "--config", "wide.json")

	s, err := Load("../work/a")
	if err != nil {
		t.Fatal(err)
	}
	for path, allowed := range map[string]bool{"work/a/src": true, "work/b": false, "app": false} {
		if err := s.CheckAllowed(filepath.Join(dir, path)); (err == nil) != allowed {
			t.Errorf("CheckAllowed(%s) = %v", path, err)
		}
	}
}

func TestAllowedPathsOfTheStartDirectoryOutlastASwitchOfRoot(t *testing.T) {
	sandbox(t, map[string]string{"app/.vitest-mcp.json": `{"safety": {"allowedPaths": "."}}`})
	wantAllowed(t, false, "../home", "--working-dir", "../app")
	t.Chdir("../app")
	wantAllowed(t, true, ".")
	wantAllowed(t, false, "../home")
}

func TestOwnCheckoutIsRefusedOutsideDevMode(t *testing.T) {
	checkout := testenv.Must(t, testenv.Checkout)
	dir := sandbox(t, map[string]string{"app/go.mod": "module example.com/app\n"})
	refusal := func(root string) error {
		s, err := Load(root)
		if err != nil {
			t.Fatal(err)
		}
		return s.RefuseOwnCheckout(root)
	}
	wantError(t, refusal(checkout), "own source", "VITEST_MCP_DEV_MODE=true")
	for _, root := range []string{filepath.Join(checkout, "example"), filepath.Join(dir, "app")} {
		if err := refusal(root); err != nil {
			t.Error(err)
		}
	}
	t.Setenv("VITEST_MCP_DEV_MODE", "true")
	if err := refusal(checkout); err != nil {
		t.Error(err)
	}
}
