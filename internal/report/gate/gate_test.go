package gate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

type limits = map[istanbul.Metric]float64

func names(missed []thresholds.Violation) string {
	var parts []string
	for _, violation := range missed {
		name := fmt.Sprintf("%s %s %s", violation.Scope, violation.Metric, violation.File)
		parts = append(parts, strings.TrimSpace(name))
	}
	return strings.Join(parts, ", ")
}

func TestDecide(t *testing.T) {
	for _, test := range []struct {
		testsPassed, thresholdsMet bool
		exitCode                   int
	}{{true, true, 0}, {false, true, 1}, {false, false, 1}, {true, false, 3}} {
		if got := Decide(test.testsPassed, test.thresholdsMet); int(got) != test.exitCode {
			t.Errorf("%+v: got %d", test, got)
		}
	}
}

func TestPatch(t *testing.T) {
	measured := Change{Lines: istanbul.Count{Covered: 90, Total: 100}, Branches: istanbul.Count{Covered: 1, Total: 2}}
	unmeasured := measured
	unmeasured.Unmeasured = map[string]istanbul.Count{"b.ts": {Total: 1}, "a.ts": {Total: 1}}
	for name, test := range map[string]struct {
		limits limits
		change Change
		want   string
	}{
		"no limits": {nil, unmeasured, ""},
		"just met":  {limits{istanbul.Lines: 90}, measured, ""},
		"both missed": {limits{istanbul.Lines: 91, istanbul.Branches: 51}, measured,
			"patch lines, patch branches"},
		"nothing coverable": {limits{istanbul.Lines: 100}, Change{}, ""},
		"unmeasured files":  {limits{istanbul.Lines: 90}, unmeasured, "patch lines a.ts, patch lines b.ts"},
		"also for branches": {limits{istanbul.Branches: 50}, unmeasured, "patch lines a.ts, patch lines b.ts"},
	} {
		if got := names(Patch(test.limits, test.change)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestBaselineComparesPercentages(t *testing.T) {
	before := istanbul.Summary{Lines: istanbul.Count{Covered: 2, Total: 3}}
	for after, want := range map[istanbul.Count]string{
		{Covered: 2, Total: 3}: "",
		{Covered: 1, Total: 1}: "",
		{Covered: 3, Total: 5}: "baseline lines",
	} {
		if got := names(Baseline(before, istanbul.Summary{Lines: after})); got != want {
			t.Errorf("%+v: got %q, want %q", after, got, want)
		}
	}
}
