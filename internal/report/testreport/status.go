package testreport

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Status is the answer to "how does the whole suite stand?".
type Status struct {
	Standing
	Summary Counts `json:"summary"`
	// Files is keyed by absolute path.
	Files map[string]Counts `json:"files"`
	// Tests has those that failed first, then those that did not run or are queued, then those that passed.
	Tests []TestStatus `json:"tests"`
	// LeftOut says what the report does not show, and how to get it.
	LeftOut string `json:"leftOut,omitempty"`

	Root  string   `json:"-"`
	Order []string `json:"-"` // the keys of Files, those with failures first
}

// Counts counts tests. Errors counts the failures outside any test, which are not part of Total.
type Counts struct {
	Total   int `json:"total"`
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Errors  int `json:"errors,omitempty"`
}

func (c Counts) plus(file *testrun.FileResult) Counts {
	tests := c.Tests()
	tests.add(file)
	return Counts{
		Total:  c.Total + len(file.Tests),
		Passed: tests.Passed, Failed: tests.Failed, Skipped: tests.Skipped, Errors: tests.Errors,
	}
}

// Tests returns the counts in the form that words them.
func (c Counts) Tests() Tests {
	return Tests{Passed: c.Passed, Failed: c.Failed, Skipped: c.Skipped, Errors: c.Errors}
}

// TestStatus is where one test stands or, without ID and Name, a file whose results are to come. File is absolute.
type TestStatus struct {
	ID      string        `json:"id"`
	Name    string        `json:"name"`
	File    string        `json:"file"`
	Project string        `json:"project,omitempty"`
	State   testrun.State `json:"state"`
}

// NewStatus reports a suite.
func NewStatus(suite Suite) *Status {
	status := &Status{
		Standing: suite.standing(),
		Summary:  Counts{Errors: len(suite.Unhandled)},
		Files:    map[string]Counts{},
		Root:     suite.Root,
	}
	tests := []TestStatus{}
	for _, file := range failedFirst(suite.Files) {
		counts, known := status.Files[file.File]
		if !known {
			status.Order = append(status.Order, file.File)
		}
		status.Summary, status.Files[file.File] = status.Summary.plus(file), counts.plus(file)
		for _, test := range file.Tests {
			tests = append(tests, TestStatus{test.ID, shortName(test.Name), file.File, file.Project, test.State})
		}
	}
	if !suite.Done {
		for _, spec := range suite.Pending {
			tests = append(tests, TestStatus{File: spec.File, Project: spec.Project, State: testrun.Queued})
		}
	}
	slices.SortStableFunc(tests, func(a, b TestStatus) int { return cmp.Compare(urgency(a.State), urgency(b.State)) })
	status.Tests = tests
	return status
}

// Brief returns a copy that lists only what has failed or is still to come. Its summary counts everything.
func (s *Status) Brief() *Status {
	brief := *s
	brief.Files = maps.Clone(s.Files)
	maps.DeleteFunc(brief.Files, func(_ string, counts Counts) bool { return counts.Failed+counts.Errors == 0 })
	brief.Order = sets.Filter(s.Order, func(path string) bool { return brief.Files[path] != Counts{} })
	brief.Tests = slices.DeleteFunc(slices.Clone(s.Tests), func(test TestStatus) bool {
		return test.State != testrun.Fail && test.State != testrun.Queued
	})
	if len(brief.Tests) < len(s.Tests) || len(brief.Files) < len(s.Files) {
		brief.LeftOut = "Add all: true to list the files and tests that did not fail."
	}
	return &brief
}

func urgency(state testrun.State) int {
	switch state {
	case testrun.Fail:
		return 0
	case testrun.Pass:
		return 2
	default:
		return 1
	}
}
