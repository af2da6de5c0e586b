package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// Failures returns each cause as a paragraph that ends with a blank line, or nothing if there is none.
func Failures(failures failure.Failures, style Style) string {
	var out strings.Builder
	writeCauses(&out, failures.Causes, style)
	if failures.CausesOmitted > 0 {
		fmt.Fprintf(&out, "%s\n\n", budget.LeftOut("To see them, call run_tests on fewer files, or with testName.",
			english.Plural(failures.CausesOmitted, "more cause")+" of failure"))
	}
	return out.String()
}

// Cause returns one cause as plain text.
func Cause(cause failure.Cause) string {
	var out strings.Builder
	writeCause(&out, cause, Style{})
	return out.String()
}

func writeCauses(out *strings.Builder, causes []failure.Cause, style Style) {
	for _, cause := range causes {
		writeCause(out, cause, style)
		out.WriteString("\n")
	}
}

func writeCause(out *strings.Builder, cause failure.Cause, style Style) {
	for _, test := range cause.Tests {
		fmt.Fprintln(out, style.red("FAIL"), words(projectTag(test.Project), test.At, style.bold(oneLine(test.Name))))
	}
	if cause.TestsOmitted > 0 {
		fmt.Fprintf(out, "and %d more with the same cause\n", cause.TestsOmitted)
	}
	writeIndented(out, cause.Error, style.red)
	writeIndented(out, cause.Diff, style.diffLine)
	for _, frame := range cause.Stack {
		writeIndented(out, "at "+frame, style.dim)
	}
	writeIndented(out, cause.Code, style.codeLine)
}

// writeIndented writes a test's text below our own lines, so that none of it can pass for one of them.
func writeIndented(out *strings.Builder, text string, paint func(string) string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(out, " ", paint(strings.TrimSuffix(line, "\n")))
	}
}

func (s Style) diffLine(line string) string {
	switch {
	case strings.HasPrefix(line, "-"), strings.HasPrefix(line, "Expected:"):
		return s.green(line)
	case strings.HasPrefix(line, "+"), strings.HasPrefix(line, "Received:"):
		return s.red(line)
	}
	return s.dim(line)
}

func (s Style) codeLine(line string) string {
	if strings.HasPrefix(line, ">") {
		return line
	}
	return s.dim(line)
}

func projectTag(project string) string {
	if project == "" {
		return ""
	}
	return "[" + project + "]"
}

func oneLine(text string) string { return strings.ReplaceAll(text, "\n", `\n`) }

// words joins the parts that are not empty with spaces.
func words(parts ...string) string {
	var line string
	for _, part := range parts {
		if line != "" && part != "" {
			line += " "
		}
		line += part
	}
	return line
}
