package failure

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Test is a test that fails or, with no ID, a failure outside any test. File is absolute.
type Test struct {
	ID      string      `json:"id"`
	Name    string      `json:"name"`
	File    string      `json:"file"`
	Project string      `json:"project,omitempty"`
	Errors  []TestError `json:"errors"`
	// Edits are as in [Cause].
	Edits []Edit `json:"edits,omitempty"`
}

// TestError is what a test threw. At is the innermost path:line inside the project.
type TestError struct {
	Name     string `json:"name"`
	Message  string `json:"message"`
	Fields   string `json:"fields,omitempty"`
	At       string `json:"at,omitempty"`
	Diff     string `json:"diff,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
}

// errorsPerTest bounds a test's errors, of which soft assertions and retries can add any number.
const errorsPerTest = 3

// ByTest lists each failure by itself. Those outside any test come first.
func ByTest(root string, files []*testrun.FileResult, unhandled []testrun.Error) []Test {
	tests := []Test{}
	for _, f := range slices.Concat(collect(files, unhandled)) {
		test := Test{ID: f.id, Name: termtext.Printable(f.name), File: f.File, Project: f.Project}
		for _, err := range f.errors[:min(len(f.errors), errorsPerTest)] {
			test.Errors = append(test.Errors, newTestError(root, err))
		}
		test.Errors = slices.Compact(test.Errors)
		test.Edits, _ = describeEdits(root, f.errors[0].Edits)
		tests = append(tests, test)
	}
	return tests
}

func newTestError(root string, err testrun.Error) TestError {
	described := TestError{
		Name:     termtext.Printable(err.Name),
		Message:  errorMessage(root, err),
		Fields:   describeFields(err),
		Diff:     compactDiff(err),
		Expected: printedValue(err, err.Expected),
		Actual:   printedValue(err, err.Actual),
	}
	if frames := projectFrames(root, err.Stack); len(frames) > 0 {
		described.At = framePosition(root, frames[0])
	}
	return described
}
