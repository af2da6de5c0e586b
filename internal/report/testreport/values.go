package testreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Values is what some expressions were at one line.
type Values struct {
	At string `json:"at"`
	// Note says that the line never ran, or that the values were read anywhere but just ahead of it.
	Note string `json:"note,omitempty"`
	// ByTest has the tests that failed first.
	ByTest       []TestValues `json:"byTest,omitempty"`
	TestsOmitted int          `json:"testsOmitted,omitempty"`
}

// TestValues is what one test saw at a line.
type TestValues struct {
	// Test is the test file, and the full name of the test or suite unless the line ran outside any.
	Test    string `json:"test"`
	Project string `json:"project,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Hits    int    `json:"hits"`
	// Values has the first few hits and the last, such as "sum = 50, free = false". Of several, each has its number.
	Values []string `json:"values"`
}

func newValues(root string, outcome *testrun.Outcome) []Values {
	all := make([]Values, len(outcome.Probes))
	overlaid := map[string]bool{}
	for _, file := range sortedFiles(outcome.Files) {
		sets.Add(overlaid, file.Overlaid)
		for _, look := range file.Looks {
			name := strings.TrimSuffix(fspath.Relative(root, file.File)+" > "+shortName(look.Test), " > ")
			all[look.Probe].ByTest = append(all[look.Probe].ByTest,
				TestValues{name, file.Project, look.Failed, look.Hits, describeHits(outcome.Probes[look.Probe], look)})
		}
	}
	for i, probe := range outcome.Probes {
		values := &all[i]
		values.At = fmt.Sprintf("%s:%d", fspath.Relative(root, probe.File), probe.Line)
		values.Note = noteOn(probe, len(values.ByTest) > 0, overlaid[probe.File])
		passed := func(test TestValues) int { return map[bool]int{false: 1}[test.Failed] }
		slices.SortStableFunc(values.ByTest, func(a, b TestValues) int { return cmp.Compare(passed(a), passed(b)) })
	}
	return all
}

func describeHits(probe testrun.Probe, look testrun.Look) []string {
	describe := func(number int, values []string) string {
		var pairs []string
		for i, value := range values {
			pairs = append(pairs, termtext.Printable(probe.Expressions[i]+" = "+value))
		}
		if look.Hits == 1 {
			return strings.Join(pairs, ", ")
		}
		return fmt.Sprintf("#%d %s", number, strings.Join(pairs, ", "))
	}
	var hits []string
	for i, values := range look.First {
		hits = append(hits, describe(i+1, values))
	}
	if look.Last != nil {
		hits = append(hits, describe(look.Hits, look.Last))
	}
	return hits
}

func noteOn(probe testrun.Probe, ran, wasLoaded bool) string {
	switch {
	case !ran && !wasLoaded:
		return "never ran in these tests, unless outside Vite (by require, say), where no value can be read"
	case !ran && probe.After:
		return "never ran to its end in these tests"
	case !ran:
		return "never ran in these tests"
	case probe.After:
		return "read after the declaration"
	case probe.StatementLine > 0:
		return fmt.Sprintf("read ahead of its statement, at line %d", probe.StatementLine)
	}
	return ""
}
