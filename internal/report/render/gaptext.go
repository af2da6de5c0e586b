package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// addTestsTo names a test file, which is the source file's own or that of one of its gaps. It has no full stop.
func addTestsTo(test string, file *report.File) string {
	if file.NewTestFile && test == file.TestFile {
		return "Add tests in a new file, " + termtext.OneLine(test)
	}
	return "Add tests to " + termtext.OneLine(test)
}

// adviceForFile warns of the gaps that belong elsewhere, if they are shown.
func adviceForFile(file *report.File, withGaps bool) string {
	if withGaps && slices.ContainsFunc(file.Gaps, func(gap report.Gap) bool { return belongsElsewhere(gap, file) }) {
		return addTestsTo(file.TestFile, file) + ", unless a gap names another file."
	}
	return addTestsTo(file.TestFile, file) + "."
}

func belongsElsewhere(gap report.Gap, file *report.File) bool {
	return gap.TestFile != "" && gap.TestFile != file.TestFile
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
			heading += " " + adviceForFile(file, true)
		}
		fmt.Fprintln(out, style.wrap(heading))
	}
	for i, lines := range gapLines(file, style) {
		position := style.bold(termtext.OneLine(file.Path) + ":" + strconv.Itoa(file.Gaps[i].Line))
		writeLine(out, style.wrap(position+" "+strings.Join(lines, "\n  ")))
		for _, line := range gapCode(file.Gaps[i].Gap, style) {
			fmt.Fprintln(out, " ", line)
		}
	}
}

// gapLines returns the words on each of a file's gaps, from after its position. Of the gaps that share a function and
// a way in, only the first spells that way out.
func gapLines(file *report.File, style Style) [][]string {
	all, told := make([][]string, len(file.Gaps)), map[[2]string]bool{}
	for i, gap := range file.Gaps {
		words := style.yellow(termtext.OneLine(gap.Text)) + gainWords(gap.Gap)
		if gap.Function != "" {
			words = "in " + termtext.OneLine(gap.Function) + ": " + words
		}
		if belongsElsewhere(gap, file) {
			words += "; extend " + termtext.OneLine(gap.TestFile)
		}
		lines := []string{words}
		if way := [2]string{gap.Entry, viaWords(gap.Gap)}; len(gap.Via) > 0 && !told[way] {
			lines, told[way] = append(lines, termtext.OneLine(viaWords(gap.Gap))), true
		}
		if len(gap.When) > 0 {
			lines = append(lines, termtext.OneLine(whenWords(gap.Gap)))
		}
		all[i] = lines
	}
	return all
}

func viaWords(gap gaps.Gap) string { return "via " + strings.Join(gap.Via, " → ") }

func whenWords(gap gaps.Gap) string { return "when " + strings.Join(gap.When, ", ") }

func gapCode(gap gaps.Gap, style Style) (lines []string) {
	for _, line := range gap.Code {
		width := len(strconv.Itoa(gap.Code[len(gap.Code)-1].Line))
		lines = append(lines, style.dim(fmt.Sprintf("%*d", width, line.Line))+"  "+termtext.OneLine(line.Text))
	}
	if gap.MoreCode > 0 {
		more := english.Plural(gap.MoreCode, "more line")
		lines = append(lines, style.dim(fmt.Sprintf("… %s, to line %d", more, gap.EndLine)))
	}
	return lines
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
