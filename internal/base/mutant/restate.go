package mutant

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// newsAmong returns those survivors of one unit that say more than the coverage does.
func newsAmong(mutants []Mutant, survivors []int, coverage *istanbul.File) []int {
	if coverage == nil {
		return survivors
	}
	untaken := untakenSide(&mutants[survivors[0]], coverage)
	return slices.DeleteFunc(slices.Clone(survivors), func(i int) bool {
		m := &mutants[i]
		if untaken == "" {
			return skipsUntakenOperand(m, coverage)
		}
		// Of a condition that only ever went one way, the one news is that the other way would do as well.
		return m.forces() != untaken || !m.IsWholeUnit
	})
}

// untakenSide returns the value that a mutant's condition never had, if the coverage shows one.
func untakenSide(m *Mutant, coverage *istanbul.File) string {
	d := m.Decision
	if d == nil {
		return ""
	}
	if branch := d.branch(m.Unit.Range, coverage); branch != nil {
		switch then, other := branch.Arms[0].Covered(), branch.Arms[1].Covered(); {
		case then && !other:
			return "false"
		case other && !then:
			return "true"
		}
		return ""
	}
	// V8's range for an untaken else often begins a token early, and so holds a short first arm too.
	switch {
	case isUntakenBlock(d.Else, m.Unit.Range, coverage):
		return "false"
	case isUntakenBlock(d.Then, m.Unit.Range, coverage):
		return "true"
	}
	return ""
}

// branch finds a decision in the coverage. Source maps blur positions, so it takes the nearest that can be meant.
func (d *Decision) branch(condition istanbul.Range, coverage *istanbul.File) (found *istanbul.Branch) {
	for i := range coverage.Branches {
		switch b := &coverage.Branches[i]; {
		case len(b.Arms) != 2:
		case d.IsIf && b.Type == istanbul.If:
			// That of an "else if" can begin at the last token before it.
			if start := b.Loc.Start; start.Line >= d.Start.Line-1 && b.Loc.Contains(condition) &&
				(found == nil || start.Compare(found.Loc.Start) > 0) {
				found = b
			}
		case !d.IsIf && b.Type == istanbul.Ternary:
			then, other := b.Arms[0].Start, b.Arms[1].Start
			if then.Compare(condition.End) >= 0 && then.Compare(d.Then.End) < 0 && other.Compare(d.Then.End) >= 0 {
				found = b
			}
		}
	}
	return found
}

// isUntakenBlock is for coverage that knows no branches but V8's ranges.
func isUntakenBlock(arm, condition istanbul.Range, coverage *istanbul.File) bool {
	return arm.Located() && slices.ContainsFunc(coverage.Branches, func(b istanbul.Branch) bool {
		return b.Type == istanbul.Block && len(b.Arms) == 1 && !b.Arms[0].Covered() &&
			b.Loc.Start.Compare(condition.Start) >= 0 && b.Loc.Contains(arm)
	})
}

// skipsUntakenOperand reports whether a mutant gives "a && b" or "a || b" the value that it has anyway, as long as no
// test gets as far as b.
func skipsUntakenOperand(m *Mutant, coverage *istanbul.File) bool {
	if !m.Shortcut.Located() {
		return false
	}
	for _, b := range coverage.Branches {
		for _, arm := range b.Arms {
			isOperand := b.Type == istanbul.Logical && m.Shortcut.Contains(istanbul.Range{Start: arm.Start, End: arm.Start})
			holdsOperand := b.Type == istanbul.Block && arm.Contains(m.Shortcut) && arm.End != m.Shortcut.End
			if !arm.Covered() && (isOperand || holdsOperand) {
				return true
			}
		}
	}
	return false
}
