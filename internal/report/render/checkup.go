package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// CheckUp returns a line for each check, with its fault below it.
func CheckUp(checkUp *report.CheckUp, style Style) string {
	var out strings.Builder
	width := 0
	for _, check := range checkUp.Checks {
		width = max(width, len(check.Name))
	}
	for _, check := range checkUp.Checks {
		detail := strings.ReplaceAll(check.Detail, "\n", "\n"+strings.Repeat(" ", width+4))
		line := fmt.Sprintf("%s %-*s  %s", style.mark(check.Fault == ""), width, check.Name, detail)
		writeLine(&out, strings.TrimRight(line, " "))
		writeIndented(&out, check.Fault, style.red)
	}
	return out.String()
}
