// Package failure puts what went wrong in a run into words: the error, the difference between its values, the stack
// and the code. It keeps the order in which it is given the test files.
package failure

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Failures is what went wrong in a run, by cause. A report embeds it.
type Failures struct {
	Causes []Cause `json:"failures,omitempty"`
	// CausesOmitted counts the causes that the budget left out.
	CausesOmitted int `json:"failuresOmitted,omitempty"`
}

// Cause is one error, and the tests that failed by it.
type Cause struct {
	Tests        []TestRef `json:"tests"`
	TestsOmitted int       `json:"testsOmitted,omitempty"`
	// Error is the name and message, with a line for each error that it wraps.
	Error string `json:"error"`
	Diff  string `json:"diff,omitempty"`
	// Stack holds the frames inside the project, innermost first, as "path:line" or "path:line in function".
	// It is empty when it would only repeat the first test's position.
	Stack []string `json:"stack,omitempty"`
	// Code is the source around the innermost frame, with line numbers; ">" marks the frame's line.
	Code string `json:"code,omitempty"`
}

// TestRef names a test that failed. For a failure outside any test, Name says what happened: "(failed to load)".
type TestRef struct {
	Name    string `json:"name"`
	At      string `json:"at,omitempty"` // the test file, as path:line if the stack passes through it
	Project string `json:"project,omitempty"`
}

// ByCause groups the failures of files, and the unhandled errors, by cause. Those outside any test come first,
// since they often explain the rest; then those that failed the most tests.
func ByCause(root string, files []*testrun.FileResult, unhandled []testrun.Error) Failures {
	outsideTests, inTests := collect(files, unhandled)
	causes := group(root, inTests)
	slices.SortStableFunc(causes, func(a, b Cause) int { return len(b.Tests) - len(a.Tests) })
	return Failures{Causes: append(group(root, outsideTests), causes...)}
}

// Brief returns a copy in which each cause has only its tests and the first line of its error.
func (f Failures) Brief() Failures {
	brief := Failures{CausesOmitted: f.CausesOmitted}
	for _, cause := range f.Causes {
		firstLine, _, _ := strings.Cut(cause.Error, "\n")
		brief.Causes = append(brief.Causes, Cause{Tests: cause.Tests, Error: firstLine})
	}
	return brief
}

type grouping struct {
	Explainer
	causes []Cause
	index  map[causeKey]int
}

type causeKey struct {
	error, diff string
	origin      testrun.Frame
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
	key := causeKey{error: cause.Error, diff: cause.Diff, origin: origin(spec, err, frames)}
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
