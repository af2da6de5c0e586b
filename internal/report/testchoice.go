package report

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// kinship is how much a test file's name says that it is about a source file.
type kinship int

const (
	unrelated kinship = iota
	alike             // persistAsync.test.ts for persist.ts
	namesake
)

// candidate is a test file that loads a source file.
type candidate struct {
	Reach
	kinship kinship
	// nearness counts the folder names that it shares with the source, less those that it adds.
	nearness int
	// called counts the source's functions that it calls.
	called int
}

// chooseTests names the test file to extend, for the file and for each gap.
func (f *File) chooseTests(reaching []Reach, layout *testLayout, calls *testCalls) {
	candidates := rankCandidates(f.Path, reaching)
	if len(candidates) == 0 || !f.isTestedBy(candidates[0]) {
		f.TestFile, f.NewTestFile = layout.pathFor(f.Path)
		candidates = nil
	} else {
		f.TestFile = candidates[0].Test
	}
	var callers map[istanbul.Range]string
	if len(candidates) > 1 && len(f.Gaps) > 0 {
		callers = bestCallers(candidates)
	}
	for i, gap := range f.Gaps {
		f.Gaps[i].TestFile = callers[gap.Within]
	}
	if len(candidates) > 1 && candidates[0].kinship != namesake && candidates[0].Coverage == nil {
		f.followCallsInText(candidates[:min(len(candidates), testsToRead)], calls)
	}
	for i, gap := range f.Gaps {
		f.Gaps[i].TestFile = cmp.Or(gap.TestFile, f.TestFile)
	}
}

// testsToRead bounds the work for a source file that most of a suite loads.
const testsToRead = 50

// followCallsInText serves when the tests' own hits are not known. Each gap gets the test whose text calls its
// function most often, and the file the test that most gaps got.
func (f *File) followCallsInText(candidates []candidate, calls *testCalls) {
	votes := map[string]int{}
	for i, gap := range f.Gaps {
		most := 0
		for _, c := range candidates {
			if count := calls.in(c.Test)[gap.Entry]; count > most && c.kinship == candidates[0].kinship {
				f.Gaps[i].TestFile, most = c.Test, count
			}
		}
		if most > 0 {
			votes[f.Gaps[i].TestFile]++
		}
	}
	f.TestFile = cmp.Or(commonest(votes), f.TestFile)
}

// isTestedBy is false for a test that merely loads the file on its way elsewhere, as through an index file.
func (f *File) isTestedBy(c candidate) bool {
	return c.kinship > unrelated || c.Direct || c.called > 0 || c.Coverage == nil && f.Functions.Covered > 0
}

func rankCandidates(source string, reaching []Reach) []candidate {
	subject, folders := subjectOf(source), foldersOf(source)
	candidates := make([]candidate, len(reaching))
	for i, reach := range reaching {
		c := candidate{Reach: reach, kinship: kinshipOf(subject, subjectOf(reach.Test))}
		for _, folder := range foldersOf(reach.Test) {
			if slices.Contains(folders, folder) {
				c.nearness++
			} else {
				c.nearness--
			}
		}
		if reach.Coverage != nil {
			for _, function := range reach.Coverage.Functions {
				c.called += rank(function.Covered())
			}
		}
		candidates[i] = c
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(b.kinship, a.kinship),
			cmp.Compare(rank(b.Direct), rank(a.Direct)),
			cmp.Compare(b.nearness*rank(b.kinship == namesake), a.nearness*rank(a.kinship == namesake)),
			cmp.Compare(b.called, a.called),
			cmp.Compare(b.nearness, a.nearness),
			cmp.Compare(a.Test, b.Test),
		)
	})
	return candidates
}

// bestCallers returns, for each function that some test calls, the test that has most to do with it: the one that
// calls it most often, among the best-ranked kind of candidate that calls it at all.
func bestCallers(candidates []candidate) map[istanbul.Range]string {
	type caller struct {
		*candidate
		calls int64
	}
	best := map[istanbul.Range]caller{}
	for i := range candidates {
		c := &candidates[i]
		if c.Coverage == nil {
			continue
		}
		for _, function := range c.Coverage.Functions {
			holder, held := best[function.Loc]
			peer := held && holder.kinship != namesake && holder.kinship == c.kinship && holder.Direct == c.Direct
			if function.Covered() && (!held || peer && function.Hits > holder.calls) {
				best[function.Loc] = caller{c, function.Hits}
			}
		}
	}
	callers := make(map[istanbul.Range]string, len(best))
	for function, caller := range best {
		callers[function] = caller.Test
	}
	return callers
}

// subjectOf returns what a file's name says it is about: "cart" for Cart.ts, cart.test.ts and cart/index.ts.
func subjectOf(file string) string {
	stem := splitTestName(file).stem
	if folders := foldersOf(file); stem == "index" && len(folders) > 0 {
		stem = folders[len(folders)-1]
	}
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(stem))
}

func kinshipOf(source, test string) kinship {
	switch {
	case source == test:
		return namesake
	case len(source) > 3 && strings.HasPrefix(test, source):
		return alike
	}
	return unrelated
}

// foldersOf returns the names of a file's folders, apart from those that only say "source" or "tests".
func foldersOf(file string) []string {
	return slices.DeleteFunc(strings.Split(path.Dir(file), "/"), func(name string) bool {
		return name == "." || isSourceFolder(name) || isTestFolder(name)
	})
}

func rank(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
