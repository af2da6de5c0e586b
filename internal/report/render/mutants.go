package render

import (
	"fmt"
	"slices"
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
	for _, file := range r.WorstFirst() {
		if len(file.Unchecked) > 0 {
			writeUnchecked(&out, file, format != Summary, style)
		}
	}
	if r.Omitted != "" {
		fmt.Fprintf(&out, "\n%s\n", r.Omitted)
	}
	return out.String()
}

// MutantsReply returns the text and the structured content of an MCP reply. Each is complete by itself, and leaves the
// bytes that are taken already.
func MutantsReply(r *mutation.Report, taken int) (text string, structured *mutation.Report) {
	limit := min(mutantsBytesPerFile*max(len(r.Files), 1), budget.Reply) - taken
	write := func(r *mutation.Report) string { return Mutants(r, Detailed, Style{}) }
	return write(fit.Mutants(r, limit, func(r *mutation.Report) int { return len(write(r)) })),
		fit.Mutants(r, limit, func(r *mutation.Report) int { return budget.JSONSize(r) })
}

// triedWords returns such as "12 mutants, reused 66 verdicts".
func triedWords(r *mutation.Report) string {
	run := r.Measurement.Run
	reused := max(r.Mutants.Noticed()+r.Mutants.Survived-run, 0)
	return english.Plural(run, "mutant") + ", reused " + english.Plural(reused, "verdict")
}

func writeUnchecked(out *strings.Builder, file *mutation.File, detailed bool, style Style) {
	path := termtext.OneLine(file.Path)
	heading := style.bold(path) + " has " + english.Plural(len(file.Unchecked)+file.UncheckedOmitted, "unchecked place")
	if file.TestFile != "" {
		heading += ". Add checks to " + termtext.OneLine(file.TestFile)
	}
	if !detailed {
		fmt.Fprintf(out, "%s.\n", heading)
		return
	}
	fmt.Fprintf(out, "\n%s.\n", heading)
	for _, finding := range file.Unchecked {
		out.WriteString(style.bold(fmt.Sprintf("%s:%d", path, finding.Line)))
		if finding.Function != "" {
			fmt.Fprintf(out, " in %s:", termtext.OneLine(finding.Function))
		}
		fmt.Fprintf(out, " %s", style.yellow(termtext.OneLine(finding.Text)))
		if finding.TestFile != "" && finding.TestFile != file.TestFile {
			fmt.Fprintf(out, "; extend %s", termtext.OneLine(finding.TestFile))
		}
		if others := alsoRunBy(finding, file); others != "" {
			out.WriteString(style.dim("; also run by " + termtext.OneLine(others)))
		}
		out.WriteString("\n")
		if finding.Code != "" {
			fmt.Fprintf(out, "  %s  %s\n", style.dim(fmt.Sprint(finding.Line)), termtext.OneLine(finding.Code))
		}
	}
}

// alsoRunBy names the tests that run a finding's code, other than the one to extend.
func alsoRunBy(finding mutation.Finding, file *mutation.File) string {
	others := slices.DeleteFunc(slices.Clone(finding.RunBy), func(test string) bool {
		return test == finding.TestFile || finding.TestFile == "" && test == file.TestFile
	})
	if len(others) > 1 {
		return fmt.Sprintf("%s and %d more", others[0], len(others)-1)
	}
	return strings.Join(others, "")
}
