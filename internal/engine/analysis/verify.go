package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/measure"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// verify compares the test files that ran although a record held with those records. Each that differs fails the
// outcome, and loses its records. With a nil isScript, coverage is not compared.
func verify(t *turn.Turn, results *suite.Results, isScript func(string) bool, outcome *testrun.Outcome) error {
	for _, specs := range comparedTogether(results) {
		outcome.Verified += len(specs)
		spec, difference, err := firstDifference(t, results, specs, isScript)
		if err != nil {
			return err
		}
		if difference == "" {
			continue
		}
		t.VoidPasses(specs, func(spec testrun.Spec) []string { return []string{spec.File} })
		outcome.Unhandled = append(outcome.Unhandled, testrun.Error{
			Kind: "Differs from the cache", File: spec.File, Name: "VerifyError",
			Message: t.Relative(spec.File) + " " + difference + ", though none of its inputs has changed. Its records are " +
				"dropped. It depends on chance, timing or something else that is not tracked: make it repeatable.",
		})
	}
	return nil
}

// comparedTogether returns each verified spec by itself, but those that share workers by project: which of them a
// module's top level counts for is a matter of timing.
func comparedTogether(results *suite.Results) [][]testrun.Spec {
	var groups [][]testrun.Spec
	shared := map[string][]testrun.Spec{}
	for _, spec := range slices.SortedFunc(maps.Keys(results.Verified), testrun.Spec.Compare) {
		switch {
		case results.BySpec[spec] == nil: // A global set-up has failed.
		case results.Verified[spec].Record.Shared:
			shared[spec.Project] = append(shared[spec.Project], spec)
		default:
			groups = append(groups, []testrun.Spec{spec})
		}
	}
	return slices.AppendSeq(groups, maps.Values(shared))
}

func firstDifference(
	t *turn.Turn,
	results *suite.Results,
	specs []testrun.Spec,
	isScript func(string) bool,
) (_ testrun.Spec, words string, _ error) {
	for _, spec := range specs {
		before, now := results.Verified[spec], results.BySpec[spec]
		if now.Failed() || now.Record == nil {
			return spec, "passed on record, and fails now", nil
		}
		if was, is := states(before.FileResult), states(now.FileResult); !maps.Equal(was, is) {
			return spec, fmt.Sprintf("passed %d of %d tests on record, and passes %d of %d now",
				was[testrun.Pass], len(before.Tests), is[testrun.Pass], len(now.Tests)), nil
		}
	}
	if isScript == nil {
		return specs[0], "", nil
	}
	recordsIn := func(bySpec map[testrun.Spec]*suite.Result) []*ledger.Record {
		return sets.Map(specs, func(spec testrun.Spec) *ledger.Record { return bySpec[spec].Record })
	}
	difference, err := measure.Compare(t, recordsIn(results.Verified), recordsIn(results.BySpec), isScript)
	if difference == nil {
		return specs[0], "", err
	}
	place := t.Relative(difference.File)
	if difference.Line > 0 {
		place += ":" + strconv.Itoa(difference.Line)
	}
	return specs[0], "covers other code than on record, at " + place, nil
}

// states counts the tests in each state. Their names may hold what varies, such as a port.
func states(file *testrun.FileResult) map[testrun.State]int {
	counts := map[testrun.State]int{}
	for _, test := range file.Tests {
		counts[test.State]++
	}
	return counts
}
