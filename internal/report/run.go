package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Run is the answer to "run these tests".
type Run struct {
	Success bool   `json:"success"`
	Summary string `json:"summary"`
	Tests   Tests  `json:"tests"`
	Failures
	Logs
	Files            []RunFile `json:"files,omitempty"`
	FilesOmitted     int       `json:"filesOmitted,omitempty"`
	SnapshotsWritten int       `json:"snapshotsWritten,omitempty"`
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
	// EveryFile adds each file's counts and skipped tests to FailuresInFull.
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
		Failures:         NewFailures(root, outcome.Files, outcome.Unhandled),
		Logs:             newLogs(root, outcome.Files),
		SnapshotsWritten: outcome.SnapshotsWritten,
	}
	run.Summary = run.summarize(len(outcome.Files), elapsed)
	switch detail {
	case FailuresInBrief:
		run.Failures = run.brief()
	case EveryFile:
		run.Files = runFiles(root, outcome.Files)
	case FailuresInFull:
	}
	run.LeftOut = run.describeLeftOut()
	return run
}

func (r *Run) summarize(files int, elapsed time.Duration) string {
	results := r.Tests.Results()
	summary := fmt.Sprintf("%s%s in %s (%.1f s).", strings.ToUpper(results[:1]), results[1:], english.Plural(files, "file"), elapsed.Seconds())
	if r.Tests.FilesReused > 0 {
		summary += " " + r.Tests.Work() + "."
	}
	if r.SnapshotsWritten > 0 {
		summary += " Wrote " + english.Plural(r.SnapshotsWritten, "new snapshot") + "."
	}
	return summary
}

func (f Failures) brief() Failures {
	brief := Failures{CausesOmitted: f.CausesOmitted}
	for _, failure := range f.Causes {
		firstLine, _, _ := strings.Cut(failure.Error, "\n")
		brief.Causes = append(brief.Causes, Failure{Tests: failure.Tests, Error: firstLine})
	}
	return brief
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

// Fit returns the report in at most limit bytes of JSON, listing at most maxFiles files.
// Failures go ahead of logs, and logs ahead of files.
func (r *Run) Fit(limit, maxFiles int) *Run {
	fitted := *r
	fitted.Failures, fitted.Logs, fitted.Files = Failures{}, Logs{}, nil
	room := func() int { return limit - budget.JSONSize(fitted) - leftOutBytes }

	forLogs := 0
	if len(r.ByTest) > 0 {
		forLogs = budget.JSONSize(r.fitLogs(room() / 3))
	}
	fitted.Failures = r.Failures.Fit(room() - forLogs)
	fitted.Logs = r.fitLogs(room())
	fitted.Files = budget.Items(r.Files[:min(len(r.Files), maxFiles)], room())
	fitted.FilesOmitted = len(r.Files) - len(fitted.Files)
	fitted.LeftOut = fitted.describeLeftOut()
	return &fitted
}

// leftOutBytes is kept free for the counts and the sentence that say what was left out.
const leftOutBytes = 350

func (r *Run) describeLeftOut() string {
	unnamed := 0
	for _, failure := range r.Causes {
		unnamed += failure.TestsOmitted
	}
	return leftOut("Run fewer files, or one test by its name, to see them.",
		omission{r.CausesOmitted, "failure"}, omission{unnamed, "test name"}, omission{r.LinesOmitted, "log line"},
		omission{int((r.BytesDropped + 999) / 1000), "further log kilobyte"}, omission{r.FilesOmitted, "file"})
}

type omission struct {
	count int
	noun  string
}

func leftOut(advice string, omissions ...omission) string {
	var parts []string
	for _, omitted := range omissions {
		if omitted.count > 0 {
			parts = append(parts, english.Plural(omitted.count, omitted.noun))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Left out: " + strings.Join(parts, ", ") + ". " + advice
}
