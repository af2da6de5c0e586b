package mutant_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/trees"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

const grouped = `function f(a, b) {
  if (a > 1 && b) { g(a - 1) }
  return b ? a.filter((c) => c !== 2) : 'd'
}`

func label(m mutant.Mutant) string {
	original, _, _ := strings.Cut(m.Original, "\n")
	return original + " → " + m.Replacement
}

// at returns the range of a text in the source.
func at(text string) istanbul.Range {
	position := func(offset int) istanbul.Position {
		before := grouped[:offset]
		return istanbul.Position{Line: 1 + strings.Count(before, "\n"), Column: offset - 1 - strings.LastIndex(before, "\n")}
	}
	from := strings.Index(grouped, text)
	return istanbul.Range{Start: position(from), End: position(from + len(text))}
}

func branch(kind, text string, arms ...istanbul.Arm) *istanbul.File {
	return &istanbul.File{Branches: []istanbul.Branch{{Type: kind, Loc: at(text), Arms: arms}}}
}

func TestGroup(t *testing.T) {
	const (
		ifStatement = "if (a > 1 && b) { g(a - 1) }"
		always      = "a > 1 && b → true"
		never       = "a > 1 && b → false"
		boundary    = "a > 1 → a >= 1"
		emptied     = "{ g(a - 1) } → {}"
		plus        = "a - 1 → a + 1"
	)
	arm := func(text string, hits int64) istanbul.Arm { return istanbul.Arm{Range: at(text), Hits: hits} }
	neverFalse := branch(istanbul.If, ifStatement, arm(ifStatement, 1), istanbul.Arm{})
	mutants := trees.Mutants(t, "a.js", grouped)
	for name, c := range map[string]struct {
		survivors []string
		coverage  *istanbul.File
		want      []string // each finding's lead, and how many it stands for
		restating int
	}{
		"a condition is one finding": {
			survivors: []string{boundary, always, plus}, want: []string{always + " ×2", plus + " ×1"}},
		"a statement is one, with its callback": {
			survivors: []string{"c !== 2 → true", "a.filter((c) => c !== 2) → a", `'d' → ""`},
			want:      []string{"c !== 2 → true ×3"}},
		"a function that can go is one": {
			survivors: []string{"{ → {}", always, emptied, `'d' → ""`}, want: []string{"{ → {} ×4"}},
		"a block that can go takes in its condition": {
			survivors: []string{never, emptied, plus}, want: []string{emptied + " ×3"}},
		"an if that was never false": {survivors: []string{always, boundary}, coverage: neverFalse, restating: 2},
		"and that might as well be": {
			survivors: []string{always, never}, coverage: neverFalse, want: []string{never + " ×2"}},
		"an if that went both ways": {
			survivors: []string{always}, want: []string{always + " ×1"},
			coverage: branch(istanbul.If, ifStatement, arm(ifStatement, 1), istanbul.Arm{Hits: 1})},
		"a ternary that was never false": {
			survivors: []string{"b → true"}, restating: 1,
			coverage: branch(istanbul.Ternary, "b ? ", arm("a.filter((c) => c !== 2)", 1), arm("'d'", 0))},
		"an operand that was never reached": {
			survivors: []string{never}, restating: 1,
			coverage: branch(istanbul.Logical, "a > 1 && b", arm("a > 1", 1), arm("b) { g", 0))},
		"a block that V8 never entered": {
			survivors: []string{never, boundary}, restating: 2,
			coverage: branch(istanbul.Block, " { g(a - 1) }", arm(" { g(a - 1) }", 0))},
	} {
		verdicts := sets.Map(mutants, func(m mutant.Mutant) mutant.Verdict {
			if slices.Contains(c.survivors, label(m)) {
				return mutant.Verdict{Status: mutant.Survived}
			}
			return mutant.Verdict{Status: mutant.Killed}
		})
		findings, restating := mutant.Group(mutants, verdicts, c.coverage)
		got := sets.Map(findings, func(f mutant.Finding) string {
			return fmt.Sprint(label(mutants[f.Lead]), " ×", len(f.Survivors))
		})
		if !slices.Equal(got, c.want) || len(restating) != c.restating {
			t.Errorf("%s: got %q and %d restating, want %q and %d", name, got, len(restating), c.want, c.restating)
		}
	}
}

// The lines are those whose condition the project's tests only ever make true, or only false.
func TestOneSidedConditionsInRecordedCoverage(t *testing.T) {
	for _, run := range recorded.Runs {
		var got []string
		for _, coverage := range recorded.Files(t, run) {
			mutants := trees.Mutants(t, coverage.Path, recorded.Project()[coverage.Path])
			for i, m := range mutants {
				verdicts := make([]mutant.Verdict, len(mutants))
				verdicts[i].Status = mutant.Survived
				if _, restating := mutant.Group(mutants, verdicts, coverage); restating != nil && m.Kind == mutant.Condition {
					got = append(got, fmt.Sprintf("%s:%d %s", coverage.Path, m.Start.Line, label(m)))
				}
			}
		}
		name := "one-sided.golden"
		if run == "vitest3-v8" { // It shows no missing else.
			name = "one-sided-in-blocks.golden"
		}
		recorded.Golden(t, name, strings.Join(got, "\n")+"\n")
	}
}

func TestEachSurvivorIsInOneFindingAndEachLeadGetsConfirmed(t *testing.T) {
	mutants := trees.Mutants(t, "traps.js", readSample(t))
	rapid.Check(t, func(t *rapid.T) {
		statuses := rapid.SampledFrom([]mutant.Status{mutant.Killed, mutant.Survived, mutant.NeverRan})
		verdicts := sets.Map(mutants, func(mutant.Mutant) mutant.Verdict {
			return mutant.Verdict{Status: statuses.Draw(t, "status")}
		})
		for open := []int{}; open != nil; open = mutant.ToConfirm(mutants, verdicts, nil) {
			for _, i := range open {
				if verdicts[i].Confirmed = rapid.Bool().Draw(t, "holds"); !verdicts[i].Confirmed {
					verdicts[i].Status = mutant.Killed
				}
			}
		}
		findings, _ := mutant.Group(mutants, verdicts, nil)
		times := make([]int, len(mutants))
		for _, finding := range findings {
			if !verdicts[finding.Lead].Confirmed || !slices.Contains(finding.Survivors, finding.Lead) {
				t.Fatalf("the lead of %v is not confirmed, or not among them", finding)
			}
			for _, i := range finding.Survivors {
				times[i]++
			}
		}
		for i, count := range times {
			if count > 1 || (count == 1) != (verdicts[i].Status == mutant.Survived) {
				t.Fatalf("%s, with the status %d, is in %d findings", label(mutants[i]), verdicts[i].Status, count)
			}
		}
	})
}
