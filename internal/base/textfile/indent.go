package textfile

import (
	"math"
	"strings"
)

// Indent returns the number of spaces and tabs that start a line.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// CommonIndent returns the least indent of the lines that are not blank, or [math.MaxInt] if all are.
func CommonIndent(lines []string) int {
	indent := math.MaxInt
	for _, line := range lines {
		if strings.Trim(line, " \t\r") != "" {
			indent = min(indent, Indent(line))
		}
	}
	return indent
}
