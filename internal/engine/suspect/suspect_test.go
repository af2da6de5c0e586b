package suspect

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func describe(edits []testrun.Edit) string {
	return strings.Join(sets.Map(edits, func(e testrun.Edit) string {
		return strings.TrimSuffix(fmt.Sprintf("%d %s < %s", e.Line, e.Code, e.Was), " < ")
	}), " | ")
}

// replacing returns the edits of a text that differs from an older one in one hunk.
func replacing(before, now string) []Edit {
	old, lines := strings.Split(before, "\n"), strings.Split(now, "\n")
	start, end := commonEnds(lines, old)
	hunk := gitdiff.Replacement{First: start + 1, Count: len(lines) - start - end, OldFirst: start + 1}
	hunk.OldCount = len(old) - start - end
	return editsOf("/a.ts", now, before, []gitdiff.Replacement{hunk})
}

func TestWhichLinesAreEdits(t *testing.T) {
	for _, c := range []struct{ before, now, want string }{
		{"f(a > 1)", "f(a >= 1)", "1 f(a >= 1) < f(a > 1)"},
		{"return total(a)", "// Why.\nlog()\nreturn total(b)", "2 log() | 3 return total(b) < return total(a)"},
		{"a()\nb()\nc()", "a()\nc()", "2  < b()"},
		{"a()\nguard()\nc(1)", "a()\nc(2)", "2 c(2) < c(1) | 2  < guard()"},
		{"if (ready) {\n  go()\n}", "if (!(ready || a)) {\n}", "1 if (!(ready || a)) { < if (ready) { | 2  < go()"},
		{"x()", "  x() // Why.\n\n/* é\n */", ""},
		{"one()\ntwo()", "if (a) {\n  one()\n  two()\n}", "1 if (a) {"},
		{"import a from 'a'\ntype A = 1\nf()", "f()", ""},
		{"\ufeffx()\r\ny(1)\r", "x()\r\ny(2)\r", "2 y(2) < y(1)"},
	} {
		got := describe(sets.Map(replacing(c.before, c.now), func(e Edit) testrun.Edit { return e.Edit }))
		if got != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.now, got, c.want)
		}
	}
}

// traceOf returns the trace of a script that is its own source. Each task runs the parts of the text that are listed.
func traceOf(text string, runs map[string][]string) facts.Trace {
	script := facts.TracedScript{File: "/a.ts"}
	for _, at := range regexp.MustCompile(`\w+|\S`).FindAllStringIndex(text, -1) {
		before := text[:at[0]]
		script.Places = append(script.Places, at[0], strings.Count(before, "\n")+1, at[0]-strings.LastIndex(before, "\n")-1)
	}
	for task, parts := range runs {
		run := facts.TracedRun{Task: task}
		for _, part := range parts {
			run.Ranges = append(run.Ranges, strings.Index(text, part), strings.Index(text, part)+len(part), 1)
		}
		script.Runs = append(script.Runs, run)
	}
	return facts.Trace{script}
}

func TestATestShowsTheEditsThatItRan(t *testing.T) {
	const before = "const LIMIT = 1\nconst tax = () => rate(1)\nshared(1)\nok ? yes() : no(1)\nown(1)\nhook(1)"
	now := strings.ReplaceAll(before, "1", "2")
	file := &testrun.FileResult{Spec: testrun.Spec{File: "/a.test.ts"}, Tests: []testrun.Test{
		{ID: "f_1", State: testrun.Fail}, {ID: "f_10", State: testrun.Pass}, {ID: "f_2_0", State: testrun.Fail},
	}}
	traced := Traced{file, traceOf(now, map[string][]string{
		"f": {"const LIMIT = 2\nconst tax = "}, "f_1": {"shared(2)\nok ? yes()", "own(2)"}, "f_10": {"shared(2)"},
		"f_2": {"hook(2)"}, "f_2_0": {"() => rate(2)", ": no(2)"},
	})}
	suspects := Find(replacing(before, now), []Traced{traced})
	for at, want := range [][]int{{5, 1, 3}, nil, {2, 4, 6, 1}} {
		edits := suspects.Of(file.Spec, &file.Tests[at], &testrun.Error{})
		if got := sets.Map(edits, func(e testrun.Edit) int { return e.Line }); !slices.Equal(got, want) {
			t.Errorf("%s: got the lines %v, want %v", file.Tests[at].ID, got, want)
		}
	}
	inStack := &testrun.Error{Stack: []testrun.Frame{{File: "/a.ts", Line: 6}}}
	if got := suspects.Of(file.Spec, &file.Tests[2], inStack); got[0].Line != 6 {
		t.Errorf("a line of the stack does not break the tie: %s", describe(got))
	}
	if got := TestsExecuting(traced, "/a.ts", 3); len(got) != 2 || got[1].ID != "f_10" {
		t.Errorf("line 3 is executed by %+v", got)
	}
}

