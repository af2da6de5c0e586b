package report

import (
	"cmp"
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
// The gain of each is what closing it adds to the change's counts, and the largest comes first.
func gapsInChange(all []Gap, measured patch.File, source *gaps.Source) []Gap {
	byItem := func(misses []patch.Miss) map[gaps.Item][]int {
		lines := map[gaps.Item][]int{}
		for _, miss := range misses {
			lines[miss.Item] = append(lines[miss.Item], miss.Line)
		}
		return lines
	}
	missedLines, missedArms := byItem(measured.MissedLines), byItem(measured.MissedArms)
	var inside []Gap
	for _, gap := range all {
		var lines, arms []int
		for _, item := range gap.Items {
			lines, arms = append(lines, missedLines[item]...), append(arms, missedArms[item]...)
		}
		if len(lines)+len(arms) == 0 {
			continue
		}
		slices.Sort(lines)
		gap = withChangedCode(gap, lines, source)
		gap.Gain, gap.ChangedLines = gaps.Gain{Lines: len(lines), Branches: len(arms)}, slices.Concat(lines, arms)
		inside = append(inside, gap)
	}
	slices.SortStableFunc(inside, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(b.Gain.Size(), a.Gain.Size()), cmp.Compare(a.Line, b.Line))
	})
	return inside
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
