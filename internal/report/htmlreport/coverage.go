package htmlreport

import (
	"bufio"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// Write writes the page of a report on coverage.
func Write(out *bufio.Writer, c *report.Coverage) {
	page{out}.document(coverageHeader(c), coverageFiles(c))
}

func coverageHeader(c *report.Coverage) header {
	h := header{
		title:   "Coverage of " + filepath.Base(c.Measurement.Root),
		summary: c.Summary,
		verdict: map[gate.Verdict]string{
			gate.Passed: "Passed", gate.TestsFailed: "Tests failed", gate.ThresholdMissed: "Below threshold",
		}[c.Verdict()],
		passed: c.Success, placesTitle: placesTitle(c), failures: c.Failures, notes: c.Notes,
		missed: slices.Clone(c.ThresholdViolations),
	}
	if c.Patch != nil || c.Unreached() { // any other may start with a path
		h.summary = english.Capitalize(h.summary)
	}
	if c.Patch != nil {
		h.addChangeCards(c)
	}
	h.addTotalCards(c)
	return h
}

func placesTitle(c *report.Coverage) string {
	switch {
	case c.Patch == nil:
		return "Lost since the baseline"
	case c.Baseline != nil && c.Baseline.LostLines > 0:
		return "Untested in the change, or lost since the baseline"
	}
	return "Untested in the change"
}

func (h *header) addChangeCards(c *report.Coverage) {
	changeCard := func(metric istanbul.Metric, count report.Count) card {
		made := shareCard("Changed "+string(metric), count)
		if limit, isSet := c.Measurement.Changed().PatchLimits[metric]; isSet {
			h.hold(&made, metric, thresholds.Patch, limit)
		}
		return made
	}
	h.groups = append(h.groups, cardGroup{title: "The change", cards: []card{
		changeCard(istanbul.Lines, c.Patch.Lines), changeCard(istanbul.Branches, c.Patch.Branches),
	}})
}

func (h *header) addTotalCards(c *report.Coverage) {
	m, group := c.Measurement, cardGroup{title: totalsTitle(c), minor: c.Patch != nil}
	for _, metric := range istanbul.Metrics() {
		made := shareCard(english.Capitalize(string(metric)), c.Totals.Of(metric))
		if group.minor {
			made.grade = "none"
		}
		for _, rule := range m.Rules {
			if limit, isSet := rule.Limits[metric]; isSet && rule.Scope == "" && !rule.PerFile {
				h.hold(&made, metric, thresholds.Global, limit)
			}
		}
		if c.Baseline != nil {
			before := c.Baseline.Totals.Of(metric)
			made.detail += " · " + unbroken(render.PointsGained(before, made.count)+" vs baseline")
			if m.Earlier.FailOnDecrease {
				h.hold(&made, metric, thresholds.Baseline, before.Pct)
			}
		}
		group.cards = append(group.cards, made)
	}
	h.groups = append(h.groups, group)
}

func totalsTitle(c *report.Coverage) string {
	switch {
	case c.WholeProject:
		return "The whole project"
	case c.Patch != nil && c.Measurement.Outcome != nil:
		return "The changed files, whole"
	}
	return "All measured code"
}

// hold puts a threshold on its card, whose colour is then the gate's verdict. A miss is not listed a second time.
func (h *header) hold(c *card, metric istanbul.Metric, scope string, limit float64) {
	words := fmt.Sprintf("target %v%%", limit)
	switch {
	case scope == thresholds.Baseline:
		words = fmt.Sprintf("baseline %v%%", limit)
	case limit < 0:
		words = fmt.Sprintf("limit of %d uncovered", int(-limit))
	}
	if len(c.targets) == 0 && c.count.Total > 0 {
		c.grade = "good"
	}
	i := slices.IndexFunc(h.missed, func(v thresholds.Violation) bool {
		return v.Metric == metric && v.Scope == scope && v.File == ""
	})
	if i < 0 {
		words += ": met"
	} else {
		needed := h.missed[i].Needed
		words += ": " + cmp.Or(onlyIf(needed > 0, unbroken(fmt.Sprintf("cover %d more", needed))), "out of reach")
		c.grade, h.missed = "poor", slices.Delete(h.missed, i, i+1)
	}
	c.targets, c.mark = append(c.targets, tag{english.Capitalize(words), gradeOfVerdict(i < 0)}), max(c.mark, limit)
}

// unbroken keeps a phrase on one line of a narrow card.
func unbroken(phrase string) string { return strings.ReplaceAll(phrase, " ", "\u00a0") }
