// Package thresholds judges coverage counts against Vitest's coverage thresholds, and says what would meet a
// missed one.
package thresholds

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Global is the scope of a rule for all files.
const Global = "global"

// Rule is one set of limits from coverage.thresholds: the global ones, or those under a glob key.
type Rule struct {
	// Scope is the glob key. It is empty for the global rule.
	Scope string
	// Files are the paths that the glob matches; nil stands for all. The caller matches them, since each major of
	// Vitest does it differently.
	Files map[string]bool
	// PerFile holds each file to the limits, rather than their sum.
	PerFile bool
	// Limits are least percentages or, when negative, the most that may be uncovered.
	Limits map[istanbul.Metric]float64
}

// Violation is a missed limit.
type Violation struct {
	Metric istanbul.Metric `json:"metric"`
	// Scope is Global, or the rule's glob.
	Scope string `json:"scope"`
	// File is set by a per-file rule.
	File string `json:"file,omitempty"`
	// Required is the limit as it was given. Actual is in the same terms: a percentage, or the negated number of
	// uncovered items. So Actual is always below Required.
	Required float64 `json:"required"`
	Actual   float64 `json:"actual"`
	// Needed is the least number of further items to cover that meets the limit.
	// It is 0 for a limit above 100%, which nothing meets.
	Needed int `json:"needed"`
}

// Check judges the files, keyed by path, against each rule.
// The violations come in the order of the rules, then of the paths, then of istanbul.Metrics.
func Check(rules []Rule, files map[string]istanbul.Summary) []Violation {
	if len(rules) == 0 {
		return nil
	}
	paths := slices.Sorted(maps.Keys(files))
	var violations []Violation
	for _, rule := range rules {
		var sum istanbul.Summary
		matched := false
		for _, path := range paths {
			switch {
			case rule.Files != nil && !rule.Files[path]:
			case rule.PerFile:
				violations = append(violations, rule.check(path, files[path])...)
			default:
				sum, matched = sum.Add(files[path]), true
			}
		}
		if matched {
			violations = append(violations, rule.check("", sum)...)
		}
	}
	return violations
}

func (r Rule) check(file string, summary istanbul.Summary) []Violation {
	var violations []Violation
	for _, metric := range istanbul.Metrics() {
		limit, limited := r.Limits[metric]
		if !limited {
			continue
		}
		if v, missed := Judge(metric, limit, summary.Of(metric)); missed {
			v.File = file
			if r.Scope != "" {
				v.Scope = r.Scope
			}
			violations = append(violations, v)
		}
	}
	return violations
}

// Judge holds one count to one limit, and reports whether it misses. The violation's scope is Global.
func Judge(metric istanbul.Metric, limit float64, count istanbul.Count) (Violation, bool) {
	actual := func(more int) float64 {
		then := istanbul.Count{Covered: count.Covered + more, Total: count.Total}
		if limit < 0 {
			return float64(-then.Uncovered())
		}
		return then.Pct()
	}
	if actual(0) >= limit {
		return Violation{}, false
	}
	v := Violation{Metric: metric, Scope: Global, Required: limit, Actual: actual(0)}
	if limit <= 100 {
		// A search, because istanbul rounds a percentage down before Vitest compares it.
		v.Needed = sort.Search(count.Uncovered(), func(more int) bool { return actual(more) >= limit })
	}
	return v, true
}

// String words the violation: "branches 50% of 80%; 2 more would meet it".
func (v Violation) String() string {
	var text strings.Builder
	if v.Required < 0 {
		fmt.Fprintf(&text, "%s %.0f uncovered, at most %.0f allowed", v.Metric, -v.Actual, math.Floor(-v.Required))
	} else {
		fmt.Fprintf(&text, "%s %v%% of %v%%", v.Metric, v.Actual, v.Required)
	}
	switch {
	case v.File != "":
		fmt.Fprintf(&text, " in %s", v.File)
	case v.Scope != Global:
		fmt.Fprintf(&text, " in %s", v.Scope)
	}
	if v.Needed == 0 {
		return text.String() + "; nothing meets a threshold above 100%"
	}
	return fmt.Sprintf("%s; %d more would meet it", text.String(), v.Needed)
}
