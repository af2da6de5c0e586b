package htmlreport

import (
	"fmt"
	"path"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

const (
	// shownAtFirst is how many items of a list fit the first screen. The others are folded.
	shownAtFirst = 6
	// mostListed bounds a list, whose items can all be found among the files too.
	mostListed = 500
)

// header is the answer, as the first screen gives it.
type header struct {
	title, summary string
	verdict        string
	passed         bool
	groups         []cardGroup
	// placesTitle heads the list of places, if there are any.
	placesTitle string
	// missed are the thresholds that no card shows.
	missed   []thresholds.Violation
	failures failure.Failures
	notes    []string
}

// cardGroup is cards that count in the same code.
type cardGroup struct {
	title string
	cards []card
	// minor is set for figures that are only the background of the answer.
	minor bool
}

type card struct {
	title, value, grade string
	count               report.Count // drawn as a bar, unless it is empty
	detail              string
	// targets are what the value is held to, in words. The highest percentage among them is marked on the bar.
	targets []tag
	mark    float64
}

func shareCard(title string, count report.Count) card {
	return card{
		title: title, value: percentage(count), grade: grade(count), count: count,
		detail: fmt.Sprintf("%d of %d", count.Covered, count.Total),
	}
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

func gradeOfVerdict(passed bool) string {
	if passed {
		return "good"
	}
	return "poor"
}

func (p page) header(h header, places []place) {
	p.printf(`<header><h1 tabindex="-1">%s <span class="verdict %s">%s</span></h1><p>%s</p><div class="figures">`,
		h.title, gradeOfVerdict(h.passed), h.verdict, h.summary)
	for _, group := range h.groups {
		p.cardGroup(group)
	}
	p.WriteString("</div>\n")
	if len(places) > 0 {
		p.printf(`<nav class="places" aria-label="%s"><h2>%[1]s</h2>`, h.placesTitle)
		p.list(len(places), func(i int) { p.place(places[i]) })
		p.WriteString("</nav>\n")
	}
	if failures := render.Failures(h.failures, render.Style{}); failures != "" {
		p.printf(`<h2>Failures</h2><pre class="failures" tabindex="0" role="group" aria-label="Failures">%s</pre>`,
			strings.TrimSpace(failures))
	}
	if len(h.missed) > 0 {
		p.WriteString(`<div class="missed"><h2>Below threshold</h2>`)
		p.list(len(h.missed), func(i int) { p.violation(h.missed[i]) })
		p.WriteString("</div>\n")
	}
	if len(h.notes) > 0 {
		p.WriteString(`<ul class="notes">`)
		for _, note := range h.notes {
			p.printf("<li>%s</li>", note)
		}
		p.WriteString("</ul>")
	}
	p.WriteString("</header>\n")
}

func (p page) cardGroup(group cardGroup) {
	p.printf(`<section class="%s"><h2>%s</h2><div class="cards">`, onlyIf(group.minor, "minor"), group.title)
	for _, c := range group.cards {
		p.printf(`<div class="card %s"><span>%s</span> <b>%s</b>`,
			classes(c.grade, onlyIf(len(c.targets) > 0, "judged")), c.title, c.value)
		if c.count.Total > 0 {
			p.bar(c.count, c.mark)
		}
		p.printf(" <small>%s</small>", c.detail)
		for _, target := range c.targets {
			p.printf(` <small class="target %s">%s</small>`, target.grade, target.words)
		}
		p.WriteString("</div>")
	}
	p.WriteString("</div></section>")
}

// bar is a drawing, since the page's policy forbids a width in a style attribute.
func (p page) bar(count report.Count, mark float64) {
	p.printf(`<svg class="bar" aria-hidden="true"><rect width="%v%%" height="6"/>`, count.Pct)
	if mark > 0 {
		p.printf(`<line x1="%v%%" x2="%[1]v%%" y1="-3" y2="9"/>`, min(mark, 100))
	}
	p.WriteString("</svg>")
}

// list shows its first items, and folds the others.
func (p page) list(count int, item func(i int)) {
	items := func(from, to int) {
		p.WriteString("<ul>")
		for i := from; i < to; i++ {
			p.WriteString("<li>")
			item(i)
			p.WriteString("</li>\n")
		}
		p.WriteString("</ul>")
	}
	if count <= shownAtFirst+1 { // a fold takes the room of one item
		items(0, count)
		return
	}
	items(0, shownAtFirst)
	p.printf("<details><summary>%d more</summary>", count-shownAtFirst)
	items(shownAtFirst, min(count, mostListed))
	if count > mostListed {
		p.printf("<p>The other %d are marked in the files below.</p>", count-mostListed)
	}
	p.WriteString("</details>")
}

func (p page) place(at place) {
	folder, name := path.Split(at.path)
	p.printf(`<a href="#%s:%d"><span>%s</span><b>%s:%s</b></a> <span>`,
		anchor(at.path), at.first, folder, name, lineRange(at.first, at.last))
	for i, reason := range at.reasons {
		if i > 0 {
			p.WriteString("; ")
		}
		p.words(reason)
	}
	p.WriteString("</span>")
}

func (p page) violation(missed thresholds.Violation) {
	if missed.File == "" {
		p.printf("%s", missed.String())
		return
	}
	p.printf(`<a href="#%s">%s</a>`, anchor(missed.File), missed.String())
}

func lineRange(first, last int) string {
	if first == last {
		return fmt.Sprint(first)
	}
	return fmt.Sprint(first, "–", last)
}

func onlyIf(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// classes joins the names that are not empty.
func classes(names ...string) string {
	return strings.Join(strings.Fields(strings.Join(names, " ")), " ")
}
