// Package rerun runs a server's tests again when its code changes, in whatever language it is written.
package rerun

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/watch"
)

const (
	codeExtensions = ".js .mjs .cjs .jsx .ts .mts .cts .tsx " +
		".py .go .rs .rb .php .java .kt .cs .swift .sh .lua .ex .exs .c .h .cpp .wasm .jar"
	dataExtensions = ".json .jsonc .yaml .yml .toml .env .md .html .sql"
	projectFiles   = "package.json deno.json pyproject.toml go.mod Cargo.toml Package.swift"
	foreignDirs    = "node_modules site-packages __pycache__ target"
)

// Suite is a suite file, and the command that starts its server.
type Suite struct {
	Path string
	// Command is the program and its arguments, if any. Relative paths in it start at the suite's directory.
	Command []string
}

// OnChange calls run now, and again whenever one of the suites or its server's code has changed, until ctx ends.
// It also calls run whenever again receives, and calls waiting after each run.
//
// Servers write files too, which must not start run after run. So files are compared by content,
// since a server may rebuild itself as it starts, and data files that change during a run are ignored.
func OnChange(ctx context.Context, suites func() []Suite, again <-chan struct{}, run, waiting func()) error {
	for ctx.Err() == nil {
		if err := findSources(suites()).runAndAwaitChange(ctx, again, run, waiting); err != nil {
			return err
		}
	}
	return nil
}

// sources is where the suites and their servers' code are.
type sources struct {
	// named are the suites and the programs and scripts on their servers' command lines.
	named []string
	roots []string
}

func findSources(suites []Suite) sources {
	var src sources
	for _, suite := range suites {
		src.add(suite.Path)
		for i, word := range suite.Command {
			word = fspath.From(filepath.Dir(suite.Path), word)
			if fspath.IsFile(word) && (i == 0 || src.isCode(word) || filepath.Ext(word) == "") {
				src.add(word)
			}
		}
	}
	return src
}

func (src *sources) add(path string) {
	path, _ = filepath.Abs(path) // It fails only without a working directory, and so does the run.
	if resolved, err := fspath.Follow(path); err == nil {
		path = resolved
	}
	src.named = append(src.named, path)
	if root := projectOf(path); !slices.Contains(src.roots, root) {
		src.roots = append(src.roots, root)
	}
}

// projectOf returns the nearest directory above a file that holds a project, or else the file's own.
func projectOf(file string) string {
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for name := range strings.FieldsSeq(projectFiles) {
			if fspath.Exists(filepath.Join(dir, name)) {
				return dir
			}
		}
	}
	return filepath.Dir(file)
}

func (src sources) isCode(path string) bool {
	return among(codeExtensions, filepath.Ext(path)) || slices.Contains(src.named, path)
}

func isData(path string) bool { return among(dataExtensions, filepath.Ext(path)) }

func among(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func (src sources) runAndAwaitChange(ctx context.Context, again <-chan struct{}, run, waiting func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := make(chan struct{})
	for _, root := range src.roots {
		w, err := watch.New(root, func(path string) bool { return src.isCode(path) || isData(path) })
		if err != nil {
			return err
		}
		defer w.Close()
		go forward(ctx, w.Changes(), changes)
	}
	code := src.digest(src.isCode)
	run()
	data := src.digest(isData)
	waiting()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-again:
			return nil
		case <-changes:
			if src.digest(src.isCode) != code || src.digest(isData) != data {
				return nil
			}
		}
	}
}

func forward(ctx context.Context, from <-chan struct{}, to chan<- struct{}) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-from:
			select {
			case <-ctx.Done():
			case to <- struct{}{}:
			}
		}
	}
}

// digest sums the names and contents of the files that count. One that cannot be read is left out.
func (src sources) digest(counts func(path string) bool) uint64 {
	sum := xxhash.New()
	add := func(path string) {
		if content, err := os.Open(path); err == nil {
			defer content.Close()
			_, _ = io.WriteString(sum, path)
			_, _ = io.Copy(sum, content)
		}
	}
	for _, path := range src.named {
		if counts(path) {
			add(path)
		}
	}
	for _, root := range src.roots {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
			switch {
			case path == root:
			case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || among(foreignDirs, entry.Name())):
				return filepath.SkipDir
			case entry.Type().IsRegular() && counts(path):
				add(path)
			}
			return nil
		})
	}
	return sum.Sum64()
}
