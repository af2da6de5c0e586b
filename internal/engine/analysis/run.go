package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/related"
)

// RunRequest asks for tests to be run, whatever the cache holds.
type RunRequest struct {
	Project
	// Targets are test files, source files or directories; none stands for all tests.
	Targets []string
	// TestName is a regular expression, or a part of a test's full name.
	TestName string
	// Failed keeps only the tests that failed when they last ran.
	Failed     bool
	Logs       bool
	OnProgress func(Progress)
}

// Run runs tests. Unlike any other question it writes new snapshots, as Vitest does.
func (e *Engine) Run(ctx context.Context, request RunRequest) (*testrun.Outcome, error) {
	outcome := &testrun.Outcome{}
	err := e.ask(ctx, request.Project, asking{onProgress: request.OnProgress}, func(s *session) error {
		specs, typeSpecs, err := s.specsFor(request.Targets)
		if err != nil {
			return err
		}
		runs := []vitest.Run{{Specs: specs, TypeSpecs: typeSpecs}}
		if request.Failed {
			if runs = s.failedOf(runs[0], request.TestName != ""); len(runs) == 0 {
				return errors.New("none of these tests failed when it last ran: run them without `failed`")
			}
		}
		for _, run := range runs {
			run.WriteSnapshots, run.Logs, run.NameFilter = true, request.Logs, request.TestName
			s.slowestFirst(run.Specs)
			ran, err := s.run(run, nil)
			if err != nil {
				return err
			}
			outcome.Add(ran.Outcome())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return outcome, checkMatched(outcome, request)
}

// specsFor returns the test files that the targets are or hold. For a target that has none, it takes those that reach it.
func (s *session) specsFor(given []string) (specs, typeSpecs []testrun.Spec, err error) {
	targets, err := s.resolveTargets(given)
	if err != nil {
		return nil, nil, err
	}
	listing, err := s.specs()
	if err != nil {
		return nil, nil, err
	}
	if len(listing.Specs)+len(listing.TypeSpecs) == 0 {
		return nil, nil, s.noTests()
	}
	if len(targets) == 0 {
		targets = []string{""}
	}
	chosen := map[testrun.Spec]bool{}
	for _, target := range targets {
		within := func(spec testrun.Spec) bool { return target == "" || inputs.Within(target, spec.File) }
		found, foundTypes := filter(listing.Specs, within), filter(listing.TypeSpecs, within)
		if len(found)+len(foundTypes) == 0 {
			if found, err = s.specsReaching(target, listing.Specs); err != nil {
				return nil, nil, err
			}
		}
		addAll(chosen, found)
		typeSpecs = append(typeSpecs, foundTypes...)
	}
	slices.SortFunc(typeSpecs, testrun.Spec.Compare)
	return filter(listing.Specs, func(spec testrun.Spec) bool { return chosen[spec] }), slices.Compact(typeSpecs), nil
}

func (s *session) specsReaching(target string, all []testrun.Spec) ([]testrun.Spec, error) {
	name, tests := s.relative(target), s.relativeAll(filesOf(all))
	if filekind.IsTest(target) {
		return nil, fmt.Errorf("the Vitest config does not include %s: %s", name, suggest(nearPaths(name, tests), "check its `include` and `exclude`, and the project"))
	}
	graph, err := s.graphOf(all)
	if err != nil {
		return nil, err
	}
	sub := subject{files: setOf(s.filesUnder([]string{target}))}
	candidates := filter(s.choose(all, graph, sub), func(c candidate) bool { return !c.blocked })
	// Where a doubt was settled by an earlier run, and nothing has changed since, it stays settled.
	known, err := s.reuse(specsOf(filter(candidates, func(c candidate) bool { return c.reach == related.InDoubt })), nil)
	if err != nil {
		return nil, err
	}
	touches := s.toucher(sub)
	specs := filter(specsOf(candidates), func(spec testrun.Spec) bool { return known[spec] == nil || touches(known[spec]) })
	if len(specs) == 0 {
		near := nearest(tests, func(test string) (int, bool) { return editDistance(name, test), true })
		return nil, fmt.Errorf("no test file is in or reaches %s: add one, or run another; the nearest are %s", name, strings.Join(near, ", "))
	}
	return specs, nil
}

// failedOf narrows a run to what failed last time: whole files in one run, and single tests in another. With a name
// filter of its own, the run keeps every file that had a failure.
func (s *session) failedOf(run vitest.Run, filtered bool) []vitest.Run {
	failures := s.ledger.History.Failures
	failed := func(spec testrun.Spec) bool { _, ok := failures[spec]; return ok }
	whole := vitest.Run{TypeSpecs: filter(run.TypeSpecs, failed)}
	var single vitest.Run
	for _, spec := range filter(run.Specs, failed) {
		if names := failures[spec]; len(names) == 0 || filtered {
			whole.Specs = append(whole.Specs, spec)
		} else {
			single.Specs, single.Names = append(single.Specs, spec), append(single.Names, names...)
		}
	}
	return filter([]vitest.Run{whole, single}, func(r vitest.Run) bool { return len(r.Specs)+len(r.TypeSpecs) > 0 })
}

// checkMatched refuses a run in which a filter left no test, which Vitest takes for a pass.
func checkMatched(outcome *testrun.Outcome, request RunRequest) error {
	var names []string
	for _, file := range outcome.Files {
		if len(file.Tests) > 0 {
			return nil
		}
		names = append(names, file.FilteredOut...)
	}
	if outcome.Failed() || len(names) == 0 {
		return nil
	}
	if request.TestName == "" {
		return errors.New("the tests that failed last time no longer exist under those names: run them without `failed`")
	}
	near := nearest(names, func(name string) (int, bool) {
		own := name[strings.LastIndex(name, " > ")+1:]
		distance := min(editDistance(request.TestName, name), editDistance(request.TestName, strings.TrimPrefix(own, "> ")))
		return distance, distance <= max(2, len(request.TestName)/2)
	})
	for i, name := range near {
		near[i] = strconv.Quote(name)
	}
	return fmt.Errorf("no test's name matches %q: %s", request.TestName, suggest(near, fmt.Sprintf("give a part of a name such as %q, or a regular expression", names[0])))
}
