package thresholds_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

func TestNeededIsTheLeastThatMeetsTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		total := rapid.IntRange(0, 30000).Draw(t, "total")
		covered := rapid.IntRange(0, total).Draw(t, "covered")
		limit := float64(rapid.IntRange(-50_000, 100_000).Draw(t, "limit")) / 1000
		// Vitest's comparison, in JavaScript's arithmetic.
		meets := func(covered int) bool {
			if limit < 0 {
				return float64(total-covered) <= -limit
			}
			return total == 0 || math.Floor(1e5*float64(covered)/float64(total)/10)/100 >= limit
		}
		v, missed := thresholds.Judge(istanbul.Lines, limit, istanbul.Count{Covered: covered, Total: total})
		if missed == meets(covered) {
			t.Fatalf("missed is %v", missed)
		}
		if missed && (!meets(covered+v.Needed) || meets(covered+v.Needed-1) ||
			covered+v.Needed > total || v.Actual >= v.Required) {
			t.Fatalf("got %+v", v)
		}
	})
}

func TestCheck(t *testing.T) {
	lines := func(limit float64) map[istanbul.Metric]float64 {
		return map[istanbul.Metric]float64{istanbul.Lines: limit}
	}
	files := map[string]istanbul.Summary{
		"a.ts":     {Lines: istanbul.Count{Covered: 2, Total: 3}},
		"lib/b.ts": {Lines: istanbul.Count{Covered: 0, Total: 3}},
		"types.ts": {},
	}
	lib := map[string]bool{"lib/b.ts": true}
	for name, test := range map[string]struct {
		rule thresholds.Rule
		want []string
	}{
		"met exactly": {thresholds.Rule{Limits: lines(33.33)}, nil},
		"rounded down first": {
			thresholds.Rule{Limits: lines(33.333)},
			[]string{"33.33% of lines are covered, but 33.333% must be; cover 1 more"},
		},
		"a count, met": {thresholds.Rule{Limits: lines(-4)}, nil},
		"a count, missed": {
			thresholds.Rule{Limits: lines(-2.5)},
			[]string{"4 of the lines are uncovered, but at most 2 may be; cover 2 more"},
		},
		"a glob": {
			thresholds.Rule{Scope: "lib/**", Files: lib, Limits: lines(30)},
			[]string{"0% of lines in lib/** are covered, but 30% must be; cover 1 more"},
		},
		"a glob with no match": {thresholds.Rule{Scope: "none/**", Files: map[string]bool{}, Limits: lines(101)}, nil},
		"above 100": {
			thresholds.Rule{Limits: lines(101)},
			[]string{"33.33% of lines are covered, but 101% must be; nothing meets a threshold above 100%"},
		},
		"per file in a glob": {
			thresholds.Rule{Scope: "lib/**", Files: lib, PerFile: true, Limits: lines(70)},
			[]string{"0% of lines in lib/b.ts are covered, but 70% must be; cover 3 more"},
		},
		"per file": {thresholds.Rule{PerFile: true, Limits: lines(100)}, []string{
			"66.66% of lines in a.ts are covered, but 100% must be; cover 1 more",
			"0% of lines in lib/b.ts are covered, but 100% must be; cover 3 more",
		}},
	} {
		var got []string
		for _, violation := range thresholds.Check([]thresholds.Rule{test.rule}, files) {
			got = append(got, violation.String())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestParse(t *testing.T) {
	for value, want := range map[string]string{
		"lines=80":                "map[lines:80] <nil>",
		"Lines = 80.5%":           "map[lines:80.5] <nil>",
		"lines=1,branches=-3":     "map[branches:-3 lines:1] <nil>",
		"functions=1,functions=2": "map[functions:2] <nil>",
		"80":                      "names no metric; write lines=80",
		"line=80":                 "use lines, statements, functions or branches",
		"lines=":                  "is not a number",
		"lines=NaN":               "is not a number",
		"lines=101":               "is above 100%",
		"lines=-5%":               "is below 0%",
		"lines=-0":                "use 100",
	} {
		if got := fmt.Sprint(thresholds.Parse([]string{value})); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("lines=80%,branches=-3,90")
	f.Fuzz(func(t *testing.T, value string) {
		limits, err := thresholds.Parse([]string{value}, istanbul.Lines)
		if err == nil && len(limits) == 0 {
			t.Fatal("neither limits nor an error")
		}
		for metric, limit := range limits {
			if _, missed := thresholds.Judge(metric, limit, istanbul.Count{}); missed ||
				!slices.Contains(istanbul.Metrics(), metric) {
				t.Fatalf("nothing can meet %s=%v", metric, limit)
			}
		}
	})
}

func TestAViolationNamesWhatWasCounted(t *testing.T) {
	for want, v := range map[string]thresholds.Violation{
		"75% of changed lines are covered, but 80% must be; cover 1 more": {
			Scope: thresholds.Patch, Actual: 75, Required: 80,
		},
		"0% of changed lines in a.ts are covered, but 80% must be; cover 1 more": {
			Scope: thresholds.Patch, File: "a.ts", Required: 80,
		},
		"3 of the changed lines are uncovered, but at most 2 may be; cover 1 more": {
			Scope: thresholds.Patch, Actual: -3, Required: -2,
		},
		"1 of the lines in a.ts is uncovered, but at most 0 may be; cover 1 more": {
			Scope: "*.ts", File: "a.ts", Actual: -1, Required: -0.5,
		},
		"75% of lines are covered, down from 80% in the baseline; cover 1 more": {
			Scope: thresholds.Baseline, Actual: 75, Required: 80,
		},
	} {
		if v.Metric, v.Needed = istanbul.Lines, 1; v.String() != want {
			t.Errorf("got %q, want %q", v, want)
		}
	}
}
