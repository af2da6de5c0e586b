package fit

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// detail is how many tests a cause names, and how many bytes each text of a failure may have.
type detail struct{ tests, bytes int }

func detailLevels(limit int) []detail {
	return []detail{{20, limit / 3}, {10, limit / 8}, {3, max(limit/24, 200)}}
}

// Failures returns the failures in at most limit bytes of JSON. It gives up detail before it gives up causes.
func Failures(all failure.Failures, limit int) failure.Failures {
	if limit == budget.Unlimited || len(all.Causes) == 0 {
		return all
	}
	first := func(count int, level detail) failure.Failures {
		kept := failure.Failures{CausesOmitted: all.CausesOmitted + len(all.Causes) - count}
		for _, cause := range all.Causes[:count] {
			kept.Causes = append(kept.Causes, shortenCause(cause, level))
		}
		return kept
	}
	return first(budget.MostInDetail(len(all.Causes), detailLevels(limit), func(count int, level detail) bool {
		return budget.JSONSize(first(count, level)) <= limit
	}))
}

func shortenCause(cause failure.Cause, level detail) failure.Cause {
	named, more := head(cause.Tests, level.tests)
	cause.Tests = slices.Clone(named)
	cause.TestsOmitted += more
	for i, test := range named {
		cause.Tests[i].Name = budget.Cut(test.Name, budget.TestName)
	}
	cause.Error = budget.Cut(cause.Error, level.bytes)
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
