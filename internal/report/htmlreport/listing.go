package htmlreport

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

const (
	// contextLines stay in view around a change, as in a diff.
	contextLines = 3
	// shortestFold is the fewest lines that are worth a click.
	shortestFold = 4
)

// state is what a line comes to. It is the line's class, which page.js puts into words. The empty one does not count.
type state string

const (
	covered   state = "covered"
	partial   state = "partial"
	uncovered state = "uncovered"
	// startsGap is a line that does not count itself, such as the head of a function that was never called.
	startsGap state = "starts-gap"

	checked       state = "checked"
	partlyChecked state = "partly-checked"
	unchecked     state = "unchecked"
)

// listing is a source file with all that the page says of its lines.
type listing struct {
	path   string
	source *gaps.Source
	syntax *syntax.File
	lines  []line // by number, so the first is not used
	// narrowed is set if the reader has come for the lines that are changed or lost, and not for the whole file.
	narrowed bool
}

type line struct {
	state   state
	changed bool
	hits    string
	// detail is a further sentence for the bar.
	detail string
	// gaps are written below the line. Its reasons are those, and the gaps on other lines that it is a part of.
	gaps, reasons []*gap
	tests         lineTests
}

// gap is a sentence on something that the tests leave out.
type gap struct {
	line int
	text string
	// listed is set if it belongs on the first screen even where no line has changed.
	listed bool
}

// place is a run of lines that the first screen lists.
type place struct {
	path        string
	first, last int
	reasons     []string
}

// newListing takes a nil change for a file that has none.
func newListing(path string, source *gaps.Source, parsed *syntax.File, changed *gitdiff.File) *listing {
	l := &listing{path: path, source: source, syntax: parsed, lines: make([]line, source.LineCount()+1)}
	for number := 1; changed != nil && number < len(l.lines); number++ {
		l.lines[number].changed = changed.Touches(number)
	}
	return l
}

// at returns a line that is shown nowhere for a number that the source lacks.
func (l *listing) at(number int) *line {
	if number < 1 || number >= len(l.lines) {
		return &line{}
	}
	return &l.lines[number]
}

// gapAt puts a sentence below a line, unless it is there already.
func (l *listing) gapAt(number int, text string) *gap {
	number = min(max(number, 1), l.source.LineCount())
	on := l.at(number)
	if i := slices.IndexFunc(on.gaps, func(g *gap) bool { return g.text == text }); i >= 0 {
		return on.gaps[i]
	}
	added := &gap{line: number, text: text}
	on.gaps = append(on.gaps, added)
	on.addReason(added)
	return added
}

func (l *line) addReason(reason *gap) {
	if !slices.Contains(l.reasons, reason) {
		l.reasons = append(l.reasons, reason)
	}
}

// listedReasons are those for which the line is on the first screen.
func (l *line) listedReasons() (listed []*gap) {
	for _, reason := range l.reasons {
		if l.changed || reason.listed {
			listed = append(listed, reason)
		}
	}
	return listed
}

// places returns one for each gap in each hunk, in order. Gaps that begin on one line share theirs.
func (l *listing) places() (places []place) {
	type gapInHunk struct {
		*gap
		hunk int
	}
	indexes, hunk := map[gapInHunk]int{}, 0
	for number, line := range l.lines {
		if !line.changed {
			hunk++
		}
		for _, reason := range line.listedReasons() {
			key := gapInHunk{reason, hunk}
			if reason.listed {
				key.hunk = 0
			}
			if _, known := indexes[key]; !known {
				if len(places) == 0 || places[len(places)-1].first != number {
					places = append(places, place{path: l.path, first: number})
				}
				last := len(places) - 1
				indexes[key], places[last].reasons = last, append(places[last].reasons, reason.text)
			}
			places[indexes[key]].last = number
		}
	}
	return places
}

// stretch is lines that are all in view at first, or all folded.
type stretch struct {
	first, last int
	folded      bool
}

func (s stretch) size() int { return s.last - s.first + 1 }

// stretches folds what is far from every changed line, listed line, and sentence that explains one.
func (l *listing) stretches() (all []stretch) {
	count := l.source.LineCount()
	inView := make([]bool, count+1)
	show := func(number int) {
		for n := max(number-contextLines, 1); n <= min(number+contextLines, count); n++ {
			inView[n] = true
		}
	}
	for number, line := range l.lines {
		if line.changed {
			show(number)
		}
		for _, reason := range line.listedReasons() {
			show(number)
			show(reason.line)
		}
	}
	if !l.narrowed || !slices.Contains(inView, true) {
		return []stretch{{first: 1, last: count}}
	}
	for number := 1; number <= count; number++ {
		if number == 1 || inView[number] != inView[number-1] {
			all = append(all, stretch{first: number})
		}
		last := &all[len(all)-1]
		last.last = number
		last.folded = !inView[number] && last.size() >= shortestFold
	}
	return all
}
