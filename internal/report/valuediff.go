package report

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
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
		if strings.HasPrefix(line, "@@") { // the objects that the next hunk is in may have opened unseen
			openers = nil
			continue
		}
		if len(line) > 2 {
			for len(openers) > 0 && indentOf(lines[openers[len(openers)-1]][2:]) >= indentOf(line[2:]) {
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
		alone := i > 0 && keep[i-1] && (i+1 == len(lines) || keep[i+1]) // no longer than the mark that would replace it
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

func isChange(line string) bool { return strings.HasPrefix(line, "-") || strings.HasPrefix(line, "+") }

// cutDiff fits a diff to limit bytes. A long line keeps the part where it starts to differ from its counterpart.
func cutDiff(diff string, limit int) string {
	if len(diff) <= limit {
		return diff
	}
	lines := strings.Split(diff, "\n")
	var kept []string
	room := limit - len("… 1000000 more lines")
	for i, line := range lines {
		label, value := splitLabel(line)
		if width := limit / 3; len(value) > width {
			line = label + budget.Around(value, divergence(lines, i), width)
		}
		if room -= len(line) + 1; room < 0 {
			kept = append(kept, fmt.Sprint(budget.Ellipsis, " ", english.Plural(len(lines)-i, "more line")))
			break
		}
		kept = append(kept, line)
	}
	return budget.Cut(strings.Join(kept, "\n"), limit)
}

func splitLabel(line string) (label, value string) {
	for _, label := range []string{"- ", "+ ", "Expected: ", "Received: "} {
		if value, ok := strings.CutPrefix(line, label); ok {
			return label, value
		}
	}
	return "", line
}

// divergence returns the offset at which the value of lines[i] departs from that of its counterpart: the line at
// the same place in the other side's block.
func divergence(lines []string, i int) int {
	label, value := splitLabel(lines[i])
	sameSide := func(j int, side string) bool { return j >= 0 && j < len(lines) && strings.HasPrefix(lines[j], side) }
	if label == "" {
		return 0
	}
	first, end := i, i
	for sameSide(first-1, label) {
		first--
	}
	for sameSide(end, label) {
		end++
	}
	other := end
	if label == "+ " || label == "Received: " {
		for other = max(first-1, 0); sameSide(other-1, "- "); {
			other--
		}
	}
	_, counterpart := splitLabel(lines[min(other+i-first, len(lines)-1)])
	offset := 0
	for offset < min(len(value), len(counterpart)) && value[offset] == counterpart[offset] {
		offset++
	}
	return offset
}
