// Package advice names the test file in which to cover a source file, and each of its gaps.
// Paths are relative to the project's root, with forward slashes.
package advice

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Reach is a test file that loaded a source file.
type Reach struct {
	Test string
	// Direct is set if the test file imports the source itself.
	Direct bool
	// Coverage holds this test file's own hits, or nil if they are not known.
	Coverage *istanbul.File
	// Calls is how often it called each function, by the function's Loc, or nil if that is not known. It is far
	// cheaper to get than Coverage, and either will do.
	Calls map[istanbul.Range]int64
}

// Source is a source file with something uncovered.
type Source struct {
	Path     string
	Gaps     []gaps.Gap
	Reaching []Reach
	// Called is set if some test calls one of its functions.
	Called bool
}

// Advice says where the tests of a source file belong.
type Advice struct {
	// TestFile is for the file as a whole, and for more of its gaps than any other. If IsNew is set, it is yet to be
	// written.
	TestFile string
	IsNew    bool
	// ForGap has a test file for each of the source's gaps, in their order.
	ForGap []string
}

// An Advisor gives advice for one project. It is safe for concurrent use.
type Advisor struct {
	layout *layout
	calls  *testCalls
}

// New returns an advisor that learns the project's naming convention from all of its test files.
func New(root string, allTests []string) *Advisor {
	return &Advisor{layout: newLayout(allTests), calls: &testCalls{root: root}}
}

// For chooses among the tests that load a source file. If none is about it, the project's convention names one.
func (a *Advisor) For(source Source) Advice {
	candidates := rankCandidates(source.Path, source.Reaching)
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return !exercises(c, source) })
	if len(candidates) == 0 {
		test, isNew := a.layout.pathFor(source.Path)
		return Advice{TestFile: test, IsNew: isNew, ForGap: slices.Repeat([]string{test}, len(source.Gaps))}
	}
	// The file gets the test that suits the most gaps, and each gap then stays with that one unless it has a better.
	usual := Commonest(a.forGaps(source.Gaps, candidates, ""), candidates[0].Test)
	forGap := a.forGaps(source.Gaps, candidates, usual)
	return Advice{TestFile: Commonest(forGap, usual), ForGap: forGap}
}

// Commonest returns the test file that a list names most often. The preferred one wins a tie, and an empty list.
func Commonest(tests []string, preferred string) string {
	votes := map[string]int{}
	for _, test := range tests {
		votes[test]++
	}
	delete(votes, "")
	if best := commonest(votes); votes[best] > votes[preferred] {
		return best
	}
	return preferred
}

// exercises is false for a test that merely loads the source on its way elsewhere, as through an index file.
func exercises(c *candidate, source Source) bool {
	return c.name > unrelated || c.Direct || len(c.calls) > 0 || c.calls == nil && source.Called
}

// forGaps returns a test for each gap, or usual for one about which nothing is known.
func (a *Advisor) forGaps(all []gaps.Gap, candidates []*candidate, usual string) []string {
	best := sets.Memoize(func(p place) string { return a.bestFor(p, candidates, usual) })
	return sets.Map(all, func(gap gaps.Gap) string {
		return best(place{gap.Within, cmp.Or(gap.Export, gap.Entry), len(gap.Via) > 0})
	})
}

// place is all that the choice of a test depends on, of a gap.
type place struct {
	within istanbul.Range
	// called is the name by which a test gets there. If isIndirect is set, it is not that of the gap's own function.
	called     string
	isIndirect bool
}

// testsToRead bounds the work for a source file that most of a suite loads.
const testsToRead = 50

func (a *Advisor) bestFor(p place, candidates []*candidate, usual string) string {
	first := candidates[0]
	mentions := func(c *candidate) int { return a.calls.in(c.Test)[p.called] }
	// A test that is known not to run the function is out, even if its text calls something of the same name.
	able := sets.Filter(candidates, func(c *candidate) bool { return c.calls == nil || c.calls[p.within] > 0 })
	if len(able) == 0 && p.isIndirect { // No test runs this private function, but one may call the way in.
		able = sets.Filter(candidates[:min(len(candidates), testsToRead)], func(c *candidate) bool { return mentions(c) > 0 })
	}
	switch {
	case len(able) == 0 && first.name > unrelated:
		return first.Test
	case len(able) == 0:
		return usual
	}
	best := slices.MinFunc(able[:min(len(able), testsToRead)], func(x, y *candidate) int {
		if byName := cmp.Compare(y.name, x.name); byName != 0 || x.name == sameName {
			return byName // The order of the candidates decides among the tests that have the source's name.
		}
		return cmp.Or(
			cmp.Compare(min(mentions(y), 1), min(mentions(x), 1)),
			cmp.Compare(oneIf(y.Test == usual), oneIf(x.Test == usual)),
			cmp.Compare(oneIf(y.Direct), oneIf(x.Direct)),
			cmp.Compare(mentions(y), mentions(x)),
			cmp.Compare(y.calls[p.within], x.calls[p.within]),
		)
	})
	// The source's own test file can call the function, which beats a test that runs it only in passing.
	if first.name == sameName && first.Direct && best.name == unrelated && !best.Direct && mentions(best) == 0 {
		return first.Test
	}
	return best.Test
}
