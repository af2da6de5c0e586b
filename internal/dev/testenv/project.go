package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// PackageJSON is the package.json of a scratch project that brings none.
const PackageJSON = `{"private": true, "type": "module"}` + "\n"

// Project returns a new project that resolves that major of Vitest, and removes it at the test's end.
// It holds a package.json and the given files, by slash-separated path.
func Project(tb testing.TB, major int, files map[string]string) string {
	tb.Helper()
	dir := Scratch(tb, Must(tb, func() (string, error) { return Vitest(major) }))
	WriteFiles(tb, dir, map[string]string{"package.json": PackageJSON})
	WriteFiles(tb, dir, files)
	return dir
}

// Scratch returns a new, empty directory below an install, and removes it at the test's end.
func Scratch(tb testing.TB, install string) string {
	tb.Helper()
	dir, err := os.MkdirTemp(install, "scratch-") //nolint:usetesting // Node resolves packages from parent folders.
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			tb.Error(err)
		}
	})
	return dir
}

// WriteFiles writes files, by slash-separated path, below dir.
func WriteFiles(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
}

// Environ returns an environment for the product: this process's, with [Node] on PATH and [PrivateDirs], and
// without the variables through which a CI service or a coding agent would change its behaviour, or Vitest's.
func Environ(tb testing.TB) []string {
	tb.Helper()
	Must(tb, Node)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(ambientPrefixes, func(prefix string) bool {
			return strings.HasPrefix(variable, prefix)
		})
	})
	return append(inherited, PrivateDirs(tb)...)
}

var ambientPrefixes = []string{
	"CI=", "CI_", "GITHUB_", "GITLAB_", "VITEST", "CLAUDE", "XDG_", "NO_COLOR=", "FORCE_COLOR=",
}

// PrivateDirs returns NAME=VALUE pairs that give the product an empty home, cache and temp directory of its own.
func PrivateDirs(tb testing.TB) []string {
	tb.Helper()
	home, cache, temp := tb.TempDir(), tb.TempDir(), tb.TempDir()
	return []string{
		"HOME=" + home, "USERPROFILE=" + home, "APPDATA=" + filepath.Join(home, "AppData", "Roaming"),
		"VITEST_MCP_CACHE_DIR=" + cache,
		"TMPDIR=" + temp, "TMP=" + temp,
	}
}
