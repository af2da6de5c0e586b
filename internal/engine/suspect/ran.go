package suspect

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Traced is one run of a test file, with what each of its tests ran.
type Traced struct {
	*testrun.FileResult
	Trace facts.Trace
}

// place ties an offset in a script to a position in its file.
type place struct{ offset, line, column int }

// script is a [facts.TracedScript] that can be searched.
type script struct {
	facts.TracedScript
	// byOffset and byPosition hold the same places.
	byOffset, byPosition []place
}

func newScript(traced facts.TracedScript) script {
	s := script{TracedScript: traced}
	for p := range slices.Chunk(traced.Places, 3) {
		s.byOffset = append(s.byOffset, place{p[0], p[1], p[2]})
	}
	s.byPosition = slices.SortedFunc(slices.Values(s.byOffset), func(a, b place) int {
		return cmp.Or(a.line-b.line, a.column-b.column)
	})
	return s
}

// placesIn returns the places of a stretch, with those of the token before it, since not every token has one.
func (s script) placesIn(part stretch) []place {
	firstFrom := func(line, column int) int {
		return sort.Search(len(s.byPosition), func(i int) bool {
			return cmp.Or(s.byPosition[i].line-line, cmp.Compare(s.byPosition[i].column, column)) >= 0
		})
	}
	from, to := firstFrom(part.line, part.from), firstFrom(part.line, part.to)
	lineStart, lineEnd := firstFrom(part.line, 0), firstFrom(part.line+1, 0)
	switch {
	case from > lineStart || (lineStart == lineEnd && part.orEarlier && from > 0):
		from = firstFrom(s.byPosition[from-1].line, s.byPosition[from-1].column)
	case from == to && to < lineEnd:
		to++
	}
	return s.byPosition[from:to]
}

// ranIn returns the offsets of the places that a run has executed.
func (s script) ranIn(run facts.TracedRun) map[int]bool {
	firstFrom := func(offset int) int {
		return sort.Search(len(s.byOffset), func(i int) bool { return s.byOffset[i].offset >= offset })
	}
	// A range lies inside a longer one, or apart from it.
	longestFirst := slices.SortedStableFunc(slices.Chunk(run.Ranges, 3), func(a, b []int) int {
		return (b[1] - b[0]) - (a[1] - a[0])
	})
	ran := make([]bool, len(s.byOffset))
	for _, r := range longestFirst {
		for i, end := firstFrom(r[0]), firstFrom(r[1]); i < end; i++ {
			ran[i] = r[2] > 0
		}
	}
	offsets := map[int]bool{}
	for i, p := range s.byOffset {
		if ran[i] {
			offsets[p.offset] = true
		}
	}
	return offsets
}

// byTask holds, for each test, suite and file, the indexes of the edits that ran during it.
type byTask map[string]map[int]bool

func editsRun(trace facts.Trace, edits []Edit) byTask {
	tasks := byTask{}
	for _, traced := range trace {
		s, places := newScript(traced), map[int][]place{}
		for i, edit := range edits {
			if edit.File == s.File {
				places[i] = slices.Concat(sets.Map(edit.where, s.placesIn)...)
			}
		}
		for _, run := range s.Runs {
			if tasks[run.Task] == nil {
				tasks[run.Task] = map[int]bool{}
			}
			ran := s.ranIn(run)
			for i, each := range places {
				if slices.ContainsFunc(each, func(p place) bool { return ran[p.offset] }) {
					tasks[run.Task][i] = true
				}
			}
		}
	}
	return tasks
}

// of returns the edits that a test ran, or that ran outside any test in a suite or the file around it. With no ID it
// returns all that ran.
func (b byTask) of(testID string) map[int]bool {
	all := map[int]bool{}
	for task, edits := range b {
		if testID == "" || task == "" || task == testID || strings.HasPrefix(testID, task+"_") {
			for i := range edits {
				all[i] = true
			}
		}
	}
	return all
}

// TestsExecuting returns the tests during which a line ran. It has none for a line that runs only while the file loads,
// in a suite's hook, or in concurrent tests.
func TestsExecuting(traced Traced, file string, line int) []testrun.Test {
	ran := editsRun(traced.Trace, []Edit{{Edit: testrun.Edit{File: file}, where: []stretch{{line, 0, math.MaxInt, true}}}})
	return slices.DeleteFunc(slices.Clone(traced.Tests), func(test testrun.Test) bool { return !ran[test.ID][0] })
}
