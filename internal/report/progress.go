package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Progress is what changed between two answers to one question.
type Progress struct {
	// Text words it: "lines 112 → 115 of 116, 2 gaps closed, 1 new". For a change it counts "changed lines".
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
	var parts []string
	earlier, later := before.Files, after.Files
	switch {
	case before.Patch == nil || after.Patch == nil:
		parts = compareTotals("", before.Totals, after.Totals)
	case after.WholeProject:
		parts = slices.Concat(comparePatches(before.Patch, after.Patch),
			compareTotals("the whole project's ", before.Totals, after.Totals))
	default:
		parts = comparePatches(before.Patch, after.Patch)
		earlier, later = sets.Map(before.Patch.Files, (*PatchFile).AsFile), sets.Map(after.Patch.Files, (*PatchFile).AsFile)
	}
	progress := &Progress{}
	progress.GapsClosed, progress.GapsNew = compareGaps(earlier, later)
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

func comparePatches(before, after *Patch) []string {
	return compareTotals("changed ",
		Metrics{Lines: before.Lines, Branches: before.Branches}, Metrics{Lines: after.Lines, Branches: after.Branches})
}

// compareTotals puts a prefix, which says what is counted, before the name of each metric.
func compareTotals(prefix string, before, after Metrics) []string {
	var parts []string
	order := []istanbul.Metric{istanbul.Lines, istanbul.Branches, istanbul.Functions, istanbul.Statements}
	for _, metric := range order {
		was, is := before.Of(metric), after.Of(metric)
		switch {
		case was == is, metric == istanbul.Statements && len(parts) > 0: // statements mostly repeat the lines
		case was.Total == is.Total:
			parts = append(parts, fmt.Sprintf("%s%s %d → %d of %d", prefix, metric, was.Covered, is.Covered, is.Total))
		default:
			parts = append(parts, fmt.Sprintf("%s%s %d of %d → %d of %d",
				prefix, metric, was.Covered, was.Total, is.Covered, is.Total))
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
