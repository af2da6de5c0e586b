package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// Run returns a run report as text. The verdict comes last, where a terminal leaves it in view.
func Run(run *testreport.Run, style Style) string {
	var out strings.Builder
	writeFailures(&out, run.Failures, style)
	for _, values := range run.Values {
		writeValues(&out, values, style)
	}
	for _, logs := range run.ByTest {
		writeLogs(&out, logs, style)
	}
	var results strings.Builder
	for _, file := range run.Files {
		writeRunFile(&results, file, style)
	}
	for _, test := range run.Slowest {
		fmt.Fprintf(&results, "%s %s %s\n", style.yellow("SLOW"), testName(test.TestRef, style),
			style.dim(fmt.Sprintf("(%d ms)", test.Millis)))
	}
	if len(run.Files) > 0 {
		results.WriteString("\n")
	}
	writeLine(&results, style.dim(run.LeftOut))
	writeLine(&results, style.passOrFail(run.Success, run.Summary))
	return out.String() + style.wrap(results.String())
}

func writeValues(out *strings.Builder, values testreport.Values, style Style) {
	fmt.Fprintln(out, style.yellow("VALUES"), strings.TrimSuffix(values.At+": "+values.Note, ": "))
	for _, test := range values.ByTest {
		name := words(projectTag(test.Project), style.bold(oneLine(test.Test)))
		if test.Failed {
			name += style.red(" (failed)")
		}
		fmt.Fprintln(out, " ", name)
		for _, hit := range test.Values {
			fmt.Fprintln(out, "   ", oneLine(hit))
		}
	}
	out.WriteString("\n")
}

func writeLogs(out *strings.Builder, logs testreport.TestLogs, style Style) {
	fmt.Fprintln(out, style.yellow("LOGS"), words(projectTag(logs.Project), logs.File, style.bold(oneLine(logs.Test))))
	for _, line := range logs.Lines {
		writeIndented(out, strings.ReplaceAll(line, "\n", "\n  "), func(text string) string { return text })
	}
	out.WriteString("\n")
}

func writeRunFile(out *strings.Builder, file testreport.RunFile, style Style) {
	tests := testreport.Tests{Passed: file.Passed, Failed: file.Failed, Skipped: file.Skipped, Errors: file.Errors}
	fmt.Fprintf(out, "%s %s\n", fileResults(words(projectTag(file.Project), file.Path), tests, style),
		style.dim(fmt.Sprintf("(%d ms)", file.Millis)))
	for _, name := range file.SkippedTests {
		fmt.Fprintln(out, " ", style.yellow("skipped"), oneLine(name))
	}
	if more := file.Skipped - len(file.SkippedTests); more > 0 {
		fmt.Fprintf(out, "  and %d more\n", more)
	}
}

func fileResults(path string, tests testreport.Tests, style Style) string {
	return style.mark(tests.OK()) + " " + path + ": " + tests.Results()
}

func (s Style) mark(passed bool) string {
	if passed {
		return s.green("✓")
	}
	return s.red("✗")
}

func (s Style) passOrFail(passed bool, text string) string {
	if passed {
		return s.green(text)
	}
	return s.red(text)
}

// writeLine writes a line, unless it is empty.
func writeLine(out *strings.Builder, line string) {
	if line != "" {
		out.WriteString(line + "\n")
	}
}
