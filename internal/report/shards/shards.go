// Package shards reads coverage-final.json files that were written elsewhere, and merges them into the
// coverage of this checkout.
package shards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// ErrNoReport is wrapped by the error for a path at which there is nothing to read.
var ErrNoReport = errors.New("found no coverage")

// Checkout is the project that reports are mapped onto.
type Checkout struct {
	Root string
	// WrittenIn are the folders that stood for Root where the reports were written.
	// A report that lies under none of them is mapped by the files that it names.
	WrittenIn []string
	// Exclude holds the globs of files to leave out.
	Exclude []string
}

// Load merges the reports at the given paths: files, globs, or folders to search for coverage-final.json.
// Relative ones start at dir. The files that it returns are sorted, and their paths are relative to the root.
func (c Checkout) Load(ctx context.Context, dir string, paths []string) ([]*istanbul.File, error) {
	reports, err := expand(dir, paths)
	if err != nil {
		return nil, err
	}
	merged := newBundles(c.Root)
	excludedBy := ""
	for _, report := range reports {
		files, err := c.read(ctx, fspath.From(dir, report))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", report, err)
		}
		for _, file := range files {
			if glob := filekind.GlobFor(c.Exclude, file.Path); glob != "" {
				excludedBy = glob
			} else if err := merged.add(report, file); err != nil {
				return nil, err
			}
		}
	}
	files, err := merged.sources()
	switch {
	case err != nil || len(files) > 0:
		return files, err
	case excludedBy != "":
		return nil, fmt.Errorf("the exclude patterns, %q among them, leave no file; narrow them", excludedBy)
	}
	return nil, fmt.Errorf("%s holds the coverage of no file; "+
		"check that coverage.include matches the source, and that tests ran", reports[0])
}

func (c Checkout) read(ctx context.Context, report string) ([]part, error) {
	input, err := os.Open(report)
	if err != nil {
		return nil, err
	}
	defer input.Close()

	var parts []part
	err = istanbul.Read(textfile.NewReader(input), func(file *istanbul.File) error {
		more, err := partsOf(file)
		parts = append(parts, more...)
		return cmp.Or(err, context.Cause(ctx))
	})
	if err != nil || len(parts) == 0 {
		return nil, err
	}
	return parts, c.relocate(sets.Map(parts, func(p part) *istanbul.File { return p.File }))
}

// expand returns the reports under the names that the user would give them.
func expand(dir string, paths []string) ([]string, error) {
	var reports []string
	for _, path := range paths {
		folder, pattern := path, "**/coverage-final.json"
		switch info, err := os.Stat(fspath.From(dir, path)); {
		case err == nil && !info.IsDir() || errors.Is(err, fs.ErrPermission):
			reports = append(reports, path)
			continue
		case err != nil: // a glob, which Windows' shells leave to the program
			folder, pattern = doublestar.SplitPattern(filepath.ToSlash(path))
		case filepath.Base(path) == ".nyc_output":
			pattern = "*.json"
		}
		// A bad pattern matches nothing.
		found, _ := doublestar.Glob(os.DirFS(fspath.From(dir, folder)), pattern, doublestar.WithFilesOnly())
		if len(found) == 0 {
			return nil, fmt.Errorf("%w at %s; check the path, "+
				"or write it with `vitest run --coverage.enabled --coverage.reporter=json`", ErrNoReport, path)
		}
		for _, name := range found {
			reports = append(reports, filepath.Join(folder, name))
		}
	}
	return reports, nil
}
