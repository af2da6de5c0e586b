package report

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Progress is what changed between two answers to one question.
type Progress struct {
	// Text words it: "lines 112 → 115 of 116, 2 gaps closed, 1 new".
	Text       string `json:"text"`
	GapsClosed int    `json:"gapsClosed"`
	GapsNew    int    `json:"gapsNew"`
}

// Compare returns the progress from one answer to a later answer to the same question, or nil if before is nil.
// A gap is known by its words and its function, so it stays the same gap when lines shift.
func Compare(before, after *Coverage) *Progress {
	if before == nil {
		return nil
	}
	progress := &Progress{}
	progress.GapsClosed, progress.GapsNew = compareGaps(before.Files, after.Files)
	parts := compareTotals(before.Totals, after.Totals)
	switch {
	case progress.GapsClosed > 0 && progress.GapsNew > 0:
		parts = append(parts, fmt.Sprintf("%s closed, %d new",
			english.Plural(progress.GapsClosed, "gap"), progress.GapsNew))
	case progress.GapsClosed > 0:
		parts = append(parts, english.Plural(progress.GapsClosed, "gap")+" closed")
	case progress.GapsNew > 0:
		parts = append(parts, english.Plural(progress.GapsNew, "new gap"))
	case len(parts) == 0:
		parts = append(parts, "no change")
	}
	progress.Text = strings.Join(parts, ", ")
	return progress
}

func compareTotals(before, after Metrics) []string {
	var parts []string
	order := []istanbul.Metric{istanbul.Lines, istanbul.Branches, istanbul.Functions, istanbul.Statements}
	for _, metric := range order {
		was, is := before.Of(metric), after.Of(metric)
		switch {
		case was == is, metric == istanbul.Statements && len(parts) > 0: // statements mostly repeat the lines
		case was.Total == is.Total:
			parts = append(parts, fmt.Sprintf("%s %d → %d of %d", metric, was.Covered, is.Covered, is.Total))
		default:
			parts = append(parts, fmt.Sprintf("%s %d of %d → %d of %d",
				metric, was.Covered, was.Total, is.Covered, is.Total))
		}
	}
	return parts
}

func compareGaps(before, after []*File) (closed, opened int) {
	type identity struct {
		path           string
		kind           gaps.Kind
		function, text string
	}
	balance := map[identity]int{}
	count := func(file *File, step int) {
		for _, gap := range file.Gaps {
			name, _, _ := strings.Cut(gap.Function, "(") // a new parameter does not make its gaps new
			balance[identity{file.Path, gap.Kind, name, gap.Text}] += step
		}
	}
	remains := make(map[string]bool, len(after))
	for _, file := range after {
		remains[file.Path] = true
		count(file, 1)
	}
	for _, file := range before {
		if remains[file.Path] { // deleting a file closes no gap
			count(file, -1)
		}
	}
	for _, change := range balance {
		closed, opened = closed+max(-change, 0), opened+max(change, 0)
	}
	return closed, opened
}
