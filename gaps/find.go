package gaps

import "github.com/vitest-mcp/vitest-mcp/istanbul"

// Find returns a gap for each run of uncovered lines.
func Find(file *istanbul.File, source *Source) []Gap {
	var found []Gap
	for _, run := range file.UncoveredLines() {
		found = append(found, Gap{Kind: Lines, Line: run[0], EndLine: run[1], Text: "never ran", Code: []CodeLine{{run[0], source.Line(run[0])}}})
	}
	return found
}
