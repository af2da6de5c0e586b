package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Failures is what went wrong in a run, by cause. A report embeds it.
type Failures struct {
	Causes []Failure `json:"failures,omitempty"`
	// CausesOmitted counts the causes that the budget left out.
	CausesOmitted int `json:"failuresOmitted,omitempty"`
}

// Failure is one cause, and everything that failed by it.
type Failure struct {
	Tests        []FailedTest `json:"tests"`
	TestsOmitted int          `json:"testsOmitted,omitempty"`
	// Error is the name and message, with a line for each error that it wraps.
	Error string `json:"error"`
	Diff  string `json:"diff,omitempty"`
	// Stack holds the frames inside the project, innermost first, as "path:line" or "path:line in function".
	// It is empty when it would only repeat the first test's position.
	Stack []string `json:"stack,omitempty"`
	// Code is the source around the innermost frame, with line numbers; ">" marks the frame's line.
	Code string `json:"code,omitempty"`
}

// FailedTest is a test that failed, or else says in parentheses what did: "(failed to load)".
type FailedTest struct {
	Name    string `json:"name"`
	At      string `json:"at,omitempty"` // the test file, as path:line if the stack passes through it
	Project string `json:"project,omitempty"`
}

// NewFailures groups the failures of files, and the unhandled errors, by cause. Those outside any test come first,
// since they often explain the rest; then those that failed the most tests.
func NewFailures(root string, files []*testrun.FileResult, unhandled []testrun.Error) Failures {
	outside, inside := eachFailure(files, unhandled)
	ofTests := group(root, inside)
	slices.SortStableFunc(ofTests, func(a, b Failure) int { return len(b.Tests) - len(a.Tests) })
	return Failures{Causes: append(group(root, outside), ofTests...)}
}

// failed is a test, a file or a suite that failed, or an unhandled error.
type failed struct {
	testrun.Spec
	id, name string
	errors   []testrun.Error
}

func eachFailure(files []*testrun.FileResult, unhandled []testrun.Error) (outside, inside []failed) {
	for _, file := range sortedFiles(files) {
		for _, err := range file.Errors {
			outside = append(outside, failed{file.Spec, "", fileErrorName(file, err), []testrun.Error{err}})
		}
		for _, test := range file.Tests {
			if test.State == testrun.Fail {
				inside = append(inside, failed{file.Spec, test.ID, test.Name, errorsOf(test)})
			}
		}
	}
	for _, err := range unhandled {
		outside = append(outside, failed{testrun.Spec{File: err.File}, "", unhandledName(err), []testrun.Error{err}})
	}
	return outside, inside
}

func sortedFiles(files []*testrun.FileResult) []*testrun.FileResult {
	return slices.SortedFunc(slices.Values(files), func(a, b *testrun.FileResult) int { return compareSpecs(a.Spec, b.Spec) })
}

func compareSpecs(a, b testrun.Spec) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Project, b.Project))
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

func errorsOf(test testrun.Test) []testrun.Error {
	if len(test.Errors) == 0 {
		return []testrun.Error{{Message: "failed without an error"}}
	}
	return test.Errors
}

func failedToLoad(file *testrun.FileResult) bool {
	return len(file.Errors) > 0 && len(file.Tests)+len(file.FilteredOut) == 0
}

func fileErrorName(file *testrun.FileResult, err testrun.Error) string {
	switch {
	case err.Suite != "":
		return err.Suite + " (the suite failed)"
	case failedToLoad(file):
		return "(failed to load)"
	}
	return "(failed outside its tests)"
}

func unhandledName(err testrun.Error) string {
	return "(" + strings.ToLower(cmp.Or(err.Kind, "unhandled error")) + ")"
}

type grouping struct {
	causes  []Failure
	index   map[causeKey]int
	sources sourceLines
}

type causeKey struct {
	error, diff string
	origin      testrun.Frame
}

func group(root string, failures []failed) []Failure {
	g := grouping{index: map[causeKey]int{}}
	for _, failure := range failures {
		for _, err := range failure.errors {
			g.add(root, failure.Spec, failure.name, err)
		}
	}
	return g.causes
}

func (g *grouping) add(root string, spec testrun.Spec, name string, err testrun.Error) {
	frames := projectFrames(root, err.Stack)
	test := FailedTest{Name: termtext.Printable(name), At: testPosition(root, spec.File, frames), Project: spec.Project}
	key := causeKey{error: describeError(root, err), diff: compactDiff(err), origin: origin(spec, err, frames)}
	if at, known := g.index[key]; known {
		if tests := &g.causes[at].Tests; (*tests)[len(*tests)-1] != test { // a retry repeats its error
			*tests = append(*tests, test)
		}
		return
	}
	failure := Failure{Tests: []FailedTest{test}, Error: key.error, Diff: key.diff}
	if len(frames) > 0 {
		failure.Code = g.sources.around(frames[0])
		if len(frames) > 1 || frames[0].File != spec.File {
			failure.Stack = describeFrames(root, frames)
		}
	}
	g.index[key] = len(g.causes)
	g.causes = append(g.causes, failure)
}

// origin is the place that tells two errors with the same words apart. Each assertion is a cause of its own, and so
// is each throw in the source. What a test file meets by itself, such as "total is not a function", is one cause
// wherever it is met.
func origin(spec testrun.Spec, err testrun.Error, frames []testrun.Frame) testrun.Frame {
	if len(frames) == 0 || (frames[0].File == spec.File && err.Name != "AssertionError") {
		return testrun.Frame{}
	}
	return testrun.Frame{File: frames[0].File, Line: frames[0].Line}
}

// Fit returns the failures in at most limit bytes of JSON. It gives up detail before it gives up causes.
func (f Failures) Fit(limit int) Failures {
	if limit == budget.Unlimited || len(f.Causes) == 0 {
		return f
	}
	var fitted Failures
	for _, level := range detailLevels(limit) {
		fitted = f.first(budget.Most(len(f.Causes), func(count int) bool {
			return budget.JSONSize(f.first(count, level)) <= limit
		}), level)
		if fitted.CausesOmitted == f.CausesOmitted {
			break
		}
	}
	return fitted
}

// detail is how many tests a failure names, and how many bytes each of its texts may have.
type detail struct{ tests, bytes int }

func detailLevels(limit int) []detail {
	return []detail{{20, limit / 3}, {10, limit / 8}, {3, max(limit/24, 200)}}
}

func (f Failures) first(count int, level detail) Failures {
	kept := Failures{CausesOmitted: f.CausesOmitted + len(f.Causes) - count}
	for _, failure := range f.Causes[:count] {
		kept.Causes = append(kept.Causes, failure.shortened(level))
	}
	return kept
}

func (f Failure) shortened(level detail) Failure {
	named := min(len(f.Tests), level.tests)
	f.TestsOmitted += len(f.Tests) - named
	f.Tests = slices.Clone(f.Tests[:named])
	for i := range f.Tests {
		f.Tests[i].Name = shortName(f.Tests[i].Name)
	}
	f.Error = budget.Cut(f.Error, level.bytes)
	f.Diff = cutDiff(f.Diff, level.bytes)
	return f
}

// shortName bounds a test's name, into which test.each can put whole values.
func shortName(name string) string { return budget.Cut(termtext.Printable(name), 300) }
