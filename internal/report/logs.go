package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Logs is what the tests printed.
type Logs struct {
	// ByTest has the tests that failed first.
	ByTest       []TestLogs `json:"logs,omitempty"`
	LinesOmitted int        `json:"logLinesOmitted,omitempty"`
	// BytesDropped is the output that was too much to collect.
	BytesDropped int64 `json:"logBytesDropped,omitempty"`
}

// TestLogs is what one test printed, or one file outside its tests.
type TestLogs struct {
	File    string `json:"file"`
	Project string `json:"project,omitempty"`
	Test    string `json:"test,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	// Lines has an entry for each call, such as "[stdout] retrying (×3)".
	Lines []string `json:"lines"`
}

func newLogs(root string, files []*testrun.FileResult) Logs {
	var logs Logs
	var failing, others []TestLogs
	for _, file := range sortedFiles(files) {
		logs.BytesDropped += file.LogsDropped
		for _, test := range fileLogs(root, file) {
			if test.Failed {
				failing = append(failing, test)
			} else {
				others = append(others, test)
			}
		}
	}
	logs.ByTest = slices.Concat(failing, others)
	return logs
}

func fileLogs(root string, file *testrun.FileResult) []TestLogs {
	lines := map[string][]string{}
	for _, log := range file.Logs {
		lines[log.TestID] = append(lines[log.TestID], logLine(log))
	}
	var logs []TestLogs
	for _, test := range file.Tests {
		if printed := lines[test.ID]; printed != nil && test.ID != "" {
			logs = append(logs, TestLogs{Test: shortName(test.Name), Failed: test.State == testrun.Fail, Lines: printed})
			delete(lines, test.ID)
		}
	}
	var outside []string // a suite's hooks print under the suite's id
	for _, log := range file.Logs {
		if lines[log.TestID] != nil {
			outside = append(outside, logLine(log))
		}
	}
	if outside != nil {
		logs = slices.Insert(logs, 0, TestLogs{Failed: len(file.Errors) > 0, Lines: outside})
	}
	for i := range logs {
		logs[i].File, logs[i].Project = fspath.Relative(root, file.File), file.Project
	}
	return logs
}

func logLine(log testrun.Log) string {
	line := "[" + log.Stream + "] " + termtext.Printable(strings.TrimRight(strings.ReplaceAll(log.Text, "\r\n", "\n"), "\n"))
	if log.Count > 1 {
		line += fmt.Sprintf(" (×%d)", log.Count)
	}
	return line
}

// fitLogs returns the logs in at most limit bytes of JSON. Tests that passed get the room that the others leave.
func (l Logs) fitLogs(limit int) Logs {
	failing := 0
	for failing < len(l.ByTest) && l.ByTest[failing].Failed {
		failing++
	}
	fitted := Logs{LinesOmitted: l.LinesOmitted, BytesDropped: l.BytesDropped}
	for _, tests := range [][]TestLogs{l.ByTest[:failing], l.ByTest[failing:]} {
		kept, lines := shareRoom(tests, limit-budget.JSONSize(fitted))
		fitted.ByTest = append(fitted.ByTest, kept...)
		for i, test := range tests {
			fitted.LinesOmitted += len(test.Lines)
			if i < len(kept) {
				fitted.LinesOmitted -= min(lines, len(test.Lines))
			}
		}
	}
	return fitted
}

// shareRoom gives as many tests as possible a few lines each, and then all of them as many lines as fit.
func shareRoom(tests []TestLogs, limit int) (kept []TestLogs, linesEach int) {
	const fewLines = 4
	abridge := func(count, lines int) []TestLogs {
		abridged := slices.Clone(tests[:count])
		for i := range abridged {
			abridged[i].Lines = headAndTail(abridged[i].Lines, lines, limit/6)
		}
		return abridged
	}
	fits := func(count, lines int) bool { return budget.JSONSize(abridge(count, lines)) <= limit }

	count := budget.Most(len(tests), func(count int) bool { return fits(count, fewLines) })
	if count == 0 && len(tests) > 0 && fits(1, 1) {
		return abridge(1, 1), 1
	}
	longest := fewLines
	for _, test := range tests[:count] {
		longest = max(longest, len(test.Lines))
	}
	linesEach = fewLines + budget.Most(longest-fewLines, func(more int) bool { return fits(count, fewLines+more) })
	return abridge(count, linesEach), linesEach
}

// headAndTail keeps how a test began, and what it printed just before it ended.
func headAndTail(lines []string, count, lineBytes int) []string {
	if omitted := len(lines) - count; omitted > 0 {
		gap := fmt.Sprint(budget.Ellipsis, " ", english.Plural(omitted, "more line"))
		lines = slices.Concat(lines[:count/2], []string{gap}, lines[count/2+omitted:])
	}
	cut := make([]string, len(lines))
	for i, line := range lines {
		cut[i] = budget.Cut(line, lineBytes)
	}
	return cut
}
