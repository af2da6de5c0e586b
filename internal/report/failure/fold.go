package failure

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

const (
	// oneLineBytes bounds the error of a cause that takes one line.
	oneLineBytes = 120
	// Once edits point at the cause, a reader needs less of what follows from it: of each text, of each cause's tests, and
	// of all new failures together.
	textBesideEdits, testsBesideEdits, bytesBesideEdits = 500, 3, 2000
)

// InOneLine returns a cause that has only its tests and the start of its error.
func (c Cause) InOneLine() Cause {
	firstLine, _, _ := strings.Cut(c.Error, "\n")
	return Cause{
		Tests: c.Tests, TestsOmitted: c.TestsOmitted, Error: budget.Cut(firstLine, oneLineBytes),
		Old: c.Old, IsOneLine: true,
	}
}

// Folded gives less room to what the reader knows already: failures that the last answer had too and, with
// [testrun.FoldAlways], those that come after the ones which show an edit.
func (f Failures) Folded(folding testrun.Folding) Failures {
	isOld := func(c Cause) bool { return c.Old }
	fresh, old := slices.DeleteFunc(slices.Clone(f.Causes), isOld), sets.Filter(f.Causes, isOld)
	if folding == testrun.FoldNever || (folding == testrun.FoldBesideNew && len(fresh) == 0) {
		return f
	}
	if folding == testrun.FoldAlways && slices.ContainsFunc(fresh, func(c Cause) bool { return c.Edits != nil }) {
		fresh, f.AlsoFailed = aroundEdits(fresh)
	}
	f.Causes = slices.Concat(fresh, sets.Map(old, Cause.InOneLine))
	if len(old)+len(f.AlsoFailed) > 0 {
		f.Hints = append(slices.Clip(f.Hints), "To see one of these in full, run its FILE:LINE.")
	}
	return f
}

// aroundEdits keeps the first few causes, and any that ran none of the edits which those put first. Of the other tests
// it returns the places.
func aroundEdits(all []Cause) (kept []Cause, places []string) {
	var leads []Edit
	spent := 0
	for _, cause := range all {
		tests := cause.Tests
		cause.Tests = tests[:min(len(tests), testsBesideEdits)]
		cause.Error, cause.Diff = budget.Cut(cause.Error, textBesideEdits), CutDiff(cause.Diff, textBesideEdits)
		bringsLead := cause.Edits != nil &&
			!slices.ContainsFunc(cause.Edits, func(edit Edit) bool { return slices.Contains(leads, edit) })
		if spent += budget.JSONSize(cause); bringsLead || spent <= bytesBesideEdits || kept == nil {
			kept, tests = append(kept, cause), tests[len(cause.Tests):]
		}
		if bringsLead {
			leads = append(leads, cause.Edits[0])
		}
		places = withPlaces(places, tests)
	}
	return kept, places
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
