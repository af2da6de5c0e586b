// Package advice names the test file in which to cover a source file, and each of its gaps.
// Paths are relative to the project's root, with forward slashes.
package advice

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Reach is a test file that loaded a source file.
type Reach struct {
	Test string
	// Direct is set if the test file imports the source itself.
	Direct bool
	// Coverage holds this test file's own hits, or nil if they are not known.
	Coverage *istanbul.File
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
	// TestFile is for the file as a whole. If IsNew is set, it is yet to be written.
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
	advice := Advice{ForGap: make([]string, len(source.Gaps))}
	candidates := rankCandidates(source.Path, source.Reaching)
	if len(candidates) > 0 && exercises(candidates[0], source) {
		advice.TestFile = candidates[0].Test
	} else {
		advice.TestFile, advice.IsNew = a.layout.pathFor(source.Path)
		candidates = nil
	}
	if len(candidates) > 1 && len(source.Gaps) > 0 {
		callers := bestCallers(candidates)
		for i, gap := range source.Gaps {
			advice.ForGap[i] = callers[gap.Within]
		}
		// Without the tests' own hits, their text is the best evidence of what they call.
		if best := candidates[0]; best.name != sameName && best.Coverage == nil {
			advice = a.byCallsInText(advice, source.Gaps, candidates[:min(len(candidates), testsToRead)])
		}
	}
	for i, test := range advice.ForGap {
		advice.ForGap[i] = cmp.Or(test, advice.TestFile)
	}
	return advice
}

// exercises is false for a test that merely loads the source on its way elsewhere, as through an index file.
func exercises(c candidate, source Source) bool {
	return c.name > unrelated || c.Direct || c.called > 0 || c.Coverage == nil && source.Called
}

// testsToRead bounds the work for a source file that most of a suite loads.
const testsToRead = 50

// byCallsInText gives each gap the test whose text calls its function most often, and the file the test that most
// gaps got. Where no text calls a function, the earlier advice stands.
func (a *Advisor) byCallsInText(earlier Advice, all []gaps.Gap, candidates []candidate) Advice {
	forGap, votes := slices.Clone(earlier.ForGap), map[string]int{}
	for i, gap := range all {
		most := 0
		for _, c := range candidates {
			if count := a.calls.in(c.Test)[gap.Entry]; count > most && c.name == candidates[0].name {
				forGap[i], most = c.Test, count
			}
		}
		if most > 0 {
			votes[forGap[i]]++
		}
	}
	return Advice{TestFile: cmp.Or(commonest(votes), earlier.TestFile), ForGap: forGap}
}
