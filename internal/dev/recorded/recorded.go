// Package recorded gives tests a small project, and the coverage that each Vitest and provider really wrote for it,
// so that they need no Node. After an edit to the project, record again with go generate.
package recorded

//go:generate go run ./record

import (
	"bytes"
	"embed"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

//go:embed testdata
var testdata embed.FS

// Runs names the recordings.
var Runs = []string{
	"vitest3-istanbul", "vitest3-v8", "vitest4-istanbul", "vitest4-v8", "vitest5-istanbul", "vitest5-v8",
}

// Project returns the project's files by path. src/saved.js is src/wide.js with a byte order mark and CRLF.
func Project() map[string]string {
	const root = "testdata/project/"
	files := map[string]string{}
	_ = fs.WalkDir(testdata, ".", func(path string, _ fs.DirEntry, _ error) error {
		if text, err := testdata.ReadFile(path); err == nil && strings.HasPrefix(path, root) {
			files[path[len(root):]] = string(text)
		}
		return nil
	})
	files["src/saved.js"] = "\ufeff" + strings.ReplaceAll(files["src/wide.js"], "\n", "\r\n")
	return files
}

// JSON returns a run's coverage-final.json, with paths relative to the project.
func JSON(tb testing.TB, run string) []byte {
	tb.Helper()
	data, err := testdata.ReadFile("testdata/" + run + ".json")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Files returns a run's coverage, sorted by path.
func Files(tb testing.TB, run string) []*istanbul.File {
	tb.Helper()
	var files []*istanbul.File
	err := istanbul.Read(bytes.NewReader(JSON(tb, run)), func(file *istanbul.File) error {
		files = append(files, file)
		return nil
	})
	if err != nil {
		tb.Fatal(err)
	}
	slices.SortFunc(files, func(a, b *istanbul.File) int { return strings.Compare(a.Path, b.Path) })
	return files
}
