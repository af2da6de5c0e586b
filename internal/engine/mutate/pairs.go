package mutate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/measure"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// touchesGlobals matches code that may keep state where no warm worker forgets it. Two of its mutants may then cover
// for each other, as when one does not set a global and the other does not look for it.
var touchesGlobals = regexp.MustCompile(`\b(globalThis|global|window|self)\s*([.[,)]|as\b)`)

// pairUp gives each mutant that is asked about the test files that may reach it, with what their records say of it.
func (q *question) pairUp(s *source) {
	reach := trial.NewReach(s.text, s.all)
	alone := q.ConfirmAll || touchesGlobals.MatchString(s.text)
	for i := range s.all {
		if m := &s.all[i]; s.IsAsked(m) {
			s.asked = append(s.asked, *m)
			s.trials = append(s.trials, &trial.Mutant{
				ID: s.firstSwitch + i, WrittenIn: !m.Switchable(), Uncovered: reach.Misses(s.Coverage, m), Alone: alone,
			})
		}
	}
	// Most loaders only load the file, and have the same coverage.
	reachable := sets.Memoize(func(coverage *istanbul.File) (trials []*trial.Mutant) {
		for i, m := range s.trials {
			if !reach.Misses(coverage, &s.asked[i]) {
				trials = append(trials, m)
			}
		}
		return trials
	})
	for _, loader := range q.likeliestFirst(s) {
		trials := reachable(cmp.Or(loader.Coverage, s.Coverage))
		if q.turn.Config().Instruments() && slices.Contains(q.loadsByNode[s.path], loader.Spec) {
			trials = s.trials // Nothing counts what runs there.
		}
		if trials == nil {
			continue
		}
		test, obstacle, kept := q.testFile(loader.Spec), q.whyNoTrials(loader.Spec, s.path), q.keptBy(loader.Spec, s)
		for _, m := range trials {
			pair := &trial.Pair{Test: test, Result: kept(m)}
			if obstacle != "" {
				pair.Result = trial.Result{Outcome: trial.NoAnswer, Detail: obstacle}
			}
			m.Pairs = append(m.Pairs, pair)
		}
	}
}

func (q *question) likeliestFirst(s *source) []*measure.Loader {
	promise := sets.Memoize(func(l *measure.Loader) int { return trial.Promise(s.path, l.File, l.Coverage) })
	millis := func(l *measure.Loader) float64 { return q.Results.BySpec[l.Spec].Millis }
	loaders := slices.Clone(s.Loaders)
	for _, spec := range q.loadsByNode[s.path] {
		if !slices.ContainsFunc(loaders, func(l *measure.Loader) bool { return l.Spec == spec }) {
			loaders = append(loaders, &measure.Loader{Spec: spec})
		}
	}
	return slices.SortedStableFunc(slices.Values(loaders), func(a, b *measure.Loader) int {
		return cmp.Or(promise(b)-promise(a), cmp.Compare(millis(a), millis(b)))
	})
}

func (q *question) testFile(spec testrun.Spec) *trial.TestFile {
	if q.tests[spec] == nil {
		result := q.Results.BySpec[spec]
		test := &trial.TestFile{Spec: spec, Shares: result.Record == nil || result.Record.ReachesOut}
		test.KnownFailures = len(result.Errors) +
			len(sets.Filter(result.Tests, func(t testrun.Test) bool { return t.State == testrun.Fail }))
		if q.Results.LeftErrorUnhandled(spec) {
			test.KnownFailures++
		}
		q.tests[spec] = test
	}
	return q.tests[spec]
}

// findLoadsByNode returns, by file, the test files for which Node loaded it, as it does for `require`.
func (q *question) findLoadsByNode() map[string][]testrun.Spec {
	specs := map[string][]testrun.Spec{}
	for _, c := range q.Results.Candidates {
		if result := q.Results.BySpec[c.Spec]; result != nil && result.Record != nil {
			for _, id := range result.Record.Loads {
				if load := q.turn.Ledger.Loads[id]; load.Module == "" {
					specs[load.File] = append(specs[load.File], c.Spec)
				}
			}
		}
	}
	return specs
}

// whyNoTrials says why a test file cannot be given a file's mutants, if so.
func (q *question) whyNoTrials(spec testrun.Spec, file string) string {
	project := q.turn.Config().Project(spec.Project)
	switch {
	case project.Browser:
		return "runs in a browser"
	case project.HasOwnPool():
		return "runs in the pool " + project.Pool
	case project.NativeImports:
		return "runs without Vite's module runner"
	case slices.Contains(q.loadsByNode[file], spec):
		return "has Node load the file, past Vite"
	}
	return ""
}

// checkCanTry refuses a question in which no mutant that has coverage can be tried at all.
func (q *question) checkCanTry() error {
	var refusal error
	for _, s := range q.sources {
		for _, m := range s.trials {
			for _, p := range m.Pairs {
				if p.Outcome != trial.NoAnswer {
					return nil
				}
				if refusal == nil {
					refusal = fmt.Errorf("no mutant of %s can be tried, since %s %s: mutants need a test that imports "+
						"the file through Vite, in one of Vitest's own pools", q.Name(s.path), q.Name(p.Test.File), p.Detail)
				}
			}
		}
	}
	return refusal
}
