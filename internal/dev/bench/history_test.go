package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// threeCommits returns the history of a project in the folder app.
func threeCommits(t *testing.T) (*history, []commit) {
	t.Helper()
	top := t.TempDir()
	testenv.SkipUnderWine(t, "git")
	must(t, gitEach(t.Context(), top, []string{"init"}))
	for _, files := range []map[string]string{
		{"app/package.json": `{"version": "1"}`, "app/host.js": "outside\n"},
		{"app/package.json": `{"version": "1", "dependencies": {"a": "1"}}`},
		{"app/package.json": `{"version": "2", "dependencies": {"a": "1"}}`},
	} {
		testenv.WriteFiles(t, top, files)
		must(t, gitEach(t.Context(), top, []string{"add", "-A"}, []string{"commit", "-m", "step"}))
	}
	testenv.WriteFiles(t, top, map[string]string{
		"app/node_modules/a/index.js": "", "app/node_modules/.vite/results": "", "app/.env": "",
	})
	h := new(history)
	must(t, h.open(t.Context(), filepath.Join(top, "app"), []string{".env"}))
	commits, err := h.commits(t.Context(), "HEAD", 20)
	if err != nil || len(commits) != 3 {
		t.Fatal(commits, err)
	}
	return h, commits
}

func TestACloneHasAnInstallOfItsOwnUnlessItIsLinked(t *testing.T) {
	h, commits := threeCommits(t)
	for _, h.linkModules = range []bool{false, true} {
		dir := t.TempDir()
		must(t, h.clone(t.Context(), dir, commits[1]))
		original, _ := os.Stat(filepath.Join(h.top, "app/node_modules/a/index.js"))
		installed, err := os.Stat(filepath.Join(dir, "app/node_modules/a/index.js"))
		if err != nil || os.SameFile(original, installed) != h.linkModules {
			t.Errorf("linking is %t, and the installed file is not as it should be: %v", h.linkModules, err)
		}
		if !fspath.Exists(filepath.Join(dir, "app/.env")) || fspath.Exists(filepath.Join(dir, "app/node_modules/.vite")) {
			t.Error("want .env, and no cache of Vite's")
		}
		if status, err := git(t.Context(), dir, "status", "--porcelain"); status != "" || err != nil {
			t.Errorf("the clone is not clean: %s %v", status, err)
		}
	}
}

func TestAPatchIsNoPartOfTheChange(t *testing.T) {
	h, commits := threeCommits(t)
	patches, dir := t.TempDir(), t.TempDir()
	testenv.WriteFiles(t, patches, map[string]string{
		"fits":  "--- a/app/host.js\n+++ b/app/host.js\n@@ -1 +1 @@\n-outside\n+local\n",
		"other": "--- a/app/host.js\n+++ b/app/host.js\n@@ -1 +1 @@\n-elsewhere\n+local\n",
	})
	h.patch = filepath.Join(patches, "fits")
	must(t, h.checkPatch(t.Context(), t.TempDir(), commits))
	must(t, h.clone(t.Context(), dir, commits[2]))
	patched, _ := os.ReadFile(filepath.Join(dir, "app/host.js"))
	changed, err := git(t.Context(), dir, "diff", "--name-only", "HEAD^")
	if string(patched) != "local\n" || changed != "app/package.json" {
		t.Errorf("the file holds %q, and the change is %q: %v", patched, changed, err)
	}

	h.patch = filepath.Join(patches, "other")
	if err := h.checkPatch(t.Context(), t.TempDir(), commits); err == nil ||
		!strings.Contains(err.Error(), commits[0].String()) {
		t.Errorf("a patch that does not fit gives %v", err)
	}
}

func TestANewVersionChangesNoDependency(t *testing.T) {
	h, commits := threeCommits(t)
	for c, want := range map[commit]bool{commits[1]: true, commits[2]: false} {
		if got, err := h.changesDependencies(t.Context(), c); got != want || err != nil {
			t.Errorf("got %t, %v; want %t", got, err, want)
		}
	}
}
