package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Suite is what is known, at one moment, of a suite that is being watched. It holds nothing that a save has put in doubt.
type Suite struct {
	Root      string
	Files     []*testrun.FileResult
	Unhandled []testrun.Error
	// Pending has the files whose results are still to come.
	Pending []testrun.Spec
	// Done is set once nothing is left to find or to run.
	Done bool
	// Err is why the suite cannot be run.
	Err     error
	Updated time.Time
	// Written names a file that changes in every run, and is therefore taken for the tests' own output.
	Written string
}

// The values of [Standing.Status].
const (
	Discovering = "discovering"
	Complete    = "complete"
	Broken      = "error"
)

// Standing says how far the results of a watched suite can be relied on.
type Standing struct {
	Status string `json:"status"`
	// Message is the error, or what is still to come.
	Message      string `json:"message,omitempty"`
	PendingFiles int    `json:"pendingFiles,omitempty"`
	LastUpdate   string `json:"lastUpdate"`
}

const messageBytes = 2000

func (s Suite) standing() Standing {
	standing := Standing{Status: Complete, PendingFiles: len(s.Pending), LastUpdate: s.Updated.UTC().Format("2006-01-02T15:04:05.000Z")}
	files := sortedFiles(s.Files)
	unloaded := slices.IndexFunc(files, failedToLoad)
	switch {
	case s.Err != nil:
		standing.Status, standing.Message = Broken, termtext.Message(s.Err.Error())
	case !s.Done && len(s.Pending) > 0:
		standing.Status = Discovering
		standing.Message = fmt.Sprintf("Results are still to come for %s, such as %s; ask again shortly.",
			english.Plural(len(s.Pending), "test file"), fspath.Relative(s.Root, s.Pending[0].File))
	case !s.Done:
		standing.Status, standing.Message = Discovering, "Finding the tests to run; ask again shortly."
	case unloaded >= 0:
		standing.Status = Broken
		standing.Message = fspath.Relative(s.Root, files[unloaded].File) + " failed to load: " + describeError(s.Root, files[unloaded].Errors[0])
	case s.Written != "":
		standing.Message = fspath.Relative(s.Root, s.Written) + " changed while the tests ran, and is taken for their own output. If you edited it, save it again."
	}
	standing.Message = budget.Cut(standing.Message, messageBytes)
	return standing
}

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
	return Counts{Total: c.Total + len(file.Tests), Passed: tests.Passed, Failed: tests.Failed, Skipped: tests.Skipped, Errors: tests.Errors}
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

// NewStatus reports a suite in at most limit bytes of JSON, listing at most maxFiles files.
func NewStatus(suite Suite, limit, maxFiles int) *Status {
	status := &Status{Standing: suite.standing(), Root: suite.Root, Summary: Counts{Errors: len(suite.Unhandled)}, Tests: []TestStatus{}}
	var order []string
	byFile, tests := map[string]Counts{}, []TestStatus{}
	for _, file := range failedFirst(suite.Files) {
		if _, known := byFile[file.File]; !known {
			order = append(order, file.File)
		}
		status.Summary, byFile[file.File] = status.Summary.plus(file), byFile[file.File].plus(file)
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

	listFiles := func(count int) {
		status.Order, status.Files = order[:count], map[string]Counts{}
		for _, path := range status.Order {
			status.Files[path] = byFile[path]
		}
	}
	listFiles(budget.Most(min(len(order), maxFiles), func(count int) bool {
		listFiles(count)
		return budget.JSONSize(status) <= limit*2/3
	}))
	status.Tests = budget.Items(tests, limit-budget.JSONSize(status)-leftOutBytes)
	status.LeftOut = leftOut("Failures are listed first; get_failing_tests explains them, and run_tests reports on any file.",
		omission{len(order) - len(status.Order), "file"}, omission{len(tests) - len(status.Tests), "test"})
	return status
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
