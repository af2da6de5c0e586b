package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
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
	out.WriteString(Failures(c.Failures, style))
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
		fmt.Fprintln(&out, testAdvice(files[0]))
	}
	if detailed {
		for _, file := range files {
			writeGaps(&out, file, !single, style)
		}
	}
	if c.Omitted != nil && (!single || c.Omitted.CoveredFiles == 0) {
		fmt.Fprintf(&out, "\n%s\n", c.Omitted.Text)
	}
	return out.String()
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

func testAdvice(file *report.File) string {
	if file.NewTestFile {
		return "Add tests in a new file, " + termtext.OneLine(file.TestFile) + "."
	}
	return "Add tests to " + termtext.OneLine(file.TestFile) + "."
}

func writeGaps(out *strings.Builder, file *report.File, withHeading bool, style Style) {
	if len(file.Gaps) == 0 {
		return
	}
	out.WriteString("\n")
	if withHeading {
		count := english.Plural(len(file.Gaps)+file.GapsOmitted, "gap")
		heading := style.bold(termtext.OneLine(file.Path)) + " has " + count + "."
		if file.TestFile != "" {
			heading += " " + testAdvice(file)
		}
		fmt.Fprintln(out, heading)
	}
	for _, gap := range file.Gaps {
		writeGap(out, file, gap, style)
	}
}

func writeGap(out *strings.Builder, file *report.File, gap report.Gap, style Style) {
	out.WriteString(style.bold(termtext.OneLine(file.Path) + ":" + strconv.Itoa(gap.Line)))
	if gap.Function != "" {
		fmt.Fprintf(out, " in %s:", termtext.OneLine(gap.Function))
	}
	fmt.Fprintf(out, " %s%s", style.yellow(termtext.OneLine(gap.Text)), gainWords(gap.Gap))
	if gap.TestFile != "" && gap.TestFile != file.TestFile {
		fmt.Fprintf(out, "; extend %s", termtext.OneLine(gap.TestFile))
	}
	out.WriteString("\n")
	for _, line := range gap.Code {
		width := len(strconv.Itoa(gap.Code[len(gap.Code)-1].Line))
		fmt.Fprintf(out, "  %s  %s\n", style.dim(fmt.Sprintf("%*d", width, line.Line)), termtext.OneLine(line.Text))
	}
	if gap.MoreCode > 0 {
		more := english.Plural(gap.MoreCode, "more line")
		fmt.Fprintln(out, " ", style.dim(fmt.Sprintf("… %s, to line %d", more, gap.EndLine)))
	}
}

// gainWords is empty where the gap's own words and code already say it all.
func gainWords(gap gaps.Gap) string {
	gain := gap.Gain
	small := gain.Lines <= 1 && gain.Branches <= 1 && gain.Functions == 0
	if small && gap.Kind != gaps.Function && gap.Kind != gaps.File {
		return ""
	}
	if gap.Kind == gaps.Function && gain.Functions == 1 {
		gain.Functions = 0
	}
	list := english.List(
		english.Counted(gain.Lines, "line"),
		english.Counted(gain.Branches, "branch"),
		english.Counted(gain.Functions, "function"))
	if list == "" {
		return ""
	}
	return " (" + list + ")"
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
