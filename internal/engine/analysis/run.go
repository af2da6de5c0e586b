package analysis

import (
	"errors"
	"fmt"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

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
		RunAlways: true, ResultsAlone: true,
		Options: options,
		Choose:  func() (suite.Choice, error) { return wanted.tests(t) },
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
