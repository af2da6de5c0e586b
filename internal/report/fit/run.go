package fit

import (
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// leftOutBytes is kept free for the counts and the sentence that say what was left out.
const leftOutBytes = 350

// Run returns the report in at most limit bytes of JSON, listing at most maxFiles files.
// Failures go ahead of inspected values, those ahead of logs, and logs ahead of files.
func Run(run *testreport.Run, limit, maxFiles int) *testreport.Run {
	fitted := *run
	fitted.Failures, fitted.Logs, fitted.Files = failure.Failures{}, testreport.Logs{}, nil
	fitted.Values = nil
	free := func() int { return limit - budget.JSONSize(fitted) - leftOutBytes }

	forLogs := 0
	if len(run.ByTest) > 0 {
		forLogs = budget.JSONSize(logs(run.Logs, free()/3))
	}
	forValues := 0
	if len(run.Values) > 0 {
		forValues = budget.JSONSize(values(run.Values, free()/2))
	}
	fitted.Failures = Failures(run.Failures, free()-forLogs-forValues)
	fitted.Values = values(run.Values, free()-forLogs)
	fitted.Logs = logs(run.Logs, free())
	listable, _ := head(run.Files, maxFiles)
	fitted.Files = budget.Items(listable, free())
	fitted.FilesOmitted = len(run.Files) - len(fitted.Files)
	fitted.LeftOut = fitted.DescribeLeftOut()
	return &fitted
}
