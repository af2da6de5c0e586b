package analysis

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inspect"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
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

// ErrNoFailures refuses to run what failed, where nothing has.
var ErrNoFailures = errors.New("none of these tests failed when it last ran: run them without `failed`")

// Run runs tests. Unlike any other question it writes new snapshots, as Vitest does.
func Run(t *turn.Turn, request RunRequest) (*Ran, error) {
	wanted, err := findWanted(t, request.Project, request.Targets)
	if err != nil {
		return nil, err
	}
	if err := request.checkHaveTests(t, wanted); err != nil {
		return nil, err
	}
	options, err := request.options()
	if err != nil {
		return nil, err
	}
	base := suite.Request{
		RunAlways: true,
		Options:   options,
		Choose:    func() (suite.Choice, error) { return wanted.tests(t) },
	}
	typeTests, err := wanted.typeTests(t)
	if err != nil {
		return nil, err
	}
	requests := []suite.Request{base}
	if request.Failed {
		typeTests = sets.Filter(
			typeTests,
			func(spec testrun.Spec) bool { _, ok := t.Ledger.History.Failures[spec]; return ok },
		)
		if requests, err = onlyFailed(base, t.Ledger.History.Failures); err != nil {
			return nil, err
		}
		if len(requests)+len(typeTests) == 0 {
			return nil, ErrNoFailures
		}
	}
	outcome, err := runRepeatedly(t, requests, max(request.Repeat, 1))
	if err != nil {
		return nil, err
	}
	if err := request.checkLines(t, outcome); err != nil {
		return nil, err
	}
	if err := finish(t, outcome, typeTests, base); err != nil {
		return nil, err
	}
	return wanted.conclude(t, outcome)
}

func runRepeatedly(t *turn.Turn, requests []suite.Request, times int) (*testrun.Outcome, error) {
	var outcomes []*testrun.Outcome
	for len(outcomes) < times && (outcomes == nil || !t.SetupFailed()) {
		outcome := &testrun.Outcome{}
		for _, each := range requests {
			results, err := suite.Complete(t, each)
			if err != nil && times > 1 {
				return nil, fmt.Errorf("in run %d of %d: %w", len(outcomes)+1, times, err)
			} else if err != nil {
				return nil, err
			}
			part, _ := results.Outcome(t.Ledger.Ledger)
			outcome.Add(part)
		}
		outcomes = append(outcomes, outcome)
	}
	outcome := testrun.JoinRepeats(outcomes)
	// A test that failed in any of the runs counts as failed, and so a pass in a later one must not be reused.
	if failed := sets.Filter(outcome.Files, (*testrun.FileResult).Failed); times > 1 {
		for _, file := range failed {
			t.Ledger.History.Note(file, false)
			delete(t.Ledger.Records, file.Spec)
		}
	}
	return outcome, nil
}

// onlyFailed narrows a request to what failed last time: whole files in one request, and single tests in another. With
// a name filter of its own, it keeps every file that had a failure.
func onlyFailed(base suite.Request, failures map[testrun.Spec][]string) ([]suite.Request, error) {
	choice, err := base.Choose()
	var whole, single []testrun.Spec
	var names []string
	for _, spec := range choose.Specs(choice.Candidates) {
		switch own, failed := failures[spec]; {
		case !failed:
		case len(own) == 0 || base.Options.NameFilter != "":
			whole = append(whole, spec)
		default:
			single, names = append(single, spec), append(names, own...)
		}
	}
	var requests []suite.Request
	add := func(specs []testrun.Spec, names []string) {
		if len(specs) > 0 {
			request := base
			request.Options.Names = names
			request.Choose = func() (suite.Choice, error) { return suite.Choice{Candidates: choose.All(specs)}, nil }
			requests = append(requests, request)
		}
	}
	add(whole, nil)
	add(single, names)
	return requests, err
}

// CheckMatched refuses a run in which a filter left no test, which Vitest takes for a pass.
func (request RunRequest) CheckMatched(outcome *testrun.Outcome) error {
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
