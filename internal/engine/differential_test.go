package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

var (
	editCount   = flag.Int("edits", 5, "how many edits the differential test makes in each project")
	editSeed    = flag.Uint64("seed", 1, "the seed of the differential test")
	realProject = flag.String(
		"project",
		"",
		"a copy of a real project, for the differential test to edit in the place of its own",
	)
	realTarget = flag.String("target", "src", "the target in that project")
)

// TestDifferential makes random edits, and after each compares the answer from the cache with a fresh one.
func TestDifferential(t *testing.T) {
	t.Parallel()
	testenv.Must(t, testenv.Node)
	if *realProject != "" {
		// A real suite may loop a random number of times, so only whether something ran is compared.
		differ(t, newEditor(t, *realProject, rand.New(rand.NewPCG(*editSeed, 0)), sourceEdits), []string{*realTarget}, false)
		return
	}
	onEveryVitest(t, func(t *testing.T, major int, provider string) { //nolint:thelper // This is the test.
		random := rand.New(rand.NewPCG(*editSeed, uint64(major*100+len(provider))))
		editor := newEditor(t, projectFrom(t, "depot", major, provider), random, slices.Concat(projectEdits, sourceEdits))
		differ(t, editor, []string{"src", "src", "src/parcel.ts", "src/shelf.ts", ""}, true)
	})
}

func differ(t *testing.T, editor *editor, targets []string, exactHits bool) {
	t.Helper()
	cacheDir := t.TempDir()
	cached := engine.New(engine.Options{Warm: true, CacheDir: cacheDir})
	defer func() { cached.Close() }()
	fresh := newEngine(t, engine.Options{})
	ask := func(engine *engine.Engine, target string, isFresh bool) (*report.Coverage, string) {
		q := analysis.Question{Project: analysis.Project{Root: editor.root}, Targets: strings.Fields(target), Fresh: isFresh}
		coverage, err := engine.Coverage(t.Context(), q)
		if err != nil {
			return nil, strings.SplitN(err.Error(), "\n", 2)[0]
		}
		return coverage, describe(coverage, exactHits)
	}
	first, text := ask(cached, targets[0], false)
	if first == nil {
		t.Fatal(text)
	}
	editor.learn(first)
	var ran, reused, failing int
	for step := range *editCount {
		what := editor.edit()
		// A new engine has only the disk to go by, as the CLI has.
		if editor.random.IntN(4) == 0 {
			cached.Close()
			cached = engine.New(engine.Options{Warm: true, CacheDir: cacheDir})
		}
		target := pick(editor.random, targets)
		answer, got := ask(cached, target, false)
		if _, want := ask(fresh, target, true); got != want {
			t.Fatalf(
				"edit %d (%s), target %q:\n%s",
				step+1,
				what,
				target,
				diff.Diff("fresh", []byte(want), "cached", []byte(got)),
			)
		}
		editor.learn(answer)
		if answer != nil {
			ran, reused = ran+answer.Tests.FilesRun, reused+answer.Tests.FilesReused
		}
		if answer == nil || !answer.Success {
			failing++
			editor.broken = true
		}
	}
	t.Logf("%d edits, %d of them failing; %d test files ran and %d were reused", *editCount, failing, ran, reused)
	if *editCount >= 5 && reused == 0 {
		t.Error("nothing was ever reused, so nothing was compared")
	}
}

// describe lists the verdict, and every statement, function and arm with its hits.
func describe(coverage *report.Coverage, exactHits bool) string {
	var text strings.Builder
	tests := coverage.Tests
	fmt.Fprintln(&text, coverage.Success, tests.Passed, tests.Failed, tests.Skipped, tests.Errors, coverage.Totals)
	// Vitest 3 makes branches of V8's ranges, and their number depends on the order in which test files end.
	unstable := coverage.Provider == "v8" && strings.HasPrefix(coverage.VitestVersion, "3.")
	if unstable {
		text.Reset()
		fmt.Fprintln(
			&text,
			coverage.Success,
			tests.Passed,
			tests.Failed,
			tests.Skipped,
			tests.Errors,
			coverage.Totals.Lines,
			coverage.Totals.Functions,
		)
	}
	item := func(path, kind string, place any, hits int64) {
		if !exactHits {
			hits = max(0, min(hits, 1))
		}
		fmt.Fprintln(&text, path, kind, place, hits)
	}
	for _, file := range coverage.Measurement.Files {
		for _, s := range file.Statements {
			item(file.Path, "statement", s.Range, s.Hits)
		}
		for _, f := range file.Functions {
			item(file.Path, "function", f.Loc, f.Hits)
		}
		for _, b := range file.Branches {
			for _, arm := range b.Arms {
				if !unstable || arm.Hits <= 0 {
					item(file.Path, b.Type, arm.Range, arm.Hits)
				}
			}
		}
	}
	return text.String()
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func readFile(t *testing.T, root, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
