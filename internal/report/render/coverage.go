package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// Format is a way to show a report.
type Format string

// The formats that every report has.
const (
	Summary  Format = "summary"
	Detailed Format = "detailed"
	JSON     Format = "json"
)

// CoverageFormat returns the format asked for. If none was, a single file or a change gets the detailed one.
func CoverageFormat(c *report.Coverage, asked Format) Format {
	switch {
	case asked != "":
		return asked
	case len(c.Files) == 1 || c.Patch != nil:
		return Detailed
	}
	return Summary
}

// Coverage returns the whole report in a format, or in the default one if that is empty.
func Coverage(c *report.Coverage, format Format, style Style) string {
	format = CoverageFormat(c, format)
	if format == JSON {
		var out bytes.Buffer
		_ = json.Indent(&out, budget.JSON(c), "", "  ") // it fails on invalid JSON only
		return withoutC1(out.String()) + "\n"
	}
	return coverageText(c, format == Detailed, style)
}

// CoverageReply returns the text and the structured content of an MCP reply. Each fits the budget, and is complete
// by itself. A maxFiles of 0 lists as many files as fit.
func CoverageReply(c *report.Coverage, format Format, maxFiles int) (text string, structured *report.Coverage) {
	format = CoverageFormat(c, format)
	if format == Summary {
		c = c.WithoutGaps()
	}
	structured = c.Fit(report.Room{Bytes: budget.Reply, MaxFiles: maxFiles, Size: func(c *report.Coverage) int { return budget.JSONSize(c) }})
	if format == JSON {
		return string(budget.JSON(structured)), structured
	}
	write := func(c *report.Coverage) string { return coverageText(c, format == Detailed, Style{}) }
	return write(c.Fit(report.Room{Bytes: budget.Reply, MaxFiles: maxFiles, Size: func(c *report.Coverage) int { return len(write(c)) }})), structured
}

// withoutC1 escapes the control characters that JSON lets through, and that some terminals obey.
func withoutC1(text string) string {
	var pairs []string
	for r := rune(0x7f); r <= 0x9f; r++ {
		if strings.ContainsRune(text, r) {
			pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
