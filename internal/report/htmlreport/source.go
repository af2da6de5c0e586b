package htmlreport

import (
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/patch"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// line is all that the page says of one line of source.
type line struct {
	classes []string
	hits    string
	gaps    []string
	tests   []string // indexes into the file's list of tests
}

func (p page) source(index int, file *report.File) {
	source, err := p.c.Source(file.Path)
	if err != nil || file.Sourceless() {
		p.WriteString(`<p class="advice">The source is missing, or is not the one that was measured.</p>`)
		return
	}
	lines := p.describeLines(file, source)
	p.listing(index, file.Path, source, lines, p.addTests(lines, file))
}

// listing writes the source of the file at an index, with what is said of each line.
func (p page) listing(index int, path string, source *gaps.Source, lines map[int]line, tests []string) {
	p.printf(`<div class="source" tabindex="0" role="group" aria-label="Source of %s" data-tests="%s"><div>`+"\n",
		path, string(budget.JSON(tests)))
	code := newHighlighter(p, syntax.Parse(path, source.Text()))
	for number := 1; number <= source.LineCount(); number++ {
		line := lines[number]
		p.printf(`<div id="f%d-%d" class="%s"`, index, number, strings.Join(append(line.classes, "line"), " "))
		if len(line.tests) > 0 {
			p.printf(` data-tests="%s"`, strings.Join(line.tests, " "))
		}
		p.printf(`><span class="number">%d</span><span class="hits">%s</span><code>`, number, line.hits)
		from := source.Offset(istanbul.Position{Line: number})
		code.write(from, from+len(source.Line(number)))
		p.WriteString("</code>")
		for _, words := range line.gaps {
			p.gap(words)
		}
		p.WriteString("</div>\n")
	}
	p.WriteString("</div></div>")
}

func (p page) gap(words string) {
	p.WriteString(`<p class="gap">`)
	for i, part := range render.SplitAtCode(words) {
		p.printf([]string{"%s", "<samp>%s</samp>"}[i%2], part)
	}
	p.WriteString("</p>")
}

// describeLines is indexed by line number.
func (p page) describeLines(file *report.File, source *gaps.Source) map[int]line {
	lines := map[int]line{}
	update := func(number int, change func(*line)) {
		l := lines[number]
		change(&l)
		lines[number] = l
	}
	addClass := func(number int, class string) {
		update(number, func(l *line) { l.classes = append(l.classes, class) })
	}
	classes := [...]string{patch.Uncovered: "uncovered", patch.Partial: "partial", patch.Covered: "covered"}
	for _, counted := range patch.Measure(file.Coverage, source, &gitdiff.File{Whole: true}).Lines {
		addClass(counted.Number, classes[counted.State])
	}
	for _, hit := range file.Coverage.LineHits() {
		update(hit.Line, func(l *line) { l.hits = strconv.FormatInt(max(hit.Hits, 0), 10) + "×" })
	}
	for _, gap := range file.Gaps {
		update(min(max(gap.Line, 1), source.LineCount()), func(l *line) { l.gaps = append(l.gaps, gap.Text) })
	}
	for _, run := range p.lost[file.Path] {
		update(run[0], func(l *line) { l.gaps = append(l.gaps, "covered in the baseline, and lost since") })
	}
	if change := p.c.Measurement.Changed().Change; change != nil && change.Find(file.Path) != nil {
		for number, changed := 1, change.Find(file.Path); number <= source.LineCount(); number++ {
			if changed.Touches(number) {
				addClass(number, "changed")
			}
		}
	}
	return lines
}

// addTests notes on each line the test files that execute it, and returns their names.
func (p page) addTests(lines map[int]line, file *report.File) []string {
	tests := []string{}
	for _, reach := range p.c.Measurement.Reaching[file.Path] {
		if reach.Coverage == nil {
			continue
		}
		for _, hit := range reach.Coverage.LineHits() {
			if l := lines[hit.Line]; hit.Covered() {
				l.tests = append(l.tests, strconv.Itoa(len(tests)))
				lines[hit.Line] = l
			}
		}
		tests = append(tests, reach.Test)
	}
	return tests
}
