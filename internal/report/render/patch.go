package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// rangesInALine is how many runs of lines one line of text lists.
const rangesInALine = 12

// patchText is coverageText for a change.
func patchText(c *report.Coverage, detailed bool, style Style) string {
	var out strings.Builder
	if c.WholeProject {
		writeTable(&out, c, c.WorstFirst(), style)
		if c.Omitted != nil {
			fmt.Fprintln(&out, c.Omitted.Text)
		}
		out.WriteString("\n")
	}
	p := c.Patch
	if p.Coverable() {
		fmt.Fprintf(&out, "%s  lines %s (%v%%)  branches %s\n",
			style.bold("Changes since "+termtext.OneLine(p.Against())),
			style.ratio(p.Lines), p.Lines.Pct, style.ratio(p.Branches))
	} else {
		fmt.Fprintf(&out, "Nothing coverable changed since %s.\n", termtext.OneLine(p.Against()))
	}
	files := p.WorstFirst()
	for _, file := range files {
		fmt.Fprintln(&out, " ", strings.TrimSpace(fmt.Sprintf("%s  lines %s  branches %s  %s",
			termtext.OneLine(file.Path), style.ratio(file.Lines), style.ratio(file.Branches),
			patchWords(file, budget.Unlimited))))
	}
	if c.Tests == nil { // coverage that was read from a file is the whole project's
		fmt.Fprintf(&out, "All %s  lines %s (%v%%)  branches %s  functions %s\n",
			english.Plural(len(c.Measurement.Files), "file"),
			style.ratio(c.Totals.Lines), c.Totals.Lines.Pct,
			style.ratio(c.Totals.Branches), style.ratio(c.Totals.Functions))
	}
	writeVerdict(&out, c, style)
	var gaps strings.Builder
	if detailed {
		for _, file := range files {
			writeGaps(&gaps, file.AsFile(), true, style)
		}
	}
	if p.Omitted != "" {
		fmt.Fprintf(&gaps, "\n%s\n", p.Omitted)
	}
	return Failures(c.Failures, style) + style.wrap(out.String()) + gaps.String()
}

// patchWords says what is amiss with a file's changed lines: "uncovered 7-9; partly covered 12".
func patchWords(file *report.PatchFile, most int) string {
	var parts []string
	switch {
	case file.Unmeasured:
		parts = append(parts, "missing from the coverage")
	case file.Unreached:
		parts = append(parts, unreached)
	}
	if len(file.UncoveredLines) > 0 {
		lines := &report.File{UncoveredLines: file.UncoveredLines, RangesOmitted: file.RangesOmitted}
		parts = append(parts, "uncovered "+lineRanges(lines, most))
	}
	if len(file.PartialLines) > 0 {
		parts = append(parts, "partly covered "+runs(file.PartialLines, most))
	}
	if file.IgnoredLines > 0 {
		parts = append(parts, english.Plural(file.IgnoredLines, "line")+" ignored")
	}
	return strings.Join(parts, "; ")
}

func runs(lines [][2]int, most int) string {
	return lineRanges(&report.File{UncoveredLines: lines}, most)
}

func writeBaseline(out *strings.Builder, c *report.Coverage, style Style) {
	if c.Baseline == nil {
		return
	}
	var parts []string
	for _, metric := range istanbul.Metrics() {
		before, after := c.Baseline.Totals.Of(metric), c.Totals.Of(metric)
		parts = append(parts, fmt.Sprintf("%s %v%% (%s)", metric, after.Pct, PointsGained(before, after)))
	}
	fmt.Fprintf(out, "Against the baseline: %s.\n", strings.Join(parts, ", "))
	for _, file := range c.Baseline.Files {
		if len(file.LostLines) > 0 {
			fmt.Fprintf(out, "%s %s:%s\n", style.yellow("Lost coverage outside the change:"),
				termtext.OneLine(file.Path), runs(file.LostLines, rangesInALine))
		}
	}
}

// PointsGained words the difference between two percentages: "+1.25".
func PointsGained(before, after report.Count) string {
	if before.Pct == after.Pct {
		return "±0"
	}
	return strings.TrimSuffix(fmt.Sprintf("%+.2f", after.Pct-before.Pct), ".00")
}
