package fit

import (
	"cmp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// Status returns the report in at most limit bytes of JSON, listing at most maxFiles files.
// The files get up to two thirds of the room, and the tests the rest.
func Status(status *testreport.Status, limit, maxFiles int) *testreport.Status {
	withFiles := func(count int) *testreport.Status {
		short := *status
		short.Order, short.Files = status.Order[:count], map[string]testreport.Counts{}
		short.Tests = []testreport.TestStatus{}
		for _, path := range short.Order {
			short.Files[path] = status.Files[path]
		}
		return &short
	}
	fitted := withFiles(budget.Most(min(len(status.Order), maxFiles), func(count int) bool {
		return budget.JSONSize(withFiles(count)) <= limit*2/3
	}))
	fitted.Tests = budget.Items(status.Tests, limit-budget.JSONSize(fitted)-leftOutBytes)
	cut := budget.LeftOut(
		"Failures are listed first; get_failing_tests explains them, and run_tests reports on any file.",
		english.Counted(len(status.Order)-len(fitted.Order), "file"),
		english.Counted(len(status.Tests)-len(fitted.Tests), "test"))
	fitted.LeftOut = cmp.Or(cut, status.LeftOut)
	return fitted
}

// Failing returns the report in at most limit bytes of JSON. The failures by cause are for the text only, so they get
// the same room again.
func Failing(failing *testreport.Failing, limit int) *testreport.Failing {
	fitted := *failing
	fitted.FailingTests = []failure.Test{}
	free := limit - budget.JSONSize(fitted) - leftOutBytes
	fitted.ByCause = Failures(failing.ByCause, free)
	fitted.FailingTests = failingTests(failing.FailingTests, free)
	fitted.LeftOut = budget.LeftOut("Call run_tests on a file or directory to see its failures, grouped by cause.",
		english.Counted(failing.Count-len(fitted.FailingTests), "failure"))
	return &fitted
}
