package budget

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
)

// FitReply returns a report and its text, both within [Reply]. fit must fit the report's JSON to the limit that it is
// given. The text can be the longer of the two, so that limit is lowered until the text fits too.
func FitReply[Report any](fit func(limit int) Report, write func(Report) string) (text string, fitted Report) {
	for limit := Reply; ; limit = limit * 9 / 10 {
		fitted = fit(limit)
		if text = write(fitted); len(text) <= Reply || limit == 0 {
			return Cut(text, Reply), fitted
		}
	}
}

// LeftOut words what a report leaves out, and then how to get it: "Left out: 2 files, 1 gap. Ask for less."
// It skips the parts that are empty, and returns "" if all are.
func LeftOut(howToGet string, parts ...string) string {
	list := english.List(parts...)
	if list == "" {
		return ""
	}
	return strings.TrimSpace("Left out: " + list + ". " + howToGet)
}
