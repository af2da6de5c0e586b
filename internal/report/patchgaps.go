package report

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/report/patch"
)

// changedLinesInAGap is the most lines that a gap shows in place of its own code.
const changedLinesInAGap = 8

// gapsInChange returns the gaps that hold a changed line that did not run, or a changed arm that was not taken.
func gapsInChange(all []Gap, measured patch.File, source *gaps.Source) []Gap {
	var uncovered []int
	for _, line := range measured.Lines {
		if line.State == patch.Uncovered {
			uncovered = append(uncovered, line.Number)
		}
	}
	owners := narrowestGaps(all, source.LineCount())
	linesOf := map[int][]int{}
	for _, line := range uncovered {
		linesOf[owners[line]] = append(linesOf[owners[line]], line)
	}
	var inside []Gap
	for i, gap := range all {
		_, startsAtAnArm := slices.BinarySearch(measured.Untaken, gap.Line)
		_, startsUncovered := slices.BinarySearch(uncovered, gap.Line)
		if len(linesOf[i]) > 0 || startsAtAnArm || startsUncovered {
			inside = append(inside, withChangedCode(gap, linesOf[i], source))
		}
	}
	return inside
}

// narrowestGaps returns, for each line, the index of the narrowest gap around it, or -1.
// A gap for an else starts at its if, and so may span other gaps.
func narrowestGaps(all []Gap, lineCount int) []int {
	owners := slices.Repeat([]int{-1}, lineCount+1)
	for i, gap := range all {
		for line := gap.Line; line <= min(gap.EndLine, lineCount); line++ {
			if owner := owners[line]; owner < 0 || gap.EndLine-gap.Line < all[owner].EndLine-all[owner].Line {
				owners[line] = i
			}
		}
	}
	return owners
}

// withChangedCode makes a gap quote its changed lines, if it is changed only in part and quotes none of them so far.
func withChangedCode(gap Gap, changed []int, source *gaps.Source) Gap {
	isChanged := func(line gaps.CodeLine) bool { return slices.Contains(changed, line.Line) }
	allChanged := len(gap.Code) > 0 && len(changed) >= gap.Gain.Lines
	if len(changed) == 0 || allChanged || slices.ContainsFunc(gap.Code, isChanged) {
		return gap
	}
	shown := changed[:min(len(changed), changedLinesInAGap)]
	lines := make([]string, len(shown))
	for i, number := range shown {
		lines[i] = source.Line(number)
	}
	indent := textfile.CommonIndent(lines)
	gap.Code, gap.MoreCode = nil, len(changed)-len(shown)
	for i, number := range shown {
		text := strings.TrimRight(lines[i][min(indent, len(lines[i])):], " \t")
		gap.Code = append(gap.Code, gaps.CodeLine{Line: number, Text: budget.Cut(text, budget.CodeLine)})
	}
	return gap
}
