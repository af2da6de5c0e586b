package failure

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

const (
	vitestLegend = "- Expected\n+ Received\n\n"
	diffLegend   = "(- expected, + received)"
	elided       = "  " + budget.Ellipsis
)

// compactDiff returns what an error's two values differ in, in full, or nothing if its message already says so.
func compactDiff(err testrun.Error) string {
	message, diff := termtext.Printable(err.Message), strings.Trim(termtext.Printable(err.Diff), "\n")
	expected, actual := printedValue(err, err.Expected), printedValue(err, err.Actual)
	cut := strings.Contains(message, budget.Ellipsis)
	if diff == "" {
		if cut {
			return labelledValues(expected, actual)
		}
		return ""
	}
	if !cut && saysValue(message, expected) && saysValue(message, actual) && expected != actual {
		return ""
	}
	if body, ok := strings.CutPrefix(diff, vitestLegend); ok {
		return diffLegend + "\n" + strings.Join(changedLines(strings.Split(body, "\n")), "\n")
	}
	return strings.ReplaceAll(diff, "\n\n+ Received", "\n+ Received")
}

// printedValue returns an error's expected or actual value. Vitest prints "undefined" for one that the error lacks.
func printedValue(err testrun.Error, value string) string {
	if err.Diff == "" && value == "undefined" {
		return ""
	}
	return termtext.Printable(value)
}

// saysValue reports whether a message holds a one-line value as a word of its own, or in quotes.
func saysValue(message, value string) bool {
	return value != "" && !strings.Contains(value, "\n") &&
		(strings.Contains(message+" ", " "+value+" ") || strings.Contains(message, "'"+value+"'"))
}

func labelledValues(expected, actual string) string {
	var lines []string
	if expected != "" {
		lines = append(lines, "Expected: "+expected)
	}
	if actual != "" {
		lines = append(lines, "Received: "+actual)
	}
	return strings.Join(lines, "\n")
}

// changedLines keeps a diff's changed lines, their neighbours, and the lines that open the objects around them.
func changedLines(lines []string) []string {
	keep := make([]bool, len(lines))
	var openers []int // the unchanged lines above, each indented less than the next
	for i, line := range lines {
		if strings.HasPrefix(line, "@@") { // the lines skipped before this hunk may open and close objects
			openers = nil
			continue
		}
		if len(line) > 2 {
			for len(openers) > 0 && depth(lines[openers[len(openers)-1]]) >= depth(line) {
				openers = openers[:len(openers)-1]
			}
		}
		switch {
		case isChange(line):
			keep[max(i-1, 0)], keep[i], keep[min(i+1, len(lines)-1)] = true, true, true
			for _, opener := range openers {
				keep[opener] = true
			}
		case len(line) > 2:
			openers = append(openers, i)
		}
	}
	var kept []string
	for i, line := range lines {
		// An ellipsis in place of a single line would save nothing.
		alone := i > 0 && keep[i-1] && (i+1 == len(lines) || keep[i+1])
		switch {
		case (keep[i] || alone) && !strings.HasPrefix(line, "@@"):
			kept = append(kept, line)
		case i == 0 && strings.HasPrefix(line, "@@ -1,"): // nothing comes before this hunk
		case len(kept) == 0 || kept[len(kept)-1] != elided:
			kept = append(kept, elided)
		}
	}
	return kept
}

// depth returns the indent of a diff's line, past the two columns of its "- " or "+ ".
func depth(line string) int { return textfile.Indent(line[2:]) }

func isChange(line string) bool { return strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") }
