package testreport

import (
	"fmt"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// Run is the answer to "run these tests".
type Run struct {
	Success bool   `json:"success"`
	Summary string `json:"summary"`
	Tests   Tests  `json:"tests"`
	failure.Failures
	Values []Values `json:"values,omitempty"`
	Logs
	Slowest          []SlowTest `json:"slowest,omitempty"`
	Files            []RunFile  `json:"files,omitempty"`
	FilesOmitted     int        `json:"filesOmitted,omitempty"`
	SnapshotsWritten int        `json:"snapshotsWritten,omitempty"`
	SnapshotsUpdated int        `json:"snapshotsUpdated,omitempty"`
	SnapshotsRemoved int        `json:"snapshotsRemoved,omitempty"`
	// LeftOut says what the report does not show, and how to get it.
	LeftOut string `json:"leftOut,omitempty"`
}

// RunFile is one test file's part in a run.
type RunFile struct {
	Path    string `json:"path"`
	Project string `json:"project,omitempty"`
	Passed  int    `json:"passed"`
	Failed  int    `json:"failed"`
	Skipped int    `json:"skipped"`
	Errors  int    `json:"errors,omitempty"`
	Millis  int    `json:"millis"`
	// SkippedTests names the first few of the tests that were skipped or are still to do.
	SkippedTests []string `json:"skippedTests,omitempty"`
}

// RunDetail is how much a run report shows.
type RunDetail int

const (
	// FailuresInFull shows counts, and each failure with its diff, stack and code.
	FailuresInFull RunDetail = iota
	// FailuresInBrief shows counts, and each failure with the first line of its message.
	FailuresInBrief
	// EveryFile adds each file's counts and skipped tests, and the slowest tests, to FailuresInFull.
	EveryFile
)

// RunDetailOf returns the detail of a format: "summary", "detailed", "json", or "" when the user chose none.
func RunDetailOf(format string) RunDetail {
	switch format {
	case "":
		return FailuresInFull
	case "summary":
		return FailuresInBrief
	}
	return EveryFile
}

// NewRun reports an outcome.
func NewRun(root string, outcome *testrun.Outcome, detail RunDetail, elapsed time.Duration) *Run {
	run := &Run{
		Success:          !outcome.Failed(),
		Tests:            NewTests(outcome),
		Failures:         NewFailures(root, outcome),
		Logs:             newLogs(root, outcome.Files),
		Values:           newValues(root, outcome),
		SnapshotsWritten: outcome.Snapshots.Added,
		SnapshotsUpdated: outcome.Snapshots.Updated,
		SnapshotsRemoved: outcome.Snapshots.Removed,
	}
	run.Summary = run.summarize(outcome, elapsed)
	switch detail {
	case FailuresInBrief:
		run.Failures = run.Brief()
	case EveryFile:
		run.Files, run.Slowest = runFiles(root, outcome.Files), slowest(root, outcome.Files)
	case FailuresInFull:
	}
	run.LeftOut = run.DescribeLeftOut()
	return run
}

func (r *Run) summarize(outcome *testrun.Outcome, elapsed time.Duration) string {
	summary := fmt.Sprintf("%s in %s (%.1f s).",
		english.Capitalize(r.Tests.Results()), english.Plural(len(outcome.Files), "file"), elapsed.Seconds())
	if r.Tests.FilesReused > 0 {
		summary += " " + r.Tests.Work() + "."
	}
	if r.SnapshotsWritten > 0 {
		summary += " Wrote " + english.Plural(r.SnapshotsWritten, "new snapshot") + "."
	}
	if r.SnapshotsUpdated > 0 {
		summary += " Updated " + english.Plural(r.SnapshotsUpdated, "snapshot") + "."
	}
	if r.SnapshotsRemoved > 0 {
		summary += " Removed " + english.Plural(r.SnapshotsRemoved, "obsolete snapshot") + "."
	}
	switch {
	case outcome.Repeats > 0 && outcome.Varying == nil:
		summary += fmt.Sprintf(" No test varied in %d runs.", outcome.Repeats)
	case outcome.Repeats > 0:
		summary += fmt.Sprintf(" %s varied in %d runs.", english.Plural(len(outcome.Varying), "test"), outcome.Repeats)
	}
	return summary
}

const skippedNamed = 10

// runFiles lists the files that failed, then the others.
func runFiles(root string, results []*testrun.FileResult) []RunFile {
	var files []RunFile
	for _, result := range failedFirst(results) {
		var counts Tests
		counts.add(result)
		file := RunFile{
			Path: fspath.Relative(root, result.File), Project: result.Project, Millis: int(result.Millis),
			Passed: counts.Passed, Failed: counts.Failed, Skipped: counts.Skipped, Errors: counts.Errors,
		}
		for _, test := range result.Tests {
			if test.State != testrun.Pass && test.State != testrun.Fail && len(file.SkippedTests) < skippedNamed {
				file.SkippedTests = append(file.SkippedTests, shortName(test.Name))
			}
		}
		files = append(files, file)
	}
	return files
}

// DescribeLeftOut words the report's counts of what it lacks. Even a whole report lacks the logs that were too much
// to collect.
func (r *Run) DescribeLeftOut() string {
	unnamed := 0
	for _, cause := range r.Causes {
		unnamed += cause.TestsOmitted
	}
	uninspected := 0
	for _, values := range r.Values {
		uninspected += values.TestsOmitted
	}
	return budget.LeftOut("Run fewer files, or one test by its name, to see them.",
		english.Counted(r.CausesOmitted, "failure"),
		english.Counted(unnamed, "test name"),
		english.Counted(uninspected, "inspected test"),
		english.Counted(r.LinesOmitted, "log line"),
		english.Counted(int((r.BytesDropped+999)/1000), "further log kilobyte"),
		english.Counted(r.FilesOmitted, "file"))
}
