package render

import (
	"fmt"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

const (
	barCells     = 10
	rangesInARow = 4
)

// writeTable writes a row for each file that has code, and one for the totals.
func writeTable(out *strings.Builder, c *report.Coverage, files []*report.File, style Style) {
	rows := [][]string{{"File", "", "Lines", "", "Branches", "Functions", "Statements", "Uncovered lines"}}
	for _, file := range files {
		if !file.HasCode() {
			continue
		}
		uncovered := lineRanges(file, rangesInARow)
		if file.Unreached {
			uncovered = "no test reaches it"
		}
		rows = append(rows, countCells(termtext.OneLine(file.Path), file.Metrics, uncovered, style))
	}
	all := style.bold("All " + english.Plural(len(c.Measurement.Files), "file"))
	rows = append(rows, countCells(all, c.Totals, "", style))

	writeRows(out, rows)
}

// writeRows streams the rows, since a table that holds thousands of them takes more memory than their coverage.
func writeRows(out *strings.Builder, rows [][]string) {
	const gutter = "  "
	widths := tw.NewMapper[int, int]()
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], twwidth.Width(cell)+len(gutter))
		}
	}
	var text strings.Builder
	table := tablewriter.NewTable(&text,
		tablewriter.WithStreaming(tw.StreamConfig{Enable: true}),
		tablewriter.WithColumnWidths(widths),
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: gutter, Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRowAlignmentConfig(tw.CellAlignment{PerColumn: []tw.Align{
			tw.AlignLeft, tw.AlignLeft,
			tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight,
			tw.AlignLeft,
		}}),
	)
	// Rows of strings, written to memory, cannot fail.
	_ = table.Start()
	for _, row := range rows {
		_ = table.Append(row)
	}
	_ = table.Close()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
}

func countCells(name string, counts report.Metrics, uncovered string, style Style) []string {
	return []string{
		name,
		style.graded(counts.Lines, bar(counts.Lines)),
		style.graded(counts.Lines, fmt.Sprintf("%v%%", counts.Lines.Pct)),
		style.ratio(counts.Lines), style.ratio(counts.Branches),
		style.ratio(counts.Functions), style.ratio(counts.Statements),
		uncovered,
	}
}

// bar rounds down, so that only full coverage fills it.
func bar(count report.Count) string {
	filled := int(count.Pct) * barCells / 100
	return strings.Repeat("█", filled) + strings.Repeat("░", barCells-filled)
}
