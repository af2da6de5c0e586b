package patch

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// Respaced returns, in order, the changed lines whose tokens are the same as at the base.
//
// Git pairs lines by their text, and so often pairs the wrong ones in code that was indented anew. They are paired
// again by their tokens. Where the two ways disagree, git's holds unless the other leaves fewer lines changed, since
// either of two lines that swapped places can be called the one that moved.
func Respaced(source *gaps.Source, changed *gitdiff.File) (respaced []int) {
	before := syntax.Parse(cmp.Or(changed.OldPath, changed.Path), gaps.NewSource(changed.Before).Text()).Spellings()
	after := syntax.Parse(changed.Path, source.Text()).Spellings()
	partners := pair(before, after)

	var gained []int  // since the last line on which both agree, the lines that only their tokens pair
	var lost []string // and the spellings of those that only git pairs
	settle := func() {
		if len(gained) > len(lost) {
			// Of lines that are spelt alike, one is new, and there is no telling which.
			inDoubt := sets.Of(lost)
			respaced = append(respaced, slices.DeleteFunc(gained, func(n int) bool { return inDoubt[after[n-1]] })...)
		}
		gained, lost = nil, nil
	}
	for i, spelling := range after {
		switch number := i + 1; {
		case spelling == "":
		case changed.Touches(number):
			if partners[number] > 0 {
				gained = append(gained, number)
			}
		case partners[number] == 0:
			lost = append(lost, spelling)
		case partners[number] == changed.OldLine(number):
			settle()
		}
	}
	settle()
	return respaced
}

// pair maps the numbers of the lines that a shortest diff keeps to the numbers that they had before.
func pair(before, after []string) map[int]int {
	// The library compares characters, so each spelling that both sides have becomes one. No other can be paired.
	const firstSymbol = 0x10000 // above the surrogates, which a string cannot hold
	symbols, old := map[string]rune{}, sets.Of(before)
	for _, spelling := range after {
		if next := firstSymbol + rune(len(symbols)); spelling != "" && old[spelling] && utf8.ValidRune(next) {
			symbols[spelling] = cmp.Or(symbols[spelling], next)
		}
	}
	encode := func(spellings []string) (text []rune, numbers []int) {
		for i, spelling := range spellings {
			if symbol, shared := symbols[spelling]; shared {
				text, numbers = append(text, symbol), append(numbers, i+1)
			}
		}
		return text, numbers
	}
	oldText, oldNumbers := encode(before)
	newText, newNumbers := encode(after)

	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0 // the verdict must not depend on the machine's speed
	partners := map[int]int{}
	for _, edit := range differ.DiffMainRunes(oldText, newText, false) {
		count := utf8.RuneCountInString(edit.Text)
		if edit.Type == diffmatchpatch.DiffEqual {
			for i := range count {
				partners[newNumbers[i]] = oldNumbers[i]
			}
		}
		if edit.Type != diffmatchpatch.DiffInsert {
			oldNumbers = oldNumbers[count:]
		}
		if edit.Type != diffmatchpatch.DiffDelete {
			newNumbers = newNumbers[count:]
		}
	}
	return partners
}
