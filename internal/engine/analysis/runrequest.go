package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inspect"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// RunRequest asks for tests to be run, whatever the cache holds.
type RunRequest struct {
	Project
	// Targets are test files, source files or directories; none stands for all tests.
	Targets []string
	// Lines narrows some of the Targets, by their real paths, to the tests in which those lines lie.
	Lines map[string][]int
	// TestName is a regular expression, or a part of a test's full name.
	TestName string
	// Failed keeps only the tests that failed when they last ran.
	Failed bool
	Logs   bool
	// Update replaces the snapshots that differ.
	Update bool
	// Repeat is how often to run the tests; zero stands for once.
	Repeat int
	// Inspect asks for values at lines.
	Inspect inspect.Plan
	// InFull folds no failure.
	InFull     bool
	OnProgress func(Progress)
}

// MostRepeats bounds [RunRequest.Repeat].
const MostRepeats = 100

// Check refuses options that do not go together.
func (request RunRequest) Check() error {
	switch {
	case request.Repeat < 0 || request.Repeat > MostRepeats:
		return fmt.Errorf("repeat is %d: give a number from 1 to %d", request.Repeat, MostRepeats)
	case request.Update && len(request.Inspect.Probes) > 0:
		return errors.New("inspect runs changed code, so it writes no snapshots: update them in a run without it")
	case request.Repeat > 1 && (request.Update || len(request.Inspect.Probes) > 0):
		return errors.New("repeat compares plain runs: leave out update and inspect, or repeat")
	}
	return nil
}

// Explaining narrows the usual way to explain failures. Whoever asks about some tests in particular wants them in full.
func (request RunRequest) Explaining(usual turn.Explaining) turn.Explaining {
	inspects := len(request.Inspect.Probes) > 0
	if request.InFull || request.Failed || request.Logs || inspects || request.TestName != "" || len(request.Lines) > 0 {
		usual.Folding = testrun.FoldNever
	}
	usual.Edits = !inspects
	return usual
}

func (request RunRequest) options() (vitest.RunOptions, error) {
	inspects := len(request.Inspect.Probes) > 0
	only, err := onlyAround(request.Lines)
	return vitest.RunOptions{
		WriteSnapshots: !inspects, UpdateSnapshots: request.Update, Logs: request.Logs, NameFilter: request.TestName,
		Only: only, Overlay: request.Inspect.Overlay, Inspects: inspects,
	}, err
}

// CheckMatched refuses a run in which a filter left no test, or only skipped ones, which Vitest takes for a pass.
func (request RunRequest) CheckMatched(outcome *testrun.Outcome) error {
	var names []string
	for _, file := range outcome.Files {
		if len(file.Tests) > 0 {
			return request.checkRan(outcome, file)
		}
		names = append(names, file.FilteredOut...)
	}
	if outcome.Failed() || len(names) == 0 {
		return nil
	}
	if request.TestName == "" && len(request.Lines) > 0 {
		return ErrNoFailures
	}
	if request.TestName == "" {
		return errors.New("the tests that failed last time no longer exist under those names: run them without `failed`")
	}
	near := suggest.Nearest(names, func(name string) (int, bool) {
		own := name[strings.LastIndex(name, " > ")+1:]
		distance := min(
			suggest.Distance(request.TestName, name),
			suggest.Distance(request.TestName, strings.TrimPrefix(own, "> ")),
		)
		return distance, distance <= max(2, len(request.TestName)/2)
	})
	for i, name := range near {
		near[i] = strconv.Quote(name)
	}
	return fmt.Errorf(
		"no test's name matches %q: %s",
		request.TestName,
		suggest.Or(near, fmt.Sprintf("give a part of a name such as %q, or a regular expression", names[0])),
	)
}

// checkRan refuses a run of chosen tests that were all skipped. It names a test of the file.
func (request RunRequest) checkRan(outcome *testrun.Outcome, file *testrun.FileResult) error {
	passed := func(file *testrun.FileResult) bool {
		return slices.ContainsFunc(file.Tests, func(test testrun.Test) bool { return test.State == testrun.Pass })
	}
	choosesTests := request.TestName != "" || request.Failed || len(request.Lines) > 0
	if !choosesTests || outcome.Failed() || slices.ContainsFunc(outcome.Files, passed) {
		return nil
	}
	return fmt.Errorf("no test ran, since %s skips %q: take away what skips it (.skip, .todo, a condition, or .only on "+
		"another test), or choose another test", fspath.Relative(request.Root, file.File), file.Tests[0].Name)
}
