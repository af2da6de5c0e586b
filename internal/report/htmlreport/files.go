package htmlreport

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// A browser's time goes into making elements and laying them out, so a page starts with a bounded number of both.
const (
	// mostOpenLines are in view in the files that are open at first.
	mostOpenLines = 2000
	// mostBuiltLines are elements from the start. Later files are in a noscript element, which is mere text to a
	// browser that runs scripts, until page.js builds one that is opened.
	mostBuiltLines = 10_000
)

// fileList is the main part of a page.
type fileList struct {
	legend   []legendItem
	sections []section
	tests    testNames
	// stateless is what the bar says of a line that has no state.
	stateless string
}

type legendItem struct {
	class state
	words string
}

// section is files whose rows have the same figures.
type section struct {
	// noun names one of its files, and remark follows their count.
	noun, remark string
	files        []*file
}

func worstFirst(files int) string { return onlyIf(files > 1, ", worst first") }

type file struct {
	path string
	tags []tag
	// share is drawn as a bar, unless it is empty.
	share   report.Count
	figures []figure
	advice  advice
	// opens is set if the reader has come for this file.
	opens bool
	// list reads the source. It is nil if there is nothing to show, and returns nil if the source is not to be had.
	list func() *listing
	view sourceView
}

// advice is a sentence above a source. If it names a test file, that is how it ends.
type advice struct{ words, testFile string }

// tag is a few words in the colour of a grade.
type tag struct{ words, grade string }

// figure is a value that always stands beside its label, since a row is also read alone, above its source.
type figure struct{ value, label, grade string }

func ratio(count report.Count, label string) figure {
	return figure{fmt.Sprint(count.Covered, "/", count.Total), label, grade(count)}
}

// readSources works in parallel, since scanning the sources is most of a page's time.
func (l *fileList) readSources() {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range l.sections {
		for _, f := range s.files {
			group.Go(func() error {
				f.readSource(l.tests)
				return nil
			})
		}
	}
	_ = group.Wait() // none fails
}

func (f *file) readSource(tests testNames) {
	if f.list == nil {
		return
	}
	if listed := f.list(); listed != nil {
		f.view = newSourceView(listed, tests)
	} else {
		f.advice = advice{words: "The source is missing, or is not the one that was measured."}
	}
}

func (l *fileList) places() (all []place) {
	for _, s := range l.sections {
		for _, f := range s.files {
			all = append(all, f.view.places...)
		}
	}
	return all
}

func (p page) fileList(l *fileList) {
	p.printf(`<main data-tests="%s" data-stateless="%s"><div class="tools">`, string(budget.JSON(l.tests)), l.stateless)
	p.WriteString(`<input type="search" placeholder="Filter files" aria-label="Filter files" autocomplete="off" ` +
		`autocapitalize="off" spellcheck="false" hidden><span class="legend">`)
	for _, item := range l.legend {
		p.printf(`<i class="%s">%s</i> `, string(item.class), item.words)
	}
	p.WriteString(`</span><span class="keys" hidden><kbd>n</kbd> <kbd>p</kbd> gaps · <kbd>j</kbd> <kbd>k</kbd> lines · ` +
		`<kbd>/</kbd> filter</span></div><p class="matches"><span aria-live="polite"></span> ` +
		`<button type="button" hidden>Clear the filter</button></p>` + "\n")
	openLines, builtLines := 0, 0
	for _, s := range l.sections {
		if len(s.files) == 0 {
			continue
		}
		p.printf(`<section><h2><span class="shown"></span>%s<span class="remark">%s</span></h2>`+"\n",
			english.Plural(len(s.files), s.noun), s.remark)
		for _, f := range s.files {
			isOpen := f.opens && (openLines == 0 || openLines+f.view.linesInView <= mostOpenLines) &&
				builtLines < mostBuiltLines
			if isOpen {
				openLines += f.view.linesInView
			}
			builtLines += f.view.lines
			p.file(f, isOpen, isOpen || builtLines <= mostBuiltLines)
		}
		p.WriteString("</section>\n")
	}
	p.WriteString("</main>\n")
}

func (p page) file(f *file, isOpen, isBuilt bool) {
	p.printf(`<details class="%s" id="%s"%s><summary><span class="name"><span class="path">%s</span>`,
		classes("file", onlyIf(f.view.hasGaps, "has-gaps")), anchor(f.path), onlyIf(isOpen, " open"), f.path)
	for _, t := range f.tags {
		p.printf(` <span class="tag %s">%s</span>`, t.grade, t.words)
	}
	p.WriteString("</span>")
	if f.share.Total > 0 {
		p.printf(` <span class="share %s">`, grade(f.share))
		p.bar(f.share, 0)
		p.WriteString("</span>")
	}
	for _, shown := range f.figures {
		p.printf(` <span class="figure %s"><b>%s</b> %s</span>`, shown.grade, shown.value, shown.label)
	}
	p.WriteString("</summary>\n")
	if f.advice.testFile != "" {
		p.printf(`<p class="advice">%s <samp>%s</samp>.</p>`, f.advice.words, f.advice.testFile)
	} else if f.advice.words != "" {
		p.printf(`<p class="advice">%s</p>`, f.advice.words)
	}
	if isBuilt || f.view.markup == nil {
		p.Write(f.view.markup)
	} else {
		p.WriteString("<noscript>")
		p.Write(f.view.markup)
		p.WriteString("</noscript>")
	}
	p.WriteString("</details>\n")
}
