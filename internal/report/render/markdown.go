package render

import (
	"fmt"
	"path"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

const (
	// MarkdownBytes keeps a report within the 65,536 characters of a GitHub comment, and so within a step summary.
	MarkdownBytes = 65_000
	// markdownItems is the most rows, gaps or missed thresholds that a comment lists, however short they are.
	markdownItems = 50
)

// Markdown returns the report for a pull request's comment or a step summary.
func Markdown(c *report.Coverage) string {
	fitted := fit.Failures(c.Failures, MarkdownBytes/4)
	failures := Failures(failure.Failures{Causes: fitted.Causes}, Style{})
	write := func(items int) string {
		page := markdown{c: c, items: items}
		page.verdict()
		if failures != "" {
			fmt.Fprintf(&page, "\n### Failures\n\n%s", fenced(strings.TrimSpace(failures), "text"))
			page.leftOut(fitted.CausesOmitted, "more cause")
		}
		page.totals()
		page.files()
		page.baseline()
		page.gaps()
		page.wholeProject()
		return page.String()
	}
	return write(budget.Most(markdownItems, func(items int) bool { return len(write(items)) <= MarkdownBytes }))
}

type markdown struct {
	strings.Builder
	c     *report.Coverage
	items int
}

// shown returns the items that fit, and how many do not.
func shown[T any](page *markdown, items []T) ([]T, int) {
	count := min(len(items), page.items)
	return items[:count], len(items) - count
}

func (m *markdown) leftOut(count int, noun string) {
	if count > 0 {
		const howToGet = "The `json` and `html` formats hold everything."
		fmt.Fprintf(m, "\n%s\n", budget.LeftOut(howToGet, english.Plural(count, noun)))
	}
}

func (m *markdown) verdict() {
	c := m.c
	mark, title := "✅", fmt.Sprintf("Coverage: %v%% of lines", c.Totals.Lines.Pct)
	if !c.Success {
		mark = "❌"
	}
	switch {
	case c.Patch != nil && c.Patch.Coverable():
		title = fmt.Sprintf("Patch coverage: %v%% of changed lines", c.Patch.Lines.Pct)
	case c.Patch != nil:
		title = "Patch coverage: nothing coverable changed"
	}
	fmt.Fprintf(m, "## %s %s\n\n", mark, title)
	if c.Patch != nil {
		fmt.Fprintf(m, "- Compared with %s.\n", prose(c.Patch.Against()))
	}
	if c.Tests != nil {
		fmt.Fprintf(m, "- Tests: %s. %s.\n", c.Tests.Results(), c.Tests.Work())
	}
	violations, more := shown(m, c.ThresholdViolations)
	for _, violation := range violations {
		fmt.Fprintf(m, "- **Below threshold:** %s.\n", prose(violation.String()))
	}
	if c.MeetsThreshold && c.Judged() {
		m.WriteString("- Thresholds met.\n")
	}
	for _, note := range c.Notes {
		fmt.Fprintf(m, "- %s\n", prose(note))
	}
	m.leftOut(more, "more missed threshold")
}

func (m *markdown) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(m, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	m.WriteString("|\n")
}

func share(count report.Count) string {
	if count.Total == 0 {
		return "–"
	}
	return fmt.Sprintf("%v%% (%d/%d)", count.Pct, count.Covered, count.Total)
}

func (m *markdown) totals() {
	c := m.c
	if c.Patch != nil && !c.Patch.Coverable() && len(c.Files) == 0 {
		return
	}
	m.WriteString("\n| | Lines | Statements | Functions | Branches |\n|:--|--:|--:|--:|--:|\n")
	metricsRow := func(title string, cell func(istanbul.Metric) string) {
		cells := []string{title}
		for _, metric := range istanbul.Metrics() {
			cells = append(cells, cell(metric))
		}
		m.row(cells...)
	}
	if c.Patch != nil {
		m.row("**Changed lines**", share(c.Patch.Lines), "", "", share(c.Patch.Branches))
	}
	title := english.Plural(len(c.Files), "file")
	if c.WholeProject {
		title = "Whole project, " + title
	} else if c.Patch != nil && c.Tests != nil {
		title = english.Plural(len(c.Files), "changed file") + ", in full"
	}
	metricsRow(title, func(metric istanbul.Metric) string { return share(c.Totals.Of(metric)) })
	if c.Baseline != nil {
		metricsRow("Baseline", func(metric istanbul.Metric) string { return share(c.Baseline.Totals.Of(metric)) })
		metricsRow("Difference", func(metric istanbul.Metric) string {
			return PointsGained(c.Baseline.Totals.Of(metric), c.Totals.Of(metric))
		})
	}
}

const filesHeader = "\n| File | Lines | Branches | To cover |\n|:--|--:|--:|:--|\n"

func (m *markdown) files() {
	if m.c.Patch == nil {
		m.table(filesHeader, uncoveredRows(m.c))
		return
	}
	var rows [][]string
	for _, file := range m.c.Patch.WorstFirst() {
		rows = append(rows, []string{
			codeSpan(file.Path), share(file.Lines), share(file.Branches), patchWords(file, rangesInALine),
		})
	}
	m.table(filesHeader, rows)
}

func uncoveredRows(c *report.Coverage) (rows [][]string) {
	for _, file := range c.WorstFirst() {
		if file.Uncovered() > 0 {
			rows = append(rows, []string{
				codeSpan(file.Path), share(file.Lines), share(file.Branches), lineRanges(file, rangesInARow),
			})
		}
	}
	return rows
}

// wholeProject folds its files away, since a pull request's reader comes for the change.
func (m *markdown) wholeProject() {
	if !m.c.WholeProject {
		return
	}
	if rows := uncoveredRows(m.c); len(rows) > 0 {
		fmt.Fprintf(m, "\n<details><summary>The whole project: %s not fully covered</summary>\n",
			english.Plural(len(rows), "file"))
		m.table(filesHeader, rows)
		m.WriteString("\n</details>\n")
	}
}

func (m *markdown) table(header string, rows [][]string) {
	rows, more := shown(m, rows)
	if len(rows) > 0 {
		m.WriteString(header)
	}
	for _, row := range rows {
		m.row(row...)
	}
	m.leftOut(more, "more file")
}

func (m *markdown) baseline() {
	if m.c.Baseline == nil {
		return
	}
	var losing, others [][]string
	for _, file := range m.c.Baseline.Files {
		row := []string{codeSpan(file.Path), share(file.After.Lines), "new", runs(file.LostLines, rangesInALine)}
		if file.Before != nil {
			row[2] = PointsGained(file.Before.Lines, file.After.Lines)
		}
		if len(file.LostLines) > 0 {
			losing = append(losing, row)
		} else {
			others = append(others, row)
		}
	}
	m.table("\n### Against the baseline\n\n"+
		"| File | Lines | Difference | Lost outside the change |\n|:--|--:|--:|:--|\n",
		append(losing, others...))
}

func (m *markdown) gaps() {
	files := m.c.WorstFirst()
	if m.c.Patch != nil {
		files = nil
		for _, file := range m.c.Patch.WorstFirst() {
			files = append(files, file.AsFile())
		}
	}
	total := 0
	for _, file := range files {
		total += len(file.Gaps)
	}
	if total == 0 {
		return
	}
	fmt.Fprintf(m, "\n<details><summary>%s, with code</summary>\n", english.Plural(total, "gap"))
	room := m.items
	for _, file := range files {
		for _, gap := range file.Gaps[:min(room, len(file.Gaps))] {
			m.gap(file.Path, gap)
			room--
		}
	}
	m.leftOut(total-m.items, "more gap")
	m.WriteString("\n</details>\n")
}

func (m *markdown) gap(file string, gap report.Gap) {
	fmt.Fprintf(m, "\n%s", codeSpan(fmt.Sprintf("%s:%d", file, gap.Line)))
	if gap.Function != "" {
		fmt.Fprintf(m, " in %s", prose(gap.Function))
	}
	fmt.Fprintf(m, ": %s.", proseWithCode(gap.Text))
	if len(gap.Via) > 0 {
		fmt.Fprintf(m, " Reached %s.", proseWithCode(viaWords(gap.Gap)))
	}
	if len(gap.When) > 0 {
		fmt.Fprintf(m, " Only %s.", proseWithCode(whenWords(gap.Gap)))
	}
	if gap.TestFile != "" {
		fmt.Fprintf(m, " Test it in %s.", codeSpan(gap.TestFile))
	}
	m.WriteString("\n")
	var code []string
	for _, line := range gap.Code {
		code = append(code, fmt.Sprintf("%4d  %s", line.Line, termtext.OneLine(line.Text)))
	}
	if gap.MoreCode > 0 {
		code = append(code, "      … "+english.Plural(gap.MoreCode, "more line"))
	}
	if len(code) > 0 {
		language := "ts"
		if strings.HasSuffix(path.Ext(file), "sx") {
			language = "tsx"
		}
		m.WriteString("\n" + fenced(strings.Join(code, "\n"), language))
	}
}
