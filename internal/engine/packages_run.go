package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/monorepo"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

var errNoTestedPackage = errors.New("none of the chosen packages has Vitest tests: choose another project, or none")

func (ps *packages) run(ctx context.Context, request analysis.RunRequest) (*analysis.Ran, error) {
	return ps.runEach(ctx, request.Targets, func(project analysis.Project, targets []string) (*analysis.Ran, error) {
		own := request
		own.Project, own.Targets, own.OnProgress = project, targets, progressIn(project.Part.Package, request.OnProgress)
		return ps.engine.run(ctx, own)
	})
}

func (ps *packages) suite(ctx context.Context, request analysis.SuiteRequest) (*analysis.Ran, error) {
	var earlier []*testrun.FileResult
	onFootprint := new(footprints).collector(request.OnFootprint)
	return ps.runEach(ctx, request.Targets, func(project analysis.Project, targets []string) (*analysis.Ran, error) {
		own := request
		own.Project, own.Targets, own.OnFootprint = project, targets, onFootprint
		if request.OnPlan != nil {
			own.OnPlan = func(known []*testrun.FileResult, pending []testrun.Spec) {
				request.OnPlan(slices.Concat(earlier, known), pending)
			}
		}
		ran, err := ps.engine.suite(ctx, own)
		if err == nil {
			earlier = append(earlier, ran.Files...)
		}
		return ran, err
	})
}

// runEach runs each package's share of the targets. One that has nothing to run is passed over, unless all are.
func (ps *packages) runEach(
	ctx context.Context,
	given []string,
	run func(project analysis.Project, targets []string) (*analysis.Ran, error),
) (*analysis.Ran, error) {
	plan, err := ps.planRun(ctx, given)
	if err != nil {
		return nil, err
	}
	outcome, reached, answered := &testrun.Outcome{}, map[string]bool{}, false
	var noTests, noFailures error
	for _, p := range ps.tested {
		project := ps.project(p)
		if project.Part.Sources = plan.sourcesOf[p]; len(given) > 0 && len(plan.testsOf[p])+len(plan.sourcesOf[p]) == 0 {
			continue
		}
		switch ran, err := run(project, plan.testsOf[p]); {
		case errors.Is(err, turn.ErrNoTests) && len(plan.testsOf[p]) == 0:
			noTests = cmp.Or(noTests, in(p, err))
		case errors.Is(err, analysis.ErrNoFailures):
			noFailures = err
		case err != nil:
			return nil, in(p, err)
		default:
			outcome.Add(ran.Outcome)
			sets.Add(reached, ran.Reached)
			answered = true
		}
	}
	unreached := sets.Filter(plan.sources, func(source string) bool { return !reached[source] })
	switch {
	case len(unreached) > 0 && noFailures == nil:
		return nil, fmt.Errorf("no test file is in or reaches %s, in its package or in one that depends on that: add "+
			"one, or run another", ps.name(unreached[0]))
	case !answered:
		return nil, cmp.Or(noFailures, noTests, errNoTestedPackage)
	}
	return &analysis.Ran{Outcome: outcome}, nil
}

// runPlan shares out the targets of a run. As in one project, a target stands for the tests that it is or holds or, if
// it has none, is a source, and stands for those that reach it.
type runPlan struct {
	testsOf, sourcesOf map[*monorepo.Package][]string
	sources            []string
}

func (ps *packages) planRun(ctx context.Context, given []string) (*runPlan, error) {
	targets, err := ps.resolve(given...)
	if err != nil {
		return nil, err
	}
	plan := &runPlan{testsOf: map[*monorepo.Package][]string{}, sourcesOf: map[*monorepo.Package][]string{}}
	for _, target := range targets {
		holders, err := ps.withTestsIn(ctx, target)
		if err != nil {
			return nil, err
		}
		for _, p := range holders {
			plan.testsOf[p] = append(plan.testsOf[p], target)
		}
		if len(holders) == 0 {
			plan.sources = append(plan.sources, target)
			for p := range ps.repo.Users(target) {
				plan.sourcesOf[p] = append(plan.sourcesOf[p], target)
			}
		}
	}
	return plan, nil
}

// withTestsIn returns the packages that have tests in a target. A file that is named as a test goes to its package in
// any case, which says why it is not included.
func (ps *packages) withTestsIn(ctx context.Context, target string) (holders []*monorepo.Package, err error) {
	if owner := ps.repo.Owner(target); filekind.IsTest(target) {
		if !slices.Contains(ps.tested, owner) {
			return nil, ps.whyNoneAnswers(target)
		}
		return []*monorepo.Package{owner}, nil
	}
	for _, p := range ps.tested {
		specs, err := ps.testsUnder(ctx, p, target)
		if err != nil {
			return nil, err
		}
		if len(specs) > 0 {
			holders = append(holders, p)
		}
	}
	return holders, nil
}
