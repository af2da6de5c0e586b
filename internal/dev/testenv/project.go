package testenv

import (
	"os"
	"path/filepath"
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

// TempDir is tb.TempDir by its real path, as the product reports it. On macOS the usual one lies below a link, and on
// Windows it may hold a short name such as RUNNER~1.
func TempDir(tb testing.TB) string {
	tb.Helper()
	return Must(tb, func() (string, error) { return filepath.EvalSymlinks(tb.TempDir()) })
}

// Symlink makes a symbolic link, or skips the test under Wine. On Windows a link to a directory must be made after it.
func Symlink(tb testing.TB, target, link string) {
	tb.Helper()
	SkipUnderWine(tb, "links")
	if err := os.Symlink(target, link); err != nil {
		tb.Fatal(err)
	}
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
