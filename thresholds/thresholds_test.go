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
			thresholds.Rule{Limits: lines(33.333)}, []string{"lines 33.33% of 33.333%; 1 more would meet it"},
		},
		"a count, met": {thresholds.Rule{Limits: lines(-4)}, nil},
		"a count, missed": {
			thresholds.Rule{Limits: lines(-2.5)},
			[]string{"lines 4 uncovered, at most 2 allowed; 2 more would meet it"},
		},
		"a glob": {
			thresholds.Rule{Scope: "lib/**", Files: lib, Limits: lines(30)},
			[]string{"lines 0% of 30% in lib/**; 1 more would meet it"},
		},
		"a glob with no match": {thresholds.Rule{Scope: "none/**", Files: map[string]bool{}, Limits: lines(101)}, nil},
		"above 100": {
			thresholds.Rule{Limits: lines(101)}, []string{"lines 33.33% of 101%; nothing meets a threshold above 100%"},
		},
		"per file in a glob": {
			thresholds.Rule{Scope: "lib/**", Files: lib, PerFile: true, Limits: lines(70)},
			[]string{"lines 0% of 70% in lib/b.ts; 3 more would meet it"},
		},
		"per file": {thresholds.Rule{PerFile: true, Limits: lines(100)}, []string{
			"lines 66.66% of 100% in a.ts; 1 more would meet it", "lines 0% of 100% in lib/b.ts; 3 more would meet it",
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
