package advice

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// nameMatch is how much a test file's name says that it is about a source file.
type nameMatch int

const (
	unrelated   nameMatch = iota
	similarName           // persistAsync.test.ts for persist.ts
	sameName
)

// candidate is a test file that loads a source file.
type candidate struct {
	Reach
	name nameMatch
	// nearness counts the folder names that it shares with the source, less those that it adds.
	nearness int
	// calls holds only the functions that it calls. It is nil if they are not known.
	calls map[istanbul.Range]int64
}

func rankCandidates(source string, reaching []Reach) []*candidate {
	subject, folders := subjectOf(source), foldersOf(source)
	candidates := make([]*candidate, len(reaching))
	for i, reach := range reaching {
		c := &candidate{Reach: reach, name: matchNames(subject, subjectOf(reach.Test)), calls: callsOf(reach)}
		for _, folder := range foldersOf(reach.Test) {
			if slices.Contains(folders, folder) {
				c.nearness++
			} else {
				c.nearness--
			}
		}
		candidates[i] = c
	}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		// Among tests with the source's name, the folder tells best which is meant. Among others, the calls do.
		return cmp.Or(
			cmp.Compare(b.name, a.name),
			cmp.Compare(oneIf(b.Direct), oneIf(a.Direct)),
			cmp.Compare(b.nearness*oneIf(b.name == sameName), a.nearness*oneIf(a.name == sameName)),
			cmp.Compare(len(b.calls), len(a.calls)),
			cmp.Compare(b.nearness, a.nearness),
			cmp.Compare(a.Test, b.Test),
		)
	})
	return candidates
}

func callsOf(reach Reach) map[istanbul.Range]int64 {
	if reach.Coverage == nil {
		return reach.Calls
	}
	calls := map[istanbul.Range]int64{}
	for _, function := range reach.Coverage.Functions {
		if function.Covered() {
			calls[function.Loc] = function.Hits
		}
	}
	return calls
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

func matchNames(source, test string) nameMatch {
	switch {
	case source == test:
		return sameName
	case len(source) > 3 && strings.HasPrefix(test, source):
		return similarName
	}
	return unrelated
}

// foldersOf returns the names of a file's folders, apart from those that only say "source" or "tests".
func foldersOf(file string) []string {
	return slices.DeleteFunc(strings.Split(path.Dir(file), "/"), func(name string) bool {
		return name == "." || isSourceFolder(name) || isTestFolder(name)
	})
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
