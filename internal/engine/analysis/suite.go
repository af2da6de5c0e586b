package analysis

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// SuiteRequest asks for the present results of the whole suite, or of the tests of some targets.
type SuiteRequest struct {
	Project
	Targets []string
	// RunAlways reuses no result.
	RunAlways bool
	// OnPlan is called before any test runs, and again whenever the plan changes.
	OnPlan      func(known []*testrun.FileResult, pending []testrun.Spec)
	OnFile      func(*testrun.FileResult)
	OnFootprint func(Footprint)
}

// Suite runs what the cache cannot answer for.
func Suite(t *turn.Turn, request SuiteRequest) (*Ran, error) {
	wanted, err := findWanted(t, request.Project, request.Targets)
	if err != nil {
		return nil, err
	}
	typeTests, err := wanted.typeTests(t)
	if err != nil {
		return nil, err
	}
	results, err := suite.Complete(t, suite.Request{
		Choose: func() (suite.Choice, error) { return wanted.tests(t) }, QuickFirst: true, OnFile: request.OnFile,
		RunAlways: request.RunAlways,
		OnPlan: func(known []*testrun.FileResult, pending []testrun.Spec) {
			if request.OnPlan != nil {
				request.OnPlan(known, slices.Concat(pending, typeTests))
			}
		},
	})
	if err != nil {
		return nil, err
	}
	outcome, _ := results.Outcome(t.Ledger.Ledger)
	if err := finish(t, outcome, typeTests, suite.Request{OnFile: request.OnFile}); err != nil {
		return nil, err
	}
	return wanted.conclude(t, outcome)
}
