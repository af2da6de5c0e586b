// Package gate judges a report's counts: which thresholds they miss, and what the verdict then is.
package gate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// Verdict is how a question ended. Its value is the exit code.
type Verdict int

// The verdicts.
const (
	Passed          Verdict = 0
	TestsFailed     Verdict = 1
	NoAnswer        Verdict = 2
	ThresholdMissed Verdict = 3
)

// Decide gives the verdict. A failed test goes ahead of a missed threshold, since it may be why code did not run.
func Decide(testsPassed, thresholdsMet bool) Verdict {
	switch {
	case !testsPassed:
		return TestsFailed
	case !thresholdsMet:
		return ThresholdMissed
	}
	return Passed
}

// Change holds the counts of the changed lines.
type Change struct {
	Lines, Branches istanbul.Count
	// Unmeasured holds the changed lines of each file that the coverage lacks, by path.
	Unmeasured map[string]istanbul.Count
}

// Patch judges the changed lines. An unmeasured file is also judged by itself, so that the rest of a large change
// cannot hide that nothing is known of it.
func Patch(limits map[istanbul.Metric]float64, change Change) []thresholds.Violation {
	if len(limits) == 0 {
		return nil
	}
	var missed []thresholds.Violation
	judge := func(metric istanbul.Metric, limit float64, count istanbul.Count, file string) {
		if violation, isMissed := thresholds.Judge(metric, limit, count); isMissed {
			violation.Scope, violation.File = thresholds.Patch, file
			missed = append(missed, violation)
		}
	}
	if limit, set := limits[istanbul.Lines]; set {
		judge(istanbul.Lines, limit, change.Lines, "")
	}
	if limit, set := limits[istanbul.Branches]; set {
		judge(istanbul.Branches, limit, change.Branches, "")
	}
	for _, path := range slices.Sorted(maps.Keys(change.Unmeasured)) {
		judge(istanbul.Lines, cmp.Or(limits[istanbul.Lines], limits[istanbul.Branches]), change.Unmeasured[path], path)
	}
	return missed
}

// Baseline takes each percentage of an earlier report for a threshold.
func Baseline(before, after istanbul.Summary) []thresholds.Violation {
	var missed []thresholds.Violation
	for _, metric := range istanbul.Metrics() {
		if violation, isMissed := thresholds.Judge(metric, before.Of(metric).Pct(), after.Of(metric)); isMissed {
			violation.Scope = thresholds.Baseline
			missed = append(missed, violation)
		}
	}
	return missed
}
