package analysis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/graph"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// wanted is the tests that the targets of a run stand for: those that a target is or holds or, if it has none, those
// that reach it.
type wanted struct {
	listing *ledger.Listing
	// withTests are the targets that hold test files, and sources the others. With neither, all tests are wanted.
	withTests, sources []string
	// reached, in a package of a monorepo, gathers the sources that a test could reach. There, one that none reaches is
	// no error, since another package's may.
	reached map[string]bool
}

// Ran is the outcome of a run.
type Ran struct {
	*testrun.Outcome
	// Reached are those of [Part.Sources] that a test reached.
	Reached []string
}

func findWanted(t *turn.Turn, project Project, given []string) (w wanted, err error) {
	if project.Part != nil {
		w.sources, w.reached = slices.Clone(project.Part.Sources), map[string]bool{}
	}
	targets, err := project.resolveTargets(t, given)
	if err != nil {
		return w, err
	}
	if w.listing, err = project.ownTests(t); err != nil {
		return w, err
	}
	if err := t.CheckHasTests(w.listing); err != nil {
		return w, err
	}
	all := slices.Concat(w.listing.Specs, w.listing.TypeSpecs)
	for _, target := range targets {
		switch {
		case slices.ContainsFunc(all, func(spec testrun.Spec) bool { return fspath.Within(target, spec.File) }):
			w.withTests = append(w.withTests, target)
		case filekind.IsTest(target):
			name := t.Relative(target)
			advice := suggest.Or(suggest.Paths(name, w.testNames(t)), "check its `include` and `exclude`, and the project")
			return w, fmt.Errorf("the Vitest config does not include %s: %s", name, advice)
		default:
			w.sources = append(w.sources, target)
		}
	}
	return w, nil
}

func (w wanted) testNames(t *turn.Turn) []string {
	return sets.Map(filesOf(w.listing.Specs), t.Relative)
}

func (w wanted) isNamed(spec testrun.Spec) bool {
	return len(w.withTests)+len(w.sources) == 0 || scope.TargetOf(w.withTests, spec.File) != ""
}

func (w wanted) tests(t *turn.Turn) (suite.Choice, error) {
	choice := suite.Choice{Candidates: choose.All(sets.Filter(w.listing.Specs, w.isNamed))}
	if len(w.sources) == 0 {
		if len(w.withTests) == 0 {
			choice.Suite, choice.AllOrNone = w.listing.Specs, t.Config().Reporters.SeeWholeRun
		}
		return choice, nil
	}
	g, err := graph.OfRuns(t, w.listing.Specs)
	if err != nil {
		return choice, err
	}
	typeTests, err := w.typeTests(t)
	if err != nil {
		return choice, err
	}
	choice.Target = choose.Target{}
	chosen := map[testrun.Spec]choose.Candidate{}
	for _, source := range w.sources {
		files := scope.FilesUnder(t.View(), []string{source})
		sets.Add(choice.Target, files)
		found := sets.Filter(
			chooseForTarget(t, g, w.listing.Specs, sets.Of(files)),
			func(c choose.Candidate) bool { return !c.Blocked },
		)
		if isReached := len(found)+len(typeTests) > 0; w.reached != nil {
			w.reached[source] = isReached
		} else if !isReached {
			return choice, w.unreached(t, source)
		}
		for _, c := range found {
			if known, ok := chosen[c.Spec]; !ok || known.Doubt != "" {
				chosen[c.Spec] = c
			}
		}
	}
	for _, spec := range w.listing.Specs {
		if c, ok := chosen[spec]; ok && !w.isNamed(spec) {
			choice.Candidates = append(choice.Candidates, c)
		}
	}
	return choice, nil
}

func (w wanted) typeTests(t *turn.Turn) ([]testrun.Spec, error) {
	specs := w.listing.TypeSpecs
	if len(w.sources) == 0 || len(specs) == 0 {
		return sets.Filter(specs, w.isNamed), nil
	}
	g, err := graph.OfTypes(t, specs)
	importing := choose.TypeTestsFor(g, t.Config(), specs, sets.Of(scope.FilesUnder(t.View(), w.sources)))
	return sets.Filter(
		specs,
		func(spec testrun.Spec) bool { return w.isNamed(spec) || slices.Contains(importing, spec) },
	), err
}

// conclude refuses a run whose test files were all in doubt, and turned out not to load the target.
func (w wanted) conclude(t *turn.Turn, outcome *testrun.Outcome) (*Ran, error) {
	switch {
	case len(w.sources) == 0 || len(outcome.Files) > 0 || outcome.Failed():
		return &Ran{outcome, sets.Filter(w.sources, func(source string) bool { return w.reached[source] })}, nil
	case w.reached != nil:
		return &Ran{Outcome: outcome}, nil
	}
	return nil, w.unreached(t, w.sources[0])
}

func (w wanted) unreached(t *turn.Turn, source string) error {
	name := t.Relative(source)
	return fmt.Errorf("no test file is in or reaches %s: add one, or run another; the nearest are %s",
		name, strings.Join(suggest.Closest(name, w.testNames(t)), ", "))
}
