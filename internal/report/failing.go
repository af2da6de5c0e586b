package report

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Failing is the answer to "what in the whole suite fails now?".
type Failing struct {
	Standing
	Count        int           `json:"count"`
	FailingTests []FailingTest `json:"failingTests"`
	// LeftOut says what the report does not show, and how to get it.
	LeftOut string `json:"leftOut,omitempty"`

	// ByCause is the same failures as the text shows them.
	ByCause Failures `json:"-"`
}

// FailingTest is a test that fails or, with no ID, a failure outside any test. File is absolute.
type FailingTest struct {
	ID      string      `json:"id"`
	Name    string      `json:"name"`
	File    string      `json:"file"`
	Project string      `json:"project,omitempty"`
	Errors  []TestError `json:"errors"`
}

// TestError is what a test threw. At is the innermost path:line inside the project.
type TestError struct {
	Name     string `json:"name"`
	Message  string `json:"message"`
	At       string `json:"at,omitempty"`
	Diff     string `json:"diff,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
}

// NewFailing reports a suite's failures in at most limit bytes of JSON.
func NewFailing(suite Suite, limit int) *Failing {
	all := slices.Concat(eachFailure(suite.Files, suite.Unhandled))
	failing := &Failing{Standing: suite.standing(), Count: len(all), FailingTests: []FailingTest{}}
	room := limit - budget.JSONSize(failing) - leftOutBytes
	failing.ByCause = NewFailures(suite.Root, suite.Files, suite.Unhandled).Fit(room)

	for _, level := range detailLevels(room / 2) { // an error shows its values twice
		first := func(count int) []FailingTest {
			tests := make([]FailingTest, count)
			for i := range tests {
				tests[i] = all[i].describe(suite.Root, level)
			}
			return tests
		}
		failing.FailingTests = first(budget.Most(len(all), func(count int) bool { return budget.JSONSize(first(count)) <= room }))
		if len(failing.FailingTests) == len(all) {
			break
		}
	}
	failing.LeftOut = leftOut("Call run_tests on a file or directory to see its failures, grouped by cause.",
		omission{len(all) - len(failing.FailingTests), "failure"})
	return failing
}

func (f failed) describe(root string, level detail) FailingTest {
	const mostErrors = 3 // soft assertions and retries can add any number
	test := FailingTest{ID: f.id, Name: shortName(f.name), File: f.File, Project: f.Project}
	for _, err := range f.errors[:min(len(f.errors), mostErrors)] {
		test.Errors = append(test.Errors, describeTestError(root, err, level.bytes))
	}
	test.Errors = slices.Compact(test.Errors)
	return test
}

func describeTestError(root string, err testrun.Error, limit int) TestError {
	described := TestError{
		Name: shortName(err.Name), Message: budget.Cut(errorMessage(root, err), limit), Diff: cutDiff(compactDiff(err), limit),
		Expected: budget.Cut(printedValue(err, err.Expected), limit), Actual: budget.Cut(printedValue(err, err.Actual), limit),
	}
	if frames := projectFrames(root, err.Stack); len(frames) > 0 {
		described.At = framePosition(root, frames[0])
	}
	return described
}
