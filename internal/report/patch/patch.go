// Package patch decides which of a file's changed lines and branches count, and which of those are covered.
package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// State is how much of a line ran.
type State uint8

// The states of a line. A Partial line ran, with an arm untaken, and counts as covered.
const (
	Uncovered State = iota
	Partial
	Covered
)

// Line is a changed line that counts.
type Line struct {
	Number int
	State  State
}

// Miss is a line or an arm that counts and is not covered.
type Miss struct {
	// Line is the changed line for which it counts.
	Line int
	// Item is what must run to cover it. It is the zero Item where the coverage has nothing that could.
	Item gaps.Item
}

// witness is the statement, function or arm that tells whether a line ran.
type witness struct {
	item    gaps.Item
	covered bool
}

// File is the coverage of a file's changed lines.
type File struct {
	Lines    []Line // in order
	Branches istanbul.Count
	// MissedLines are the uncovered ones of the Lines, in order, and MissedArms the untaken ones of the Branches.
	MissedLines, MissedArms []Miss
	// Hidden counts the changed lines of code that an ignore hint takes out of coverage.
	Hidden int
	// Misnumbered is set if the coverage does not number the lines as the source does, so that none is covered.
	Misnumbered bool

	changed *gitdiff.File
}

// Parsed is a source file whose syntax has been read, so that it can be judged by any number of coverages.
type Parsed struct {
	Syntax *syntax.File

	source *gaps.Source
	roles  syntax.Lines
	hinted []syntax.Span // sorted by their start
}

// Parse reads a source in the language that its path tells.
func Parse(path string, source *gaps.Source) *Parsed {
	p := &Parsed{Syntax: syntax.Parse(path, source.Text()), source: source}
	p.roles = p.Syntax.Lines()
	p.hinted = p.Syntax.Hinted(p.roles)
	slices.SortFunc(p.hinted, func(a, b syntax.Span) int { return a.From - b.From })
	return p
}

// measurer holds what is known of one file.
type measurer struct {
	*Parsed
	coverage *istanbul.File
	changed  *gitdiff.File
	// byLine is set for Vitest 3's v8 provider, which knows no syntax and makes a statement of each line.
	byLine   bool
	starting map[int]witness // for each line on which statements start, one that ran or else the first
	regions  regions
	hidden   map[int]bool
}

func (p *Parsed) newMeasurer(coverage *istanbul.File, changed *gitdiff.File) *measurer {
	m := &measurer{Parsed: p, coverage: coverage, changed: changed}
	m.byLine = coverage.CountsLines()
	m.starting = map[int]witness{}
	for i, statement := range coverage.Statements {
		if _, known := m.starting[statement.Start.Line]; !known || statement.Covered() {
			m.starting[statement.Start.Line] = witness{gaps.StatementItem(i), statement.Covered()}
		}
	}
	m.hidden = m.hiddenLines()
	return m
}

// Measure judges the changed lines of a file by its coverage.
func Measure(coverage *istanbul.File, source *gaps.Source, changed *gitdiff.File) File {
	return Parse(cmp.Or(changed.Path, coverage.Path), source).measure(coverage, changed)
}

// Whole judges every line by a coverage, as if all were changed.
func (p *Parsed) Whole(coverage *istanbul.File) File {
	return p.measure(coverage, &gitdiff.File{Whole: true})
}

func (p *Parsed) measure(coverage *istanbul.File, changed *gitdiff.File) File {
	if isMisnumbered(coverage, p.source) {
		file := p.unmeasured(changed)
		file.Misnumbered = len(file.Lines) > 0
		return file
	}
	m := p.newMeasurer(coverage, changed)
	if !m.byLine {
		m.regions = m.findRegions()
	}
	file := m.lines(m.state)
	m.addBranches(&file)
	return file
}

// isMisnumbered reports whether Vitest 3's v8 provider measured a file in which a line ends with CR alone.
// It ends lines at LF only, so its counts land on the wrong lines, or on none.
func isMisnumbered(coverage *istanbul.File, source *gaps.Source) bool {
	isEmpty := len(coverage.Statements)+len(coverage.Functions) == 0
	text := source.Text()
	return (coverage.CountsLines() || coverage.Placeholder || isEmpty) &&
		strings.Count(text, "\r") > strings.Count(text, "\r\n")
}

