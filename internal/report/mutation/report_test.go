package mutation_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/trees"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

const price = `export function price(cents: number, member: boolean): number {
  const fee = cents >= 100 ? 0 : 5
  return member ? cents - fee : cents + fee
}
export const label = (name = '') => name.trim()
`

// mutated has the mutants survive that put one of some texts in, and the others killed.
func mutated(t *testing.T, path, source string, survivors ...string) mutation.Mutated {
	t.Helper()
	mutants := trees.Mutants(t, path, source)
	return mutation.Mutated{Path: path, Source: source, Mutants: mutants, Verdicts: sets.Map(mutants,
		func(m mutant.Mutant) mutant.Verdict {
			runBy := []string{"test/all.test.ts", "test/price.test.ts"}
			if slices.Contains(survivors, m.Replacement) {
				return mutant.Verdict{Status: mutant.Survived, Confirmed: true, RunBy: runBy}
			}
			return mutant.Verdict{Status: mutant.Killed, RunBy: runBy, KilledBy: mutant.Test{File: runBy[1], Name: "adds"}}
		})}
}

func measured(files ...mutation.Mutated) mutation.Measurement {
	return mutation.Measurement{
		Measurement: report.Measurement{Root: "/shop", Targets: []string{"src"}, Outcome: &testrun.Outcome{}},
		Mutated:     files, Run: 3,
	}
}

func TestFindingsInWords(t *testing.T) {
	long := strings.Repeat("first.", 12)
	for _, c := range []struct{ source, survivor, want string }{
		{"x = a >= 100", "a > 100", "1: `a >= 100` could be `a > 100`"},
		{"if (a) x = 1", "true", "1: `a` could be replaced by `true`"},
		{"switch (a) { case 1: b }", "case 1:", "1: the body of `case 1:` could be removed"},
		{"function f() {\n  x = 1\n}", "{}", "1: its whole body could be removed"},
		{"x = f(() => {\n  a = 1 // why\n  b(c,\n d,\n)\n})", "{}", "1: `a = 1; b(c, d)` could be removed"},
		{"if (a) {\n  x = 1;\n}", "{}", "1: the body of `if (a)` could be removed"},
		{"try {} catch {\n  x = 1\n}", "{}", "1: the body of `catch` could be removed"},
		{"for await (a of\n b)\n{ x = 1 }", "{}", "1: the body of `for await (a of b)` could be removed"},
		{"x = 1;\nsave(x);", ";", "2: `save(x)` could be removed"},
		{"x = f((a) => a.id)", "undefined", "1: `a.id` could be `undefined`, in x = f((a) => a.id)"},
		{"x = all\n  .filter(Boolean)", "all", "2: `.filter(Boolean)` could be removed"},
		{"x = all\n  .some(f)", "all\n  .every(f)", "2: `all.some(f)` could be `all.every(f)`"},
		{"\ufeff  x = a.join('&')\r\n", `""`, "1: `'&'` could be `\"\"`, in x = a.join('&')"},
		{"x = " + long + "a &&\n b", long + "a ||\n b",
			"1: `….first.first.first.first.first.first.first.first.first.first.a && b` could be " +
				"`….first.first.first.first.first.first.first.first.first.first.a || b`"},
	} {
		var got []string
		for _, f := range mutation.New(measured(mutated(t, "a.ts", c.source, c.survivor))).Files[0].Unchecked {
			text, _ := strings.CutSuffix(f.Text, " and no test would fail")
			got = append(got, strings.TrimSuffix(fmt.Sprintf("%d: %s, in %s", f.Line, text, f.Code), ", in "))
		}
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	all := func(verdict mutant.Verdict) func(*mutation.Measurement) {
		return func(m *mutation.Measurement) { m.Mutated[0].Verdicts = slices.Repeat([]mutant.Verdict{verdict}, 12) }
	}
	change := &gitdiff.Change{Base: "main", MergeBase: "1234567890"}
	for _, c := range []struct {
		alter   func(*mutation.Measurement)
		limit   int
		verdict gate.Verdict
		summary string
	}{
		{func(*mutation.Measurement) {}, 1, gate.Passed,
			"src/price.ts: 1 place that no test checks; within the limit of 1; 12 mutants: 11 killed, 1 survived."},
		{func(*mutation.Measurement) {}, 0, gate.ThresholdMissed, "1 place that no test checks; over the limit of 0;"},
		{all(mutant.Verdict{Status: mutant.TimedOut}), 0, gate.Passed, "nothing unchecked in the covered code"},
		{func(m *mutation.Measurement) { m.CutShort = true }, 1, gate.NoAnswer,
			"unfinished, with 1 place that no test checks so far; 12 mutants"},
		{func(m *mutation.Measurement) { m.CutShort = true }, 0, gate.ThresholdMissed, "so far; over the limit of 0"},
		{all(mutant.Verdict{Status: mutant.Survived}), 0, gate.NoAnswer, "unfinished; 12 mutants: 12 undecided."},
		{all(mutant.Verdict{Status: mutant.NeverRan}), 0, gate.NoAnswer, "no test runs this code"},
		{func(m *mutation.Measurement) { m.Mutated = nil }, 0, gate.NoAnswer, "src: nothing to mutate."},
		{func(m *mutation.Measurement) { m.Mutated, m.Change = nil, change }, 0, gate.Passed,
			"Changes since main (1234567): nothing to mutate"},
		{func(m *mutation.Measurement) { m.Mutated, m.Change, m.Unreported = nil, change, []string{"a.vue"} }, 0,
			gate.NoAnswer, "nothing to mutate"},
		{func(m *mutation.Measurement) { m.Outcome.Unhandled = []testrun.Error{{Message: "no"}} }, 0, gate.TestsFailed,
			"With no mutant, 1 error outside any test"},
	} {
		m := measured(mutated(t, "src/price.ts", price, "cents > 100"))
		c.alter(&m)
		r := mutation.New(m)
		r.Limit(c.limit)
		if r.Verdict() != c.verdict || r.Success != (c.verdict == gate.Passed) || !strings.Contains(r.Summary, c.summary) {
			t.Errorf("got %d, %t, %q\nwant %d, %q", r.Verdict(), r.Success, r.Summary, c.verdict, c.summary)
		}
	}
}

func TestACommentThatHidesMutantsIsNamed(t *testing.T) {
	const source = "x = '// Stryker disable all'\n// Stryker disable all\nx = true\n// Stryker restore all\n"
	m := measured(mutated(t, "a.ts", source))
	want := []string{"Mutants are disabled by 1 comment, the first at a.ts:2."}
	if got := mutation.New(m).Notes; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	m.Change = &gitdiff.Change{}
	if got := mutation.New(m).Notes; len(got) > 0 {
		t.Errorf("for a change that leaves the comment alone, got %q", got)
	}
}

func TestAHintThatHidesAChangeIsNamed(t *testing.T) {
	m := measured()
	m.Root, m.Change = t.TempDir(), &gitdiff.Change{Files: []gitdiff.File{{Path: "src/a.ts", Whole: true}}}
	testenv.WriteFiles(t, m.Root, map[string]string{"src/a.ts": "/* v8 ignore file */\nexport const a = b + 1\n"})
	want := []string{"Ignore hints hide 1 changed line in src/a.ts."}
	if got := mutation.New(m).Notes; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
