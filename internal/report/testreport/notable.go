package testreport

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

const slowestNamed = 5

// SlowTest is a test, with the time that it took.
type SlowTest struct {
	failure.TestRef
	Millis int `json:"millis"`
}

func testRef(root string, spec testrun.Spec, name string) failure.TestRef {
	return failure.TestRef{Name: shortName(name), At: fspath.Relative(root, spec.File), Project: spec.Project}
}

// slowest leaves out the tests that took no more than the noise of a run.
func slowest(root string, files []*testrun.FileResult) []SlowTest {
	const noiseMillis = 50
	var tests []SlowTest
	for _, file := range sortedFiles(files) {
		for _, test := range file.Tests {
			if test.Millis >= noiseMillis {
				tests = append(tests, SlowTest{testRef(root, file.Spec, test.Name), int(test.Millis)})
			}
		}
	}
	slices.SortStableFunc(tests, func(a, b SlowTest) int { return b.Millis - a.Millis })
	return tests[:min(len(tests), slowestNamed)]
}

// unsteady returns the tests that vary between repeats, and then those that passed only on a retry.
func unsteady(root string, outcome *testrun.Outcome) []failure.Unsteady {
	var tests []failure.Unsteady
	for _, test := range outcome.Varying {
		tests = append(tests, failure.Unsteady{
			TestRef: testRef(root, test.Spec, cmp.Or(test.Name, "(outside its tests)")),
			How:     fmt.Sprintf("failed in %d of %d runs", test.Failed, outcome.Repeats),
		})
	}
	for _, file := range sortedFiles(outcome.Files) {
		for _, test := range file.Tests {
			if test.State == testrun.Pass && test.Retries > 0 {
				tests = append(tests, failure.Unsteady{
					TestRef: testRef(root, file.Spec, test.Name), How: fmt.Sprintf("passed only on try %d", test.Retries+1),
				})
			}
		}
	}
	return tests
}
