package render

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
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
		name := style.mark(check.Fault == "") + " " + termtext.Pad(check.Name, width)
		out.WriteString(termtext.Columns([][2]string{{name, check.Detail}}, style.Width))
		writeIndented(&out, check.Fault, style.red)
	}
	return out.String()
}