func TestRemovedCodeCountsWhereItStood(t *testing.T) {
	for before, ran := range map[string]string{
		"if (a) {\n  no()\n}\ngone()\n\nnext()":     "next()",
		"{\n  if (a) {\n    no()\n  }\n  gone()\n}": "if (a)",
		"first()\ngone()\n":                         "first()",
	} {
		now := regexp.MustCompile(` *gone\(\)\n`).ReplaceAllString(before, "")
		if got := editsRun(traceOf(now, map[string][]string{"t": {ran}}), replacing(before, now)); !got["t"][0] {
			t.Errorf("%q: the removal is not shown for a test that ran %s", before, ran)
		}
	}
}

func TestAChangedOperatorCountsWhereItsLeftSideRan(t *testing.T) {
	for before, now := range map[string]string{
		"x = a?.b.c ?? d": "x = a?.b.c && d", "x = a?.b\n  && d": "x = a?.b\n  || d",
	} {
		if got := editsRun(traceOf(now, map[string][]string{"t": {"x = a"}}), replacing(before, now)); !got["t"][0] {
			t.Errorf("%q is not shown", now)
		}
	}
}

func TestOfEqualEditsOneThatOnlyRenamesComesLater(t *testing.T) {
	const before, now = "const total = f(1)\nuse(total > 1)", "let sum = (f(1))\nuse(sum >= 1)"
	file := &testrun.FileResult{Tests: []testrun.Test{{ID: "t", State: testrun.Fail}}}
	suspects := Find(replacing(before, now), []Traced{{file, traceOf(now, map[string][]string{"t": {now}})}})
	if got := suspects.Of(file.Spec, &file.Tests[0], &testrun.Error{}); len(got) != 2 || got[0].Line != 2 {
		t.Errorf("got %s", describe(got))
	}
}

func TestTheInnermostRangeDecides(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const length = 24
		var ranges [][]int
		var nest func(from, to int)
		nest = func(from, to int) {
			for from < to-1 && rapid.Bool().Draw(t, "more") {
				start := rapid.IntRange(from, to-2).Draw(t, "start")
				from = rapid.IntRange(start+1, to-1).Draw(t, "end")
				ranges = append(ranges, []int{start, from, rapid.IntRange(0, 1).Draw(t, "count")})
				nest(start, from)
			}
		}
		nest(0, length)
		var traced facts.TracedScript
		for offset := range length {
			traced.Places = append(traced.Places, offset, 1, offset)
		}
		ran := newScript(traced).ranIn(facts.TracedRun{Ranges: slices.Concat(rapid.Permutation(ranges).Draw(t, "order")...)})
		for offset := range length {
			shortest, want := math.MaxInt, false
			for _, r := range ranges {
				if r[0] <= offset && offset < r[1] && r[1]-r[0] < shortest {
					shortest, want = r[1]-r[0], r[2] > 0
				}
			}
			if ran[offset] != want {
				t.Fatalf("offset %d in %v: got %t", offset, ranges, ran[offset])
			}
		}
	})
}
