package mutant

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Finding is a condition, a statement or a block that no test checks. Its numbers are indexes of mutants.
type Finding struct {
	// Lead is the survivor that says it best, and the only one that a report shows.
	Lead int
	// Survivors are all that it stands for, with Lead.
	Survivors []int
}

// Group sorts the survivors of one file into findings, in the order of the text, and those that only restate a branch
// which the coverage shows as a gap. There is a verdict for each mutant. The coverage may be nil.
func Group(mutants []Mutant, verdicts []Verdict, coverage *istanbul.File) (findings []Finding, restating []int) {
	var survivors []int
	for i := range mutants {
		if verdicts[i].Status == Survived {
			survivors = append(survivors, i)
		}
	}
	// What is outermost comes first, so that code which can go as a whole takes in all that survives inside it.
	slices.SortStableFunc(survivors, func(a, b int) int {
		return cmp.Or(cmp.Compare(mutants[a].From, mutants[b].From), cmp.Compare(mutants[b].To, mutants[a].To))
	})
	var removed syntax.Span
	var units []syntax.Span
	byUnit, guarded := map[syntax.Span][]int{}, map[syntax.Span]int{}
	for _, i := range survivors {
		switch m := &mutants[i]; {
		case contains(removed, m.Span):
			last := &findings[len(findings)-1]
			last.Survivors = append(last.Survivors, i)
		case m.Removes:
			guarded[m.Guard] = len(findings)
			removed, findings = m.Span, append(findings, Finding{Lead: i, Survivors: []int{i}})
		default:
			if byUnit[m.Unit.Span] == nil {
				units = append(units, m.Unit.Span)
			}
			byUnit[m.Unit.Span] = append(byUnit[m.Unit.Span], i)
		}
	}
	for _, unit := range units {
		// No test can check a condition until one checks what it guards.
		if at, found := guarded[unit]; found {
			findings[at].Survivors = append(findings[at].Survivors, byUnit[unit]...)
			continue
		}
		news := newsAmong(mutants, byUnit[unit], coverage)
		if len(news) == 0 {
			restating = append(restating, byUnit[unit]...)
			continue
		}
		lead := slices.MinFunc(news, func(a, b int) int { return cmp.Compare(mutants[a].Rank(), mutants[b].Rank()) })
		findings = append(findings, Finding{Lead: lead, Survivors: byUnit[unit]})
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Compare(mutants[a.Lead].From, mutants[b.Lead].From)
	})
	return findings, restating
}

// ToConfirm returns the survivors that a report would show, and that are not confirmed. If one of them turns out to be
// killed another may take its place, so ask again until there are none.
func ToConfirm(mutants []Mutant, verdicts []Verdict, coverage *istanbul.File) (indexes []int) {
	findings, _ := Group(mutants, verdicts, coverage)
	for _, finding := range findings {
		if !verdicts[finding.Lead].Confirmed {
			indexes = append(indexes, finding.Lead)
		}
	}
	return indexes
}

// byTelling has first the kinds that say most plainly which test is missing.
var byTelling = []Kind{Condition, Comparison, Logic, Arithmetic, Assignment, Update, Boolean, Unary, Method, Bitwise,
	Object, Array, OptionalChain, RegExp, String}

// Rank is lower the more it says of the tests that the mutant survives.
func (m *Mutant) Rank() int {
	switch {
	case m.EmptiesFunction():
		return 0
	case m.Removes:
		return 1
	}
	return 2 + slices.Index(byTelling, m.Kind)
}
