package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

// mutantsBytesPerFile is each file's share of a reply.
const mutantsBytesPerFile = 3000

// Mutants returns the whole report in a format. The default is the detailed one.
func Mutants(r *mutation.Report, format Format, style Style) string {
	if format == JSON {
		return IndentedJSON(r)
	}
	var out strings.Builder
	out.WriteString(Failures(r.Failures, style))
	out.WriteString(style.wrap(mutantsVerdict(r, style)))
	for _, file := range r.WorstFirst() {
		if len(file.Unchecked) > 0 {
			writeHeading(&out, file, len(r.Measurement.Mutated) > 1 || r.Base != "", format != Summary, style)
			if format != Summary {
				writeFindings(&out, file, style)
			}
		}
	}
	if r.Omitted != "" {
		fmt.Fprintf(&out, "\n%s\n", r.Omitted)
	}
	return out.String()
}

func mutantsVerdict(r *mutation.Report, style Style) string {
	var out strings.Builder
	paint := style.green
	if !r.Success {
		paint = style.red
	} else if r.Unchecked > 0 {
		paint = style.yellow
	}
	fmt.Fprintln(&out, paint(termtext.OneLine(r.Summary)))
	if r.Mutants.Total > r.Mutants.NeverRan {
		fmt.Fprintf(&out, "Tried %s (%.1f s).\n", triedWords(r), float64(r.DurationMs)/1000)
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&out, style.dim(termtext.OneLine(note)))
	}
	return out.String()
}

// MutantsReply returns the text and the structured content of an MCP reply. Each is complete by itself, and leaves the
// bytes that are taken already.
func MutantsReply(r *mutation.Report, taken int) (text string, structured *mutation.Report) {
	limit := min(mutantsBytesPerFile*max(len(r.Files), 1), budget.Reply) - taken
	write := func(r *mutation.Report) string { return Mutants(r, Detailed, Style{}) }
	return write(fit.Mutants(r, limit, func(r *mutation.Report) int { return len(write(r)) })),
		fit.Mutants(fit.WithoutWords(r), limit, func(r *mutation.Report) int { return budget.JSONSize(r) })
}

// triedWords returns such as "12 mutants, reused 66 verdicts".
func triedWords(r *mutation.Report) string {
	run := r.Measurement.Run
	reused := max(r.Mutants.Noticed()+r.Mutants.Survived-run, 0)
	return english.Plural(run, "mutant") + ", reused " + english.Plural(reused, "verdict")
}

// writeHeading names the file only if the summary may not have.
func writeHeading(out *strings.Builder, file *mutation.File, withPath, asParagraph bool, style Style) {
	var count, advice string
	if withPath {
		count = style.bold(termtext.OneLine(file.Path)) + " has " +
			english.Plural(len(file.Unchecked)+file.UncheckedOmitted, "unchecked place") + "."
	}
	if file.TestFile != "" {
		advice = "Add checks to " + termtext.OneLine(file.TestFile) + "."
	}
	if asParagraph {
		out.WriteString("\n")
	}
	fmt.Fprintln(out, style.wrap(words(count, advice)))
}

func writeFindings(out *strings.Builder, file *mutation.File, style Style) {
	path := termtext.OneLine(file.Path)
	for _, finding := range file.Unchecked {
		var line strings.Builder
		line.WriteString(style.bold(fmt.Sprintf("%s:%d", path, finding.Line)))
		if finding.Function != "" {
			fmt.Fprintf(&line, " in %s:", termtext.OneLine(finding.Function))
		}
		fmt.Fprintf(&line, " %s", style.yellow(termtext.OneLine(finding.Text)))
		if finding.TestFile != "" && finding.TestFile != file.TestFile {
			fmt.Fprintf(&line, "; extend %s", termtext.OneLine(finding.TestFile))
		}
		if len(finding.RunBy) > 1 {
			line.WriteString(style.dim(fmt.Sprintf(" (%d test files run it)", len(finding.RunBy))))
		}
		writeLine(out, style.wrap(line.String()))
		if finding.Code != "" {
			fmt.Fprintf(out, "  %s  %s\n", style.dim(fmt.Sprint(finding.Line)), termtext.OneLine(finding.Code))
		}
	}
}
