package fit

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// detail is how many tests a cause names, and how many bytes each text of a failure may have.
type detail struct{ tests, bytes int }

func detailLevels(limit int) []detail {
	return []detail{{20, limit / 3}, {10, limit / 8}, {3, max(limit/24, 200)}}
}

// unsteadyNamed is how many unsteady tests a reply names.
const unsteadyNamed = 10

// Failures returns the failures in at most limit bytes of JSON. It gives up detail first, then all but one line of the
// later causes, and only then the causes themselves.
func Failures(all failure.Failures, limit int) failure.Failures {
	if limit == budget.Unlimited {
		return all
	}
	named, _ := head(all.Unsteady, unsteadyNamed)
	named = budget.Items(named, limit/4)
	all.Unsteady, all.UnsteadyOmitted = named, all.UnsteadyOmitted+len(all.Unsteady)-len(named)
	if placed := budget.Items(all.AlsoFailed, limit/4); len(placed) < len(all.AlsoFailed) {
		all.AlsoFailed = append(slices.Clip(placed), english.Plural(len(all.AlsoFailed)-len(placed), "more file"))
	}
	// Of the first count causes, the first inFull keep their detail.
	first := func(count, inFull int, level detail) failure.Failures {
		kept := all
		kept.Causes, kept.CausesOmitted = nil, all.CausesOmitted+len(all.Causes)-count
		for i, cause := range all.Causes[:count] {
			if i >= inFull {
				cause = cause.InOneLine()
			}
			kept.Causes = append(kept.Causes, shortenCause(cause, level))
		}
		return kept
	}
	fits := func(count, inFull int, level detail) bool {
		return budget.JSONSize(first(count, inFull, level)) <= limit
	}

	mostInFull, level := budget.MostInDetail(len(all.Causes), detailLevels(limit), func(count int, level detail) bool {
		return fits(count, count, level)
	})
	leastInFull := (mostInFull + 2) / 3
	count := budget.Most(len(all.Causes), func(count int) bool { return fits(count, leastInFull, level) })
	inFull := budget.Most(mostInFull, func(inFull int) bool { return fits(count, inFull, level) })
	return first(count, inFull, level)
}

func shortenCause(cause failure.Cause, level detail) failure.Cause {
	named, more := head(cause.Tests, level.tests)
	cause.Tests = slices.Clone(named)
	cause.TestsOmitted += more
	for i, test := range named {
		cause.Tests[i].Name = budget.Cut(test.Name, budget.TestName)
	}
	cause.Error, cause.Fields = budget.Cut(cause.Error, level.bytes), budget.Cut(cause.Fields, level.bytes)
	cause.Edits, more = head(cause.Edits, level.tests)
	cause.EditsOmitted += more
	cause.Diff = failure.CutDiff(cause.Diff, level.bytes)
	return cause
}

// failingTests is like [Failures], for failures that are listed one by one.
func failingTests(all []failure.Test, limit int) []failure.Test {
	first := func(count int, level detail) []failure.Test {
		tests := make([]failure.Test, count)
		for i := range tests {
			tests[i] = shortenTest(all[i], level.bytes)
		}
		return tests
	}
	levels := detailLevels(limit / 2) // an error shows its values twice: by themselves, and in its diff
	return first(budget.MostInDetail(len(all), levels, func(count int, level detail) bool {
		return budget.JSONSize(first(count, level)) <= limit
	}))
}

func shortenTest(test failure.Test, textBytes int) failure.Test {
	errs := make([]failure.TestError, len(test.Errors))
	for i, err := range test.Errors {
		err.Name, err.Message = budget.Cut(err.Name, budget.TestName), budget.Cut(err.Message, textBytes)
		err.Expected, err.Actual = budget.Cut(err.Expected, textBytes), budget.Cut(err.Actual, textBytes)
		err.Diff = failure.CutDiff(err.Diff, textBytes)
		errs[i] = err
	}
	// Errors that differed only in what was cut are now the same.
	test.Name, test.Errors = budget.Cut(test.Name, budget.TestName), slices.Compact(errs)
	return test
}
