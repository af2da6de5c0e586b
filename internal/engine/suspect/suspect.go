// Package suspect finds the uncommitted lines that a failing test ran, and orders them by how likely each is its cause.
package suspect

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Suspects holds what the tests of some files ran of the edits.
type Suspects struct {
	edits []Edit
	files map[testrun.Spec]tracedFile
	// failed and passed count, for each edit, the tests that ran it.
	failed, passed []int
}

type tracedFile struct {
	*testrun.FileResult
	ran byTask
}

// Find weighs edits by the tests of traced runs.
func Find(edits []Edit, runs []Traced) *Suspects {
	s := &Suspects{edits, map[testrun.Spec]tracedFile{}, make([]int, len(edits)), make([]int, len(edits))}
	for _, run := range runs {
		ran := editsRun(run.Trace, edits)
		s.files[run.Spec] = tracedFile{run.FileResult, ran}
		for _, test := range run.Tests {
			counts := map[testrun.State][]int{testrun.Fail: s.failed, testrun.Pass: s.passed}[test.State]
			if counts == nil {
				continue
			}
			for i := range ran.of(test.ID) {
				counts[i]++
			}
		}
	}
	return s
}

// Of returns the edits behind an error of a test or, if that is nil, of a file. It has none if the traced run did not
// fail there too, since that run then took another way.
func (s *Suspects) Of(spec testrun.Spec, test *testrun.Test, err *testrun.Error) []testrun.Edit {
	file, traced := s.files[spec]
	if !traced {
		return nil
	}
	id, failedAgain := "", len(file.Errors) > 0
	if test != nil {
		id, failedAgain = test.ID, slices.ContainsFunc(file.Tests, func(again testrun.Test) bool {
			return again.ID == test.ID && again.State == testrun.Fail
		})
	}
	if !failedAgain {
		return nil
	}
	first := func(a, b bool) int { return cmp.Compare(btoi(b), btoi(a)) }
	isInStack := func(i int) bool {
		return slices.ContainsFunc(err.Stack, func(f testrun.Frame) bool {
			return f.File == s.edits[i].File && f.Line == s.edits[i].Line
		})
	}
	// No other test runs a test's own lines, which therefore say nothing by that.
	isSource := func(i int) bool { return s.edits[i].File != spec.File }
	var edits []testrun.Edit
	for _, i := range slices.SortedFunc(maps.Keys(file.ran.of(id)), func(a, b int) int {
		return cmp.Or(first(isSource(a), isSource(b)), first(s.passed[a] == 0, s.passed[b] == 0),
			cmp.Compare(s.weight(b), s.weight(a)), first(isInStack(a), isInStack(b)),
			first(!s.edits[a].onlyRenames, !s.edits[b].onlyRenames), first(file.ran[id][a], file.ran[id][b]), a-b)
	}) {
		edits = append(edits, s.edits[i].Edit)
	}
	return edits
}

// weight is Ochiai's measure, less a constant: it grows with the failing tests that ran an edit, and falls with the
// passing ones.
func (s *Suspects) weight(edit int) float64 {
	return float64(s.failed[edit]) / math.Sqrt(float64(max(s.failed[edit]+s.passed[edit], 1)))
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}
