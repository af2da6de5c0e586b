package fit

import (
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// logs returns the logs in at most limit bytes of JSON. Tests that passed get the room that the others leave.
func logs(l testreport.Logs, limit int) testreport.Logs {
	failing := 0
	for failing < len(l.ByTest) && l.ByTest[failing].Failed {
		failing++
	}
	fitted := testreport.Logs{LinesOmitted: l.LinesOmitted, BytesDropped: l.BytesDropped}
	for _, tests := range [][]testreport.TestLogs{l.ByTest[:failing], l.ByTest[failing:]} {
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
func shareRoom(tests []testreport.TestLogs, limit int) (kept []testreport.TestLogs, linesEach int) {
	const fewLines = 4
	abridge := func(count, lines int) []testreport.TestLogs {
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
		marker := fmt.Sprint(budget.Ellipsis, " ", english.Plural(omitted, "more line"))
		lines = slices.Concat(lines[:count/2], []string{marker}, lines[count/2+omitted:])
	}
	cut := make([]string, len(lines))
	for i, line := range lines {
		cut[i] = budget.Cut(line, lineBytes)
	}
	return cut
}
