package render

import (
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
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
		return IndentedJSON(c)
	}
	return coverageText(c, format == Detailed, style)
}

// CoverageReply returns the text and the structured content of an MCP reply. Each fits the room, and is complete
// by itself.
func CoverageReply(c *report.Coverage, format Format, room fit.Room) (text string, structured *CoverageData) {
	format = CoverageFormat(c, format)
	if format == Summary {
		c = fit.WithoutGaps(c)
	}
	fitBy := func(size func(*report.Coverage) int) *report.Coverage {
		room.Size = size
		return fit.Coverage(c, room)
	}
	structured = newCoverageData(fitBy(func(c *report.Coverage) int { return budget.JSONSize(newCoverageData(c)) }))
	if format == JSON {
		return string(budget.JSON(structured)), structured
	}
	write := func(c *report.Coverage) string { return coverageText(c, format == Detailed, Style{}) }
	return write(fitBy(func(c *report.Coverage) int { return len(write(c)) })), structured
}
