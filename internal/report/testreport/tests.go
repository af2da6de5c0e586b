package testreport

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// Tests counts what a run gave. Skipped includes tests marked todo, and none that a name filter left out.
type Tests struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// Errors counts the failures of no single test: load errors, failed hooks and unhandled errors.
	Errors      int `json:"errors,omitempty"`
	FilesRun    int `json:"filesRun"`
	FilesReused int `json:"filesReused"`
	// FilesVouched counts the reused files that reach outside, and that the setting reuse.vouchFor names.
	FilesVouched int `json:"filesVouched,omitempty"`
	// FilesVerified counts the files that ran only to be compared with their records.
	FilesVerified int `json:"filesVerified,omitempty"`
}

// NewTests counts an outcome.
func NewTests(outcome *testrun.Outcome) Tests {
	tests := Tests{
		Errors: len(outcome.Unhandled), FilesRun: outcome.Ran, FilesReused: outcome.Reused, FilesVouched: outcome.Vouched,
		FilesVerified: outcome.Verified,
	}
	for _, file := range outcome.Files {
		tests.add(file)
	}
	return tests
}

func (t *Tests) add(file *testrun.FileResult) {
	t.Errors += len(file.Errors)
	for _, test := range file.Tests {
		switch test.State {
		case testrun.Pass:
			t.Passed++
		case testrun.Fail:
			t.Failed++
		default:
			t.Skipped++
		}
	}
}

// OK reports whether nothing failed.
func (t Tests) OK() bool { return t.Failed == 0 && t.Errors == 0 }

// Results words the counts: "14 tests passed", or "2 tests failed, 12 passed, 1 skipped".
func (t Tests) Results() string {
	var parts []string
	for _, part := range []struct {
		count int
		verb  string
	}{{t.Failed, "failed"}, {t.Passed, "passed"}, {t.Skipped, "skipped"}} {
		switch {
		case part.count == 0:
		case len(parts) == 0:
			parts = append(parts, english.Plural(part.count, "test")+" "+part.verb)
		default:
			parts = append(parts, strconv.Itoa(part.count)+" "+part.verb)
		}
	}
	if len(parts) == 0 {
		parts = []string{"no test ran"}
	}
	if t.Errors > 0 {
		parts = append([]string{english.Plural(t.Errors, "error") + " outside any test"}, parts...)
	}
	return strings.Join(parts, ", ")
}

// Work words what ran and what came from the cache: "Ran 1 test file, reused 16".
func (t Tests) Work() string {
	work := "Ran " + english.Plural(t.FilesRun, "test file")
	if t.FilesVerified > 0 {
		work += " (" + strconv.Itoa(t.FilesVerified) + " to verify the cache)"
	}
	work += ", reused " + strconv.Itoa(t.FilesReused)
	if t.FilesVouched > 0 {
		work += " (" + strconv.Itoa(t.FilesVouched) + " that you vouch for)"
	}
	return work
}

// NewFailures groups the failures of an outcome by cause.
func NewFailures(root string, outcome *testrun.Outcome) failure.Failures {
	failures := failure.ByCause(root, sortedFiles(outcome.Files), outcome.Unhandled)
	failures.Mended, failures.Unsteady = outcome.Mended, unsteady(root, outcome)
	return failures.Folded(outcome.Folding)
}

func sortedFiles(files []*testrun.FileResult) []*testrun.FileResult {
	return slices.SortedFunc(slices.Values(files), func(a, b *testrun.FileResult) int { return a.Compare(b.Spec) })
}

func failedFirst(files []*testrun.FileResult) []*testrun.FileResult {
	var failing, passing []*testrun.FileResult
	for _, file := range sortedFiles(files) {
		if file.Failed() {
			failing = append(failing, file)
		} else {
			passing = append(passing, file)
		}
	}
	return append(failing, passing...)
}

func shortName(name string) string { return budget.Cut(termtext.Printable(name), budget.TestName) }
