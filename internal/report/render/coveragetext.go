package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// coverageText writes failures, counts, the verdict and then the gaps, so that the most urgent comes first.
func coverageText(c *report.Coverage, detailed bool, style Style) string {
	if c.Patch != nil {
		return patchText(c, detailed, style)
	}
	var out strings.Builder
	files := c.WorstFirst()
	single := len(c.Measurement.Files) == 1
	switch {
	case single:
		writeHeadline(&out, c, style)
	case len(c.Measurement.Files) > 1:
		writeTable(&out, c, files, style)
		out.WriteString("\n")
	}
	writeVerdict(&out, c, style)
	if single && len(files) == 1 && files[0].TestFile != "" {
		fmt.Fprintln(&out, adviceForFile(files[0], detailed))
	}
	var gaps strings.Builder
	if detailed {
		for _, file := range files {
			writeGaps(&gaps, file, !single, style)
		}
	}
	if c.Omitted != nil && (!single || c.Omitted.CoveredFiles == 0) {
		fmt.Fprintf(&gaps, "\n%s\n", c.Omitted.Text)
	}
	return Failures(c.Failures, style) + style.wrap(out.String()) + gaps.String()
}

func writeHeadline(out *strings.Builder, c *report.Coverage, style Style) {
	out.WriteString(style.bold(termtext.OneLine(c.Measurement.Files[0].Path)))
	if c.Totals.Statements.Total+c.Totals.Functions.Total+c.Totals.Branches.Total == 0 {
		out.WriteString(" has nothing to cover.\n")
		return
	}
	fmt.Fprintf(out, "  lines %s  branches %s  functions %s  statements %s\n", style.ratio(c.Totals.Lines),
		style.ratio(c.Totals.Branches), style.ratio(c.Totals.Functions), style.ratio(c.Totals.Statements))
	if len(c.Files) == 1 && len(c.Files[0].UncoveredLines) > 0 {
		fmt.Fprintf(out, "Uncovered lines: %s\n", lineRanges(c.Files[0], len(c.Files[0].UncoveredLines)))
	}
}

func writeVerdict(out *strings.Builder, c *report.Coverage, style Style) {
	if c.Patch == nil && c.Unreached() {
		fmt.Fprintln(out, style.yellow("No test reaches this code, so its coverage is 0%."))
	}
	writeBaseline(out, c, style)
	for _, violation := range c.ThresholdViolations {
		fmt.Fprintf(out, "%s %s.\n", style.red("Below threshold:"), termtext.OneLine(violation.String()))
	}
	if c.MeetsThreshold && c.Judged() {
		fmt.Fprintln(out, style.green("Thresholds met."))
	}
	if c.Progress != nil {
		fmt.Fprintf(out, "Since the last answer: %s.\n", c.Progress.Text)
	}
	if c.Tests != nil {
		results, paint := c.Tests.Results(), style.green
		if !c.Tests.OK() {
			paint = style.red
		}
		fmt.Fprintf(out, "%s. %s (%.1f s).",
			paint(english.Capitalize(results)), c.Tests.Work(), float64(c.DurationMs)/1000)
		if c.Config != "" {
			fmt.Fprintf(out, " Config: %s.", termtext.OneLine(c.Config))
		}
		out.WriteString("\n")
	}
	for _, note := range c.Notes {
		fmt.Fprintln(out, style.dim(termtext.OneLine(note)))
	}
}

// lineRanges writes at most a number of a file's uncovered runs: "7-9, 14, +3 more".
func lineRanges(file *report.File, most int) string {
	var parts []string
	for _, run := range file.UncoveredLines[:min(most, len(file.UncoveredLines))] {
		part := strconv.Itoa(run[0])
		if run[1] > run[0] {
			part += "-" + strconv.Itoa(run[1])
		}
		parts = append(parts, part)
	}
	if more := len(file.UncoveredLines) - len(parts) + file.RangesOmitted; more > 0 {
		parts = append(parts, fmt.Sprintf("+%d more", more))
	}
	return strings.Join(parts, ", ")
}

func (s Style) ratio(count report.Count) string {
	return s.graded(count, fmt.Sprintf("%d/%d", count.Covered, count.Total))
}

// graded colours text by istanbul's default watermarks.
func (s Style) graded(count report.Count, text string) string {
	switch {
	case count.Pct < 50:
		return s.red(text)
	case count.Pct < 80:
		return s.yellow(text)
	}
	return s.green(text)
}
