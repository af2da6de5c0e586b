// Package htmlreport writes a report as one page that needs nothing else. Without scripts, which some viewers of
// CI artifacts block, it loses only its filter, its keys and the list of tests for a line.
package htmlreport

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

var (
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// page writes to a bufio.Writer, which keeps its first error for Flush.
type page struct {
	*bufio.Writer
	c       *report.Coverage
	changes map[string]*report.PatchFile
	lost    map[string][][2]int
}

// printf escapes every argument that is a string, so that no user's text can be forgotten.
func (p page) printf(format string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = html.EscapeString(termtext.Printable(text))
		}
	}
	fmt.Fprintf(p, format, args...)
}

// Write writes the page.
func Write(out *bufio.Writer, c *report.Coverage) {
	p := page{out, c, map[string]*report.PatchFile{}, map[string][][2]int{}}
	if c.Baseline != nil {
		for _, file := range c.Baseline.Files {
			p.lost[file.Path] = file.LostLines
		}
	}
	if c.Patch != nil {
		for _, file := range c.Patch.Files {
			p.changes[file.Path] = file
		}
	}
	name := filepath.Base(c.Measurement.Root)
	p.document("Coverage of "+name, func() {
		p.header(name)
		p.files()
	})
}

func (p page) document(title string, body func()) {
	p.printf(`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'">
<title>%s</title>`, digest(style), digest(script), title)
	p.WriteString("<style>" + style + "</style></head><body>\n")
	body()
	p.WriteString("<footer id=\"status\" role=\"status\"></footer>\n<script>" + script + "</script></body></html>\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (p page) header(name string) {
	c := p.c
	class, verdict := "good", "Passed"
	switch c.Verdict() {
	case gate.TestsFailed:
		class, verdict = "poor", "Tests failed"
	case gate.ThresholdMissed:
		class, verdict = "poor", "Below threshold"
	case gate.Passed, gate.NoAnswer:
	}
	p.printf(`<header><h1>Coverage of %s <span class="verdict %s">%s</span></h1><p>%s</p><div class="cards">`,
		name, class, verdict, strings.Replace(c.Summary, "changes since", "Changes since", 1))
	if c.Patch != nil {
		p.card("Changed lines", c.Patch.Lines, "")
		p.card("Changed branches", c.Patch.Branches, "")
	}
	for _, metric := range istanbul.Metrics() {
		difference := ""
		if c.Baseline != nil {
			difference = " · " + render.PointsGained(c.Baseline.Totals.Of(metric), c.Totals.Of(metric))
		}
		p.card(strings.ToUpper(string(metric[:1]))+string(metric[1:]), c.Totals.Of(metric), difference)
	}
	p.WriteString("</div><ul class=\"notes\">")
	for _, violation := range c.ThresholdViolations {
		p.printf(`<li class="poor">Below threshold: %s.</li>`, violation.String())
	}
	p.endHeader(c.Notes, c.Failures)
}

// endHeader goes on with the list of notes, which is open.
func (p page) endHeader(notes []string, failed failure.Failures) {
	for _, note := range notes {
		p.printf("<li>%s</li>", note)
	}
	p.WriteString("</ul>")
	if failures := render.Failures(failed, render.Style{}); failures != "" {
		p.printf(`<h2>Failures</h2><pre class="failures" tabindex="0">%s</pre>`, strings.TrimSpace(failures))
	}
	p.WriteString("</header>\n")
}

func (p page) card(title string, count report.Count, after string) {
	p.printf(`<div class="card %s"><span>%s</span><b>%s</b>`, grade(count), title, percentage(count))
	p.bar(count)
	p.printf("<small>%d of %d%s</small></div>", count.Covered, count.Total, after)
}

func (p page) bar(count report.Count) {
	p.printf(`<progress aria-hidden="true" value="%d" max="%d"></progress>`, count.Covered, max(count.Total, 1))
}

func percentage(count report.Count) string {
	if count.Total == 0 {
		return "–"
	}
	return fmt.Sprint(count.Pct, "%")
}

// grade follows istanbul's default watermarks.
func grade(count report.Count) string {
	switch {
	case count.Total == 0:
		return "none"
	case count.Pct < 50:
		return "poor"
	case count.Pct < 80:
		return "fair"
	}
	return "good"
}

// tools opens the main part of the page. The legend is markup.
func (p page) tools(legend string) {
	p.WriteString(`<main><div class="tools">` +
		`<input id="filter" type="search" placeholder="Filter files" aria-label="Filter files" hidden>
<span class="legend">` + legend + `</span><span id="keys" hidden><kbd>n</kbd> <kbd>p</kbd> gaps · ` +
		"<kbd>j</kbd> <kbd>k</kbd> lines · <kbd>/</kbd> filter</span></div>\n")
}

func (p page) files() {
	legend := `<i class="covered">covered</i><i class="partial">partly covered</i><i class="uncovered">not covered</i>`
	changedTitle := ""
	if p.c.Patch != nil {
		changedTitle, legend = "Changed lines", legend+`<i class="changed">changed</i>`
	}
	p.tools(legend)
	p.printf(`<div class="row titles" aria-hidden="true"><span>File, worst first</span><span>%s</span>`+
		`<span></span><span></span><span>Lines</span><span>Branches</span><span>Functions</span></div>
`, changedTitle)
	files := append(p.c.WorstFirst(), p.c.OnlyChanged...)
	slices.SortStableFunc(files, func(a, b *report.File) int { return p.urgency(b) - p.urgency(a) })
	for i, file := range files {
		if file.Statements.Total+file.Functions.Total+file.Branches.Total > 0 {
			p.file(i, file)
		}
	}
	p.WriteString("</main>\n")
}

// urgency puts the files with uncovered changes first, and the other changed files next.
func (p page) urgency(file *report.File) int {
	if change := p.changes[file.Path]; change != nil {
		return 1 + change.Uncovered()
	}
	return 0
}

func (p page) file(index int, file *report.File) {
	open := ""
	if len(p.c.Files) == 1 {
		open = " open"
	}
	p.printf(`<details%s><summary class="row %s"><span class="path">%s</span>`, open, grade(file.Lines), file.Path)
	if change := p.changes[file.Path]; change != nil {
		p.ratio("changed lines", change.Lines)
	} else {
		p.WriteString("<span></span>")
	}
	p.bar(file.Lines)
	p.printf("<b>%s</b>", percentage(file.Lines))
	p.ratio("lines", file.Lines)
	p.ratio("branches", file.Branches)
	p.ratio("functions", file.Functions)
	p.WriteString("</summary>\n")
	switch {
	case file.Unreached:
		p.printf(`<p class="advice">No test reaches this file. Test it in <code>%s</code>.</p>`, file.TestFile)
	case file.TestFile != "":
		p.printf(`<p class="advice">Add tests to <code>%s</code>.</p>`, file.TestFile)
	}
	p.source(index, file)
	p.WriteString("</details>\n")
}

func (p page) ratio(of string, count report.Count) {
	p.printf(`<span class="%s" title="%s">%d/%d</span>`, grade(count), of, count.Covered, count.Total)
}
