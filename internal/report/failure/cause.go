// Package failure puts what went wrong in a run into words: the error, the difference between its values, the stack
// and the code. It keeps the order in which it is given the test files.
package failure

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Failures is what went wrong in a run, by cause. A report embeds it.
type Failures struct {
	Causes []Cause `json:"failures,omitempty"`
	// CausesOmitted counts the causes that the budget left out.
	CausesOmitted int `json:"failuresOmitted,omitempty"`
	// AlsoFailed has the places of further failed tests, with an entry for each file: "cart.test.ts:4,19".
	AlsoFailed []string `json:"alsoFailed,omitempty"`
	// Mended counts the failures of the last answer that are gone.
	Mended int `json:"mended,omitempty"`
	// Unsteady are the tests whose result is a matter of luck.
	Unsteady        []Unsteady `json:"unsteady,omitempty"`
	UnsteadyOmitted int        `json:"unsteadyOmitted,omitempty"`
	// Hints say what can be done next.
	Hints []string `json:"hints,omitempty"`
}

// Unsteady is a test that both failed and passed. How says in what way.
type Unsteady struct {
	TestRef
	How string `json:"how"`
}

// Cause is one error, and the tests that failed by it.
type Cause struct {
	Tests        []TestRef `json:"tests"`
	TestsOmitted int       `json:"testsOmitted,omitempty"`
	// Error is the name and message, with a line for each error that it wraps.
	Error string `json:"error"`
	// Fields are the error's own, as an object: "{ status: 404 }".
	Fields string `json:"fields,omitempty"`
	Diff   string `json:"diff,omitempty"`
	// Stack holds the frames inside the project, innermost first, as "path:line" or "path:line in function".
	// It is empty when it would only repeat the first test's position.
	Stack []string `json:"stack,omitempty"`
	// Code is the source around the innermost frame, with line numbers; ">" marks the frame's line.
	Code string `json:"code,omitempty"`
	// Edits are the uncommitted lines that the first test ran, the likeliest cause first.
	Edits        []Edit `json:"edits,omitempty"`
	EditsOmitted int    `json:"editsOmitted,omitempty"`
	// Old is set if the tests failed in the same way at the last answer.
	Old       bool `json:"old,omitempty"`
	IsOneLine bool `json:"-"`
}

// TestRef names a test that failed. For a failure outside any test, Name says what happened: "(failed to load)".
type TestRef struct {
	Name    string `json:"name"`
	At      string `json:"at,omitempty"` // the test file, as path:line if the stack passes through it
	Project string `json:"project,omitempty"`
}

// ByCause groups the failures of files, and the unhandled errors, by cause. New ones come first. Among them, those
// with edits lead; then those outside any test, since they often explain the rest; then those that failed the most
// tests.
func ByCause(root string, files []*testrun.FileResult, unhandled []testrun.Error) Failures {
	outsideTests, inTests := collect(files, unhandled)
	causes := group(root, inTests)
	slices.SortStableFunc(causes, func(a, b Cause) int { return len(b.Tests) - len(a.Tests) })
	causes = append(group(root, outsideTests), causes...)
	slices.SortStableFunc(causes, func(a, b Cause) int { return min(len(b.Edits), 1) - min(len(a.Edits), 1) })
	isOld := func(c Cause) bool { return c.Old }
	f := Failures{Causes: append(slices.DeleteFunc(slices.Clone(causes), isOld), sets.Filter(causes, isOld)...)}
	if slices.ContainsFunc(causes, isSnapshotMismatch) {
		f.Hints = []string{"If the new snapshot is right, run the test with update (`run --update`)."}
	}
	return f
}

func isSnapshotMismatch(cause Cause) bool {
	firstLine, _, _ := strings.Cut(cause.Error, "\n")
	return strings.Contains(firstLine, "Snapshot `") && strings.HasSuffix(firstLine, "` mismatched")
}

// Brief returns a copy in which each cause has only its tests and the first line of its error.
func (f Failures) Brief() Failures {
	f.Causes = sets.Map(f.Causes, func(c Cause) Cause {
		firstLine, _, _ := strings.Cut(c.Error, "\n")
		return Cause{Tests: c.Tests, Error: firstLine, Old: c.Old, IsOneLine: c.IsOneLine}
	})
	return f
}

type grouping struct {
	Explainer
	causes []Cause
	index  map[causeKey]int
}

type causeKey struct {
	error, diff string
	origin      testrun.Frame
	old         bool
}

func group(root string, failures []failed) []Cause {
	g := grouping{Explainer: NewExplainer(root), index: map[causeKey]int{}}
	for _, failure := range failures {
		for _, err := range failure.errors {
			g.add(failure.Spec, failure.name, err)
		}
	}
	return g.causes
}

func (g *grouping) add(spec testrun.Spec, name string, err testrun.Error) {
	frames := projectFrames(g.root, err.Stack)
	test := TestRef{Name: termtext.Printable(name), At: testPosition(g.root, spec.File, frames), Project: spec.Project}
	cause := g.Explain(err)
	key := causeKey{error: cause.Error, diff: cause.Diff, origin: origin(spec, err, frames), old: err.Old}
	if at, known := g.index[key]; known {
		if tests := &g.causes[at].Tests; (*tests)[len(*tests)-1] != test { // a retry repeats its error
			*tests = append(*tests, test)
		}
		return
	}
	cause.Tests = []TestRef{test}
	if len(frames) == 1 && frames[0].File == spec.File {
		cause.Stack = nil
	}
	g.index[key] = len(g.causes)
	g.causes = append(g.causes, cause)
}

// origin returns the place that tells two errors with the same message apart. Each assertion is a cause of its own,
// and so is each throw in the source. Any other error that arises in the test file, such as "total is not a
// function", has no origin, so that it is one cause on however many lines it arises.
func origin(spec testrun.Spec, err testrun.Error, frames []testrun.Frame) testrun.Frame {
	if len(frames) == 0 || (frames[0].File == spec.File && err.Name != "AssertionError") {
		return testrun.Frame{}
	}
	return testrun.Frame{File: frames[0].File, Line: frames[0].Line}
}
