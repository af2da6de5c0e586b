package htmlreport

import (
	"bufio"
	"bytes"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// sourceView is a listing as markup, with what the rest of the page must know of it.
type sourceView struct {
	markup []byte
	places []place
	// lines counts all, and linesInView those that are not folded.
	lines, linesInView int
	hasGaps            bool
}

// sourceWriter writes the lines of one listing, in order.
type sourceWriter struct {
	page
	*listing
	code *highlighter
	// gapIndexes number the gaps in the order of the page, by which a line refers to them.
	gapIndexes map[*gap]int
	linked     map[int]bool
	testSets   testSets
}

func newSourceView(l *listing, names testNames) sourceView {
	var markup bytes.Buffer
	p, view := page{bufio.NewWriter(&markup)}, sourceView{places: l.places(), lines: l.source.LineCount()}
	w := sourceWriter{
		page: p, listing: l, code: newHighlighter(p, l.syntax), gapIndexes: map[*gap]int{}, linked: map[int]bool{},
		testSets: testSets{names: names, indexes: map[[3]string]int{}},
	}
	for _, line := range l.lines {
		for _, g := range line.gaps {
			w.gapIndexes[g] = len(w.gapIndexes)
		}
	}
	for _, at := range view.places {
		w.linked[at.first] = true
	}
	p.printf(`<div class="source" role="group" aria-label="Source of %s">`+"\n", l.path)
	for _, lines := range l.stretches() {
		w.stretch(lines)
		if !lines.folded {
			view.linesInView += lines.size()
		}
	}
	p.printf(`</div><data value="%s"></data>`, string(budget.JSON(w.testSets.all)))
	_ = p.Flush() // a Buffer never fails
	view.markup, view.hasGaps = markup.Bytes(), len(w.gapIndexes) > 0
	return view
}

func (w *sourceWriter) stretch(lines stretch) {
	if lines.folded {
		gapCount := 0
		for _, line := range w.lines[lines.first : lines.last+1] {
			gapCount += len(line.gaps)
		}
		w.printf(`<details class="fold"><summary>%s</summary>`+"\n", english.List(
			"Lines "+lineRange(lines.first, lines.last), english.Counted(gapCount, "other gap")))
	}
	for number := lines.first; number <= lines.last; number++ {
		w.line(number)
	}
	if lines.folded {
		w.WriteString("</details>")
	}
}

// line writes its own values without printf, since it is most of a page.
func (w *sourceWriter) line(number int) {
	line := &w.lines[number]
	// The keys for the next gap stop at what the first screen lists, and at every gap of a file that is read whole.
	isStop := w.linked[number] || !w.narrowed && len(line.gaps) > 0
	w.WriteString(`<div class="line` + onlyIf(line.state != "", " ") + string(line.state) +
		onlyIf(line.changed, " changed") + onlyIf(isStop, " stop") + `"`)
	if w.linked[number] { // for a reader without scripts
		w.printf(` id="%s:%d"`, anchor(w.path), number)
	}
	if len(line.reasons) > 0 {
		indexes := make([]string, len(line.reasons))
		for i, reason := range line.reasons {
			indexes[i] = strconv.Itoa(w.gapIndexes[reason])
		}
		w.WriteString(` data-why="` + strings.Join(indexes, " ") + `"`)
	}
	if line.detail != "" {
		w.printf(` title="%s"`, line.detail)
	}
	if !line.tests.isEmpty() {
		w.WriteString(` data-by="` + strconv.Itoa(w.testSets.indexOf(line.tests)) + `"`)
	}
	w.WriteString("><b>" + strconv.Itoa(number) + "</b>")
	if line.hits != "" {
		w.WriteString("<small>" + line.hits + "</small>")
	}
	w.WriteString("<code>")
	from := w.source.Offset(istanbul.Position{Line: number})
	w.code.write(from, from+len(w.source.Line(number)))
	w.WriteString("</code>")
	for _, g := range line.gaps {
		w.WriteString(`<p class="gap">`)
		w.words(g.text)
		w.WriteString("</p>")
	}
	w.WriteString("</div>\n")
}
