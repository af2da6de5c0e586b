package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// Failures returns paragraphs that each end with a blank line: one for each cause, and one for the notes.
func Failures(failures failure.Failures, style Style) string {
	var out strings.Builder
	writeFailures(&out, failures, style)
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

func writeFailures(out *strings.Builder, failures failure.Failures, style Style) {
	for i, cause := range failures.Causes {
		if cause.IsOneLine {
			writeOneLine(out, cause, style)
			if i+1 < len(failures.Causes) && failures.Causes[i+1].IsOneLine {
				continue
			}
		} else {
			writeCause(out, cause, style)
			writeEdits(out, cause, failures.Causes[:i], style)
		}
		out.WriteString("\n")
	}
	if notes := failureNotes(failures, style); notes != "" {
		writeLine(out, style.wrap(notes))
	}
}

func failureNotes(failures failure.Failures, style Style) string {
	out := new(strings.Builder)
	if len(failures.AlsoFailed) > 0 {
		fmt.Fprintln(out, style.red("Also failed:"), strings.Join(failures.AlsoFailed, "; "))
	}
	for _, test := range failures.Unsteady {
		fmt.Fprintf(out, "%s %s: %s\n", style.yellow("FLAKY"), testName(test.TestRef, style), test.How)
	}
	if failures.UnsteadyOmitted > 0 {
		fmt.Fprintf(out, "and %d more\n", failures.UnsteadyOmitted)
	}
	if failures.Mended > 0 {
		writeLine(out, style.green("Mended since the last answer: "+english.Plural(failures.Mended, "failure")+"."))
	}
	writeLine(out, style.dim(strings.Join(failures.Hints, " ")))
	return out.String()
}

func testName(test failure.TestRef, style Style) string {
	return words(projectTag(test.Project), test.At, style.bold(oneLine(test.Name)))
}

// writeTests writes a line for each test of a cause, which ends with the suffix.
func writeTests(out *strings.Builder, cause failure.Cause, suffix string, style Style) {
	for _, test := range cause.Tests {
		writeLine(out, style.wrap(style.red("FAIL")+" "+testName(test, style)+suffix))
	}
	if cause.TestsOmitted > 0 {
		fmt.Fprintf(out, "and %d more with the same cause\n", cause.TestsOmitted)
	}
}

func writeOneLine(out *strings.Builder, cause failure.Cause, style Style) {
	suffix := ": " + cause.Error
	if cause.Old {
		suffix = " (as before)" + suffix
	}
	writeTests(out, cause, style.dim(suffix), style)
}

func writeCause(out *strings.Builder, cause failure.Cause, style Style) {
	writeTests(out, cause, "", style)
	writeIndented(out, cause.Error, style.red)
	writeIndented(out, cause.Fields, style.red)
	writeIndented(out, cause.Diff, style.diffLine)
	for _, frame := range cause.Stack {
		writeIndented(out, "at "+frame, style.dim)
	}
	writeIndented(out, cause.Code, style.codeLine)
}

// writeEdits does not quote again the edits that an earlier cause has quoted.
func writeEdits(out *strings.Builder, cause failure.Cause, earlier []failure.Cause, style Style) {
	if len(cause.Edits) > 0 {
		fmt.Fprintln(out, " ", style.yellow("Uncommitted lines that it ran, the likeliest cause first:"))
	}
	for _, edit := range cause.Edits {
		switch {
		case slices.ContainsFunc(earlier, func(c failure.Cause) bool { return slices.Contains(c.Edits, edit) }):
			fmt.Fprintf(out, "    %s\n", edit.At)
		case edit.Code == "":
			fmt.Fprintf(out, "    %s  %s\n", edit.At, style.dim("removed: "+edit.Was))
		case edit.Was == "":
			fmt.Fprintf(out, "    %s  %s\n", edit.At, edit.Code)
		default:
			fmt.Fprintf(out, "    %s  %s\n      %s\n", edit.At, edit.Code, style.dim("was: "+edit.Was))
		}
	}
	if cause.EditsOmitted > 0 {
		fmt.Fprintf(out, "    and %d more\n", cause.EditsOmitted)
	}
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
