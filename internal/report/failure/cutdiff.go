package failure

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
)

// CutDiff fits a diff to limit bytes. A long line keeps the part where it starts to differ from its counterpart.
func CutDiff(diff string, limit int) string {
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
