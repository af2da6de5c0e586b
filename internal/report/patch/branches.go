package patch

import (
	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// addBranches counts each arm whose condition, or own first line, is changed.
func (m *measurer) addBranches(file *File) {
	if m.coverage.Placeholder {
		// Vitest 3 makes up one branch for a file that never loaded, wherever its real ones are.
		file.Branches.Total = min(len(file.Lines), len(m.coverage.Branches))
		file.MissedArms = file.MissedLines[:min(file.Branches.Total, len(file.MissedLines))]
		return
	}
	partial := map[int]bool{}
	for index, branch := range m.coverage.Branches {
		condition := m.changedCondition(branch)
		for i, arm := range branch.Arms {
			line := condition
			if line == 0 && arm.Located() && m.changed.Touches(arm.Start.Line) {
				line = arm.Start.Line
			}
			switch {
			case line == 0:
				continue
			case arm.Covered():
				file.Branches.Covered++
			default:
				partial[line] = true
				file.MissedArms = append(file.MissedArms, Miss{line, gaps.ArmItem(index, i)})
			}
			file.Branches.Total++
		}
	}
	for i, line := range file.Lines {
		if line.State == Covered && partial[line.Number] {
			file.Lines[i].State = Partial
		}
	}
}

// changedCondition returns the first changed line of what chooses between the arms, or 0.
func (m *measurer) changedCondition(branch istanbul.Branch) int {
	first := branch.Loc.Start.Line
	if first == 0 {
		return 0
	}
	if m.changed.Touches(first) {
		return first
	}
	last := first
	switch {
	case branch.Type == istanbul.If:
		if statement, found := m.Syntax.IfAt(m.source.Offset(branch.Loc.Start)); found {
			last = m.roles.At(statement.Condition.To - 1)
		}
	case branch.Type == istanbul.Ternary && len(branch.Arms) > 0:
		last = branch.Arms[0].Start.Line - 1
	}
	for number := first + 1; number <= min(last, m.source.LineCount()); number++ {
		if _, counts := m.state(number); counts && m.changed.Touches(number) {
			return number
		}
	}
	return 0
}
