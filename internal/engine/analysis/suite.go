package analysis

import (
	"context"
	"errors"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// SuiteRequest asks for the present results of the whole suite, or of the tests of some targets.
type SuiteRequest struct {
	Project
	Targets []string
	// OnPlan is called before any test runs, and again after each pause for a direct question.
	OnPlan func(known []*testrun.FileResult, pending []testrun.Spec)
	OnFile func(*testrun.FileResult)
}

// Suite runs what the cache cannot answer for. It is background work: it pauses for any other question.
func (e *Engine) Suite(ctx context.Context, request SuiteRequest) (*testrun.Outcome, error) {
	for {
		var outcome *testrun.Outcome
		err := e.ask(ctx, request.Project, asking{background: true}, func(s *session) (err error) {
			outcome, err = s.suite(request)
			return err
		})
		if !errors.Is(err, errYielded) {
			return outcome, err
		}
	}
}

func (s *session) suite(request SuiteRequest) (*testrun.Outcome, error) {
	specs, typeSpecs, err := s.specsFor(request.Targets)
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(specs, nil)
	if err != nil {
		return nil, err
	}
	// Someone is waiting for the first result, not for the last.
	slices.Reverse(plan.pending)
	if request.OnPlan != nil {
		var known []*testrun.FileResult
		for _, spec := range specs {
			if r := plan.specs[spec]; r != nil {
				known = append(known, r.FileResult)
			}
		}
		request.OnPlan(known, slices.Concat(plan.pending, typeSpecs))
	}
	if err := s.execute(plan, request.OnFile); err != nil {
		return nil, err
	}
	outcome, _ := s.sortOut(everySpec(specs), plan.results, subject{})
	if len(typeSpecs) == 0 {
		return outcome, nil
	}
	// The type checker is another process, so nothing of it can be reused.
	ran, err := s.run(vitest.Run{TypeSpecs: typeSpecs}, request.OnFile)
	if err != nil {
		return nil, err
	}
	outcome.Add(ran.Outcome())
	return outcome, nil
}
