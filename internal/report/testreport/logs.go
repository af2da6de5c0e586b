package testreport

import (
	"fmt"
	"slices"
	"strings"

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
			failed := test.State == testrun.Fail
			logs = append(logs, TestLogs{Test: shortName(test.Name), Failed: failed, Lines: printed})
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
	text := strings.TrimRight(strings.ReplaceAll(log.Text, "\r\n", "\n"), "\n")
	line := "[" + log.Stream + "] " + termtext.Printable(text)
	if log.Count > 1 {
		line += fmt.Sprintf(" (×%d)", log.Count)
	}
	return line
}
