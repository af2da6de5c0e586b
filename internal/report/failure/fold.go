package failure

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

const (
	// oneLineBytes bounds the error of a cause that takes one line.
	oneLineBytes = 120
	// Once edits point at the cause, a reader needs less of what follows from it: of each text, of the tests' names, and
	// of all the failures that lead to one line.
	textBesideEdits, testsBesideEdits, bytesOfOneEdit = 600, 3, 1800
)

// InOneLine returns a cause that has only its tests and the start of its error.
func (c Cause) InOneLine() Cause {
	firstLine, _, _ := strings.Cut(c.Error, "\n")
	return Cause{
		Tests: c.Tests, TestsOmitted: c.TestsOmitted, Alike: c.Alike, Error: budget.Cut(firstLine, oneLineBytes),
		Old: c.Old, IsOneLine: true,
	}
}

// Folded gives less room to what the reader knows already: failures that the last answer had too and, with
// [testrun.FoldAlways], those that an earlier cause's edit explains.
func (f Failures) Folded(folding testrun.Folding) Failures {
	hasNew := slices.ContainsFunc(f.Causes, func(c Cause) bool { return !c.Old })
	if folding == testrun.FoldNever || (folding == testrun.FoldBesideNew && !hasNew) {
		return f
	}
	all, leadOf, spent := f.Causes, map[Edit]int{}, map[Edit]int{}
	f.Causes = nil
	for _, cause := range all {
		switch {
		case cause.Old:
			cause = cause.InOneLine()
		case folding == testrun.FoldAlways && len(cause.Edits) > 0:
			edit, tests := cause.Edits[0], cause.Tests
			cause.Tests = tests[:min(len(tests), testsBesideEdits)]
			cause.Error, cause.Diff = budget.Cut(cause.Error, textBesideEdits), CutDiff(cause.Diff, textBesideEdits)
			lead, hasLead := leadOf[edit]
			if spent[edit] += budget.JSONSize(cause); hasLead && spent[edit] > bytesOfOneEdit {
				f.Causes[lead].Alike = withPlaces(f.Causes[lead].Alike, tests)
				continue
			}
			if cause.Alike = withPlaces(nil, tests[len(cause.Tests):]); !hasLead {
				leadOf[edit] = len(f.Causes)
			}
		}
		f.Causes = append(f.Causes, cause)
	}
	if slices.ContainsFunc(f.Causes, func(c Cause) bool { return c.IsOneLine || c.Alike != nil }) {
		f.Hints = append(slices.Clip(f.Hints), "To see one of these in full, run its FILE:LINE.")
	}
	return f
}

// withPlaces adds tests to a list that has one entry for each file, such as "cart.test.ts:4,19".
func withPlaces(places []string, tests []TestRef) []string {
	for _, test := range tests {
		file, line := fspath.SplitLine(test.At)
		at := slices.IndexFunc(places, func(known string) bool { return strings.HasPrefix(known+":", file+":") })
		switch number := strconv.Itoa(line); {
		case at < 0:
			places = append(places, test.At)
		case line == 0 || places[at] == file:
		case !slices.Contains(strings.Split(places[at][len(file)+1:], ","), number):
			places[at] += "," + number
		}
	}
	return places
}
