package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

const (
	barCells     = 10
	rangesInARow = 4
	unreached    = "no test reaches it"
)

var (
	longHeads  = []string{"Lines", "", "Branches", "Functions", "Statements"}
	shortHeads = []string{"Lines", "", "Branch", "Funcs", "Stmts"}
)

// A tableRow holds the cells of one file, of the totals or of the head.
type tableRow struct {
	name, bar string
	counts    []string
	uncovered string
}

// writeTable writes a row for each file that has code, and one for the totals.
func writeTable(out *strings.Builder, c *report.Coverage, files []*report.File, style Style) {
	rows := []tableRow{{name: "File", counts: longHeads, uncovered: "Uncovered lines"}}
	for _, file := range files {
		if !file.HasCode() {
			continue
		}
		uncovered := lineRanges(file, rangesInARow)
		if file.Unreached {
			uncovered = unreached
		}
		name := strings.ReplaceAll(termtext.OneLine(file.Path), "\t", " ")
		rows = append(rows, newTableRow(name, file.Metrics, uncovered, style))
	}
	all := style.bold("All " + english.Plural(len(c.Measurement.Files), "file"))
	out.WriteString(fitTable(append(rows, newTableRow(all, c.Totals, "", style)), style))
}

func newTableRow(name string, counts report.Metrics, uncovered string, style Style) tableRow {
	return tableRow{name, style.graded(counts.Lines, bar(counts.Lines)), []string{
		style.graded(counts.Lines, fmt.Sprintf("%v%%", counts.Lines.Pct)),
		style.ratio(counts.Lines), style.ratio(counts.Branches),
		style.ratio(counts.Functions), style.ratio(counts.Statements),
	}, uncovered}
}

// bar rounds down, so that only full coverage fills it.
func bar(count report.Count) string {
	filled := int(count.Pct) * barCells / 100
	return strings.Repeat("█", filled) + strings.Repeat("░", barCells-filled)
}

// fitTable returns the richest form that the window has room for. It gives up the bars, then the long heads, and then
// the single line for each file, but never a path or a number.
func fitTable(rows []tableRow, style Style) string {
	if text := straightTable(rows, true); termtext.Fits(text, style.Width) {
		return text
	}
	if text := straightTable(rows, false); termtext.Fits(text, style.Width) {
		return text
	}
	rows[0].counts = shortHeads
	if text := straightTable(rows, false); termtext.Fits(text, style.Width) {
		return text
	}
	return foldedTable(rows, style)
}

func straightTable(rows []tableRow, withBars bool) string {
	names := 0
	for _, row := range rows {
		names = max(names, termtext.Width(row.name))
	}
	var out strings.Builder
	for i, counts := range alignCounts(rows) {
		cells := []string{termtext.Pad(rows[i].name, names), counts, rows[i].uncovered}
		if withBars {
			cells = slices.Insert(cells, 1, termtext.Pad(rows[i].bar, barCells))
		}
		writeLine(&out, strings.TrimRight(strings.Join(cells, termtext.Gutter), " "))
	}
	return out.String()
}

// foldedTable puts the uncovered lines right after each path, and the counts at the window's right edge: beside those
// if there is room, and else below.
func foldedTable(rows []tableRow, style Style) string {
	var out strings.Builder
	for i, counts := range alignCounts(rows) {
		label := rows[i].name
		switch uncovered := rows[i].uncovered; {
		case i == 0 || uncovered == "":
		case uncovered == unreached:
			label += termtext.Gutter + style.dim(uncovered)
		default:
			label += termtext.Gutter + style.dim("uncovered "+uncovered)
		}
		column := style.Width - termtext.Width(counts)
		if termtext.Width(label+termtext.Gutter) > column {
			writeLine(&out, style.wrap(label))
			label = ""
		}
		writeLine(&out, style.wrap(termtext.Pad(label, column)+counts))
	}
	return out.String()
}

// alignCounts returns each row's counts as one text, in columns that are aligned to the right.
func alignCounts(rows []tableRow) []string {
	widths := make([]int, len(rows[0].counts))
	for _, row := range rows {
		for column, cell := range row.counts {
			widths[column] = max(widths[column], termtext.Width(cell))
		}
	}
	aligned, cells := make([]string, len(rows)), make([]string, len(widths))
	for i, row := range rows {
		for column, cell := range row.counts {
			cells[column] = termtext.Fill(cell, widths[column]) + cell
		}
		aligned[i] = strings.Join(cells, termtext.Gutter)
	}
	return aligned
}