// Unmeasured judges the changed lines of a file that has no coverage: all of its code is uncovered.
func Unmeasured(source *gaps.Source, changed *gitdiff.File) File {
	return Parse(changed.Path, source).unmeasured(changed)
}

func (p *Parsed) unmeasured(changed *gitdiff.File) File {
	m := p.newMeasurer(&istanbul.File{}, changed)
	return m.lines(func(number int) (_ witness, counts bool) {
		return witness{}, m.roles.Line(number).Role == syntax.Code && !m.hidden[number]
	})
}

func (m *measurer) lines(state func(number int) (_ witness, counts bool)) File {
	file := File{changed: m.changed}
	for number := 1; number <= m.source.LineCount(); number++ {
		if !m.changed.Touches(number) {
			continue
		}
		switch w, counts := state(number); {
		case counts && w.covered:
			file.Lines = append(file.Lines, Line{number, Covered})
		case counts:
			file.Lines = append(file.Lines, Line{number, Uncovered})
			file.MissedLines = append(file.MissedLines, Miss{number, w.item})
		case m.hidden[number]:
			file.Hidden++
		}
	}
	return file
}

func (m *measurer) state(number int) (w witness, counts bool) {
	line := m.roles.Line(number)
	w, startsStatement := m.starting[number]
	switch {
	case startsStatement && !m.byLine:
		// The provider parsed the file, so its word holds, but for a source map's stray position.
		return w, line.Role != syntax.Closing
	case line.Role != syntax.Code:
		return witness{}, false
	case startsStatement:
		return w, true
	case m.hidden[number]:
		return witness{}, false
	case m.byLine: // inside a long string, only the first line is a statement
		w, counts = m.starting[m.roles.At(line.Anchor)]
		return w, counts
	}
	if w, counts = m.regions.at(line.Anchor); counts && line.Decider != line.Anchor {
		w, _ = m.regions.at(line.Decider)
	}
	return w, counts
}

// hiddenLines returns the lines of code under a hint. A hint reaches no further than the next thing that is
// counted, since it may be meant for the other provider, or the bundler may have dropped it.
func (m *measurer) hiddenLines() map[int]bool {
	var counted []int
	for _, statement := range m.coverage.Statements {
		counted = append(counted, m.source.Offset(statement.Start))
	}
	if !m.byLine {
		for _, function := range m.coverage.Functions {
			counted = append(counted, m.source.Offset(function.Decl.Start))
		}
	}
	slices.Sort(counted)

	hidden := map[int]bool{}
	reached := 0
	for _, span := range m.hinted {
		if next, _ := slices.BinarySearch(counted, span.From); next < len(counted) {
			span.To = min(span.To, counted[next])
		}
		last := m.roles.At(span.To - 1)
		for number := max(m.roles.At(span.From), reached); span.From < span.To && number <= last; number++ {
			line := m.roles.Line(number)
			if line.Role == syntax.Code && span.From <= line.Anchor && line.Anchor < span.To {
				hidden[number] = true
			}
			reached = number
		}
	}
	return hidden
}

// Count returns how many of the lines are covered.
func (f File) Count() istanbul.Count {
	count := istanbul.Count{Total: len(f.Lines)}
	for _, line := range f.Lines {
		if line.State != Uncovered {
			count.Covered++
		}
	}
	return count
}

// Runs returns the runs of lines in a state, each as its first and last line.
// A run may span lines that do not count, but holds changed lines only.
func (f File) Runs(state State) [][2]int {
	runs := [][2]int{}
	for i, line := range f.Lines {
		switch {
		case line.State != state:
		case i > 0 && f.Lines[i-1].State == state && f.allChanged(f.Lines[i-1].Number, line.Number):
			runs[len(runs)-1][1] = line.Number
		default:
			runs = append(runs, [2]int{line.Number, line.Number})
		}
	}
	return runs
}

func (f File) allChanged(from, to int) bool {
	for from <= to && f.changed.Touches(from) {
		from++
	}
	return from > to
}
