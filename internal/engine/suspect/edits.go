package suspect

import (
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// mostPairs bounds the search for the old form of each line in one hunk.
const mostPairs = 10_000

// Edit is an uncommitted line, with the code that must have run for it to matter.
type Edit struct {
	testrun.Edit
	// where has code of which some must have run.
	where []stretch
	// onlyRenames is set if the line has kept its operators and literals.
	onlyRenames bool
}

// stretch is a part of a line, between two columns.
type stretch struct {
	line, from, to int
	// orEarlier lets the nearest code on an earlier line stand for a line to which no code is mapped.
	orEarlier bool
}

// EditsOf returns the lines of a file whose code a change has added, altered or removed. text is the file's text now.
func EditsOf(file, text string, change *gitdiff.File) []Edit {
	hunks := change.Replacements()
	if change.Whole {
		hunks = []gitdiff.Replacement{{First: 1, Count: len(syntax.LineStarts(text))}}
	}
	return editsOf(file, text, change.Before, hunks)
}

func editsOf(file, text, oldText string, hunks []gitdiff.Replacement) []Edit {
	now, before := newSource(file, text), newSource(file, strings.TrimPrefix(oldText, "\ufeff"))
	var edits []Edit
	for _, hunk := range hunks {
		added, removed := now.withCode(hunk.First, hunk.Count), before.withCode(hunk.OldFirst, hunk.OldCount)
		oldFormOf, gone := pair(now, before, added, removed)
		for _, line := range added {
			edit := Edit{
				Edit:  testrun.Edit{File: file, Line: line, Code: now.code(line)},
				where: []stretch{{line, 0, math.MaxInt, now.roles.Line(line).Role == syntax.Code}},
			}
			if old, ok := oldFormOf[line]; ok {
				edit.Was = before.code(old)
				edit.where[0].from, edit.where[0].to = changedColumns(now.lines[line-1], edit.Was)
				edit.onlyRenames = slices.Equal(now.operatorsAndLiterals(line), before.operatorsAndLiterals(old))
			}
			if !edit.onlyRenames {
				edit.where = append(edit.where, now.leftSides(edit.where[0])...)
			}
			if edit.Code != edit.Was {
				edits = append(edits, edit)
			}
		}
		if was := firstCode(before, gone); was != "" && len(oldFormOf) == len(added) {
			line := min(hunk.First, len(now.lines))
			for _, each := range added {
				if oldFormOf[each] < gone[0] {
					line = min(each+1, len(now.lines))
				}
			}
			edits = append(edits, Edit{Edit: testrun.Edit{File: file, Line: line, Was: was}, where: []stretch{now.around(line)}})
		}
	}
	return edits
}

// firstCode returns the first of some lines that is neither a type nor an import.
func firstCode(s source, lines []int) string {
	for _, line := range lines {
		if s.roles.Line(line).Role == syntax.Code {
			return s.code(line)
		}
	}
	return ""
}

// pair finds the old form of each added line: the removed line, in order, that is most like it, if they are at least
// half alike. A single line that is left on each side is a pair too. It also returns the removed lines that have
// no new form.
func pair(now, before source, added, removed []int) (oldFormOf map[int]int, gone []int) {
	oldFormOf = map[int]int{}
	if len(added)*len(removed) > mostPairs {
		return oldFormOf, removed
	}
	var unpaired []int
	for _, line := range added {
		best, most := -1, 0.0
		for i, old := range removed {
			if alike := likeness(now.texts(line), before.texts(old)); alike > most && alike >= 0.5 {
				best, most = i, alike
			}
		}
		if best < 0 {
			unpaired = append(unpaired, line)
			continue
		}
		oldFormOf[line], gone, removed = removed[best], append(gone, removed[:best]...), removed[best+1:]
	}
	if gone = append(gone, removed...); len(unpaired) == 1 && len(gone) == 1 {
		oldFormOf[unpaired[0]], gone = gone[0], nil
	}
	return oldFormOf, gone
}

// likeness returns the share of two lines' text that lies in tokens which both have.
func likeness(a, b []string) float64 {
	unmatched, shared, all := map[string]int{}, 0, 1
	for _, text := range a {
		unmatched[text], all = unmatched[text]+1, all+len(text)
	}
	for _, text := range b {
		if all += len(text); unmatched[text] > 0 {
			unmatched[text], shared = unmatched[text]-1, shared+2*len(text)
		}
	}
	return float64(shared) / float64(all)
}

// commonEnds returns how much two texts share at their start and, of the rest, at their end.
func commonEnds[T comparable](a, b []T) (start, end int) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// changedColumns returns the part of a line that differs from its old code, in the UTF-16 units of a source map.
func changedColumns(line, was string) (from, to int) {
	all, code := utf16.Encode([]rune(line)), utf16.Encode([]rune(strings.TrimSpace(line)))
	start, end := commonEnds(code, utf16.Encode([]rune(was)))
	return len(all) - len(code) + start, len(all) - end
}
