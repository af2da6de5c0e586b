package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// An edit changes one file, each time in a way that no cache has seen.
type edit struct {
	path     string
	original string
	rewrite  func(original string, serial int) string
	serial   int
}

func newEdit(path string, rewrite func(string, int) string) (*edit, error) {
	text, err := os.ReadFile(path)
	return &edit{path: path, original: string(text), rewrite: rewrite}, err
}

func (e *edit) apply() error {
	e.serial++
	return os.WriteFile(e.path, []byte(e.rewrite(e.original, e.serial)), 0o644)
}

func (e *edit) undo() error { return os.WriteFile(e.path, []byte(e.original), 0o644) }

var testCall = regexp.MustCompile("\\b(it|test)\\(['\"`]")

// skipATest skips another test each time, so that the file's coverage changes as it does when a test is added.
func skipATest(text string, serial int) string {
	if calls := testCall.FindAllStringSubmatchIndex(text, -1); len(calls) > 0 {
		at := calls[serial%len(calls)][3]
		text = text[:at] + ".skip" + text[at:]
	}
	return fmt.Sprintf("%s// edit %d\n", text, serial)
}

// chooseEdits returns an edit to the test file that the report suggests, and one to the target's median function, by
// the number of test files that enter it.
func chooseEdits(ctx context.Context, s subject, cacheDir string) (test, function *edit, err error) {
	engine := engine.New(engine.Options{CacheDir: cacheDir})
	defer engine.Close()
	coverage, err := engine.Coverage(ctx, analysis.Question{
		Project: analysis.Project{Root: s.root}, Targets: []string{s.target}, PerTest: true,
	})
	if err != nil {
		return nil, nil, err
	}
	file := slices.MaxFunc(coverage.Files, func(a, b *report.File) int {
		return a.Functions.Covered - b.Functions.Covered
	})
	reaching := coverage.Measurement.Reaching[file.Path]
	source, err := newEdit(filepath.Join(s.root, file.Path), nil)
	if err != nil {
		return nil, nil, err
	}
	lines := strings.Split(source.original, "\n")
	entrants := map[int]int{} // by the line that opens the body
	for _, reach := range reaching {
		if reach.Coverage == nil {
			continue
		}
		for _, f := range reach.Coverage.Functions {
			if line := strings.TrimSpace(lines[f.Loc.Start.Line-1]); f.Hits > 0 && strings.HasSuffix(line, "{") &&
				!strings.HasSuffix(line, "({") {
				entrants[f.Loc.Start.Line]++
			}
		}
	}
	if len(entrants) == 0 {
		return nil, nil, errors.New("no test is known to enter a function of " + s.target + "; choose another target")
	}
	var bodies []int
	for line := range entrants {
		bodies = append(bodies, line)
	}
	slices.SortFunc(bodies, func(a, b int) int { return cmp.Or(entrants[a]-entrants[b], a-b) })
	// esbuild would turn every `void N` into the same code, for which no test has to run again.
	source.rewrite = func(_ string, serial int) string {
		return strings.Join(slices.Insert(slices.Clone(lines), bodies[len(bodies)/2],
			fmt.Sprintf("  Math.abs(%d);", serial)), "\n")
	}
	test, err = newEdit(filepath.Join(s.root, cmp.Or(file.TestFile, reaching[0].Test)), skipATest)
	return test, source, err
}
