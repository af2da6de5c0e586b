// Package thresholds judges coverage counts against Vitest's coverage thresholds, and says what would meet a
// missed one.
package thresholds

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// The scopes that are no glob.
const (
	// Global is the scope of a rule for all files.
	Global = "global"
	// Patch is the scope of a limit on the changed lines.
	Patch = "patch"
	// Baseline is the scope of a limit that an earlier report sets.
	Baseline = "baseline"
)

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
	// Scope is Global, Patch, Baseline, or the rule's glob.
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

// String words the violation: "50% of branches are covered, but 80% must be; cover 2 more".
func (v Violation) String() string {
	state := fmt.Sprintf("%v%% of %s are covered", v.Actual, v.items())
	wanted := fmt.Sprintf("but %v%% must be", v.Required)
	switch {
	case v.Required < 0:
		verb := "are"
		if v.Actual == -1 {
			verb = "is"
		}
		state = fmt.Sprintf("%.0f of the %s %s uncovered", -v.Actual, v.items(), verb)
		wanted = fmt.Sprintf("but at most %.0f may be", math.Floor(-v.Required))
	case v.Scope == Baseline:
		wanted = fmt.Sprintf("down from %v%% in the baseline", v.Required)
	}
	if v.Needed == 0 {
		return state + ", " + wanted + "; nothing meets a threshold above 100%"
	}
	return fmt.Sprintf("%s, %s; cover %d more", state, wanted, v.Needed)
}

// items names what was counted: "changed lines in src/cart.ts".
func (v Violation) items() string {
	items, place := string(v.Metric), v.File
	switch v.Scope {
	case Patch:
		items = "changed " + items
	case Global, Baseline:
	default:
		place = cmp.Or(place, v.Scope)
	}
	if place == "" {
		return items
	}
	return items + " in " + place
}
