package gaps

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Find returns a file's gaps, the largest gain first. Whatever lies inside a gap is part of it, and no gap of its
// own. The file's path tells its language: JavaScript, TypeScript, JSX, Vue, Svelte or Astro.
func Find(file *istanbul.File, source *Source) []Gap {
	r := newReader(file, source)
	roots := r.outermost(r.misses())
	if r.neverLoaded(roots) {
		return []Gap{r.fileGap(roots)}
	}
	found := make([]Gap, len(roots))
	for i, root := range roots {
		found[i] = r.gap(root)
	}
	slices.SortStableFunc(found, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(b.Gain.Size(), a.Gain.Size()), cmp.Compare(a.Line, b.Line))
	})
	return found
}

// reader reads one file's coverage against its source.
type reader struct {
	*tokens
	file      *istanbul.File
	byLine    bool
	functions []*function
	ran       []int // where each statement that ran starts, in order
	// markCounted is set if the columns of the first line count a byte order mark, which depends on the transforms.
	markCounted bool
	// These are worked out on first use.
	names    func() names
	bestUses func(declaration) []int
	wayTo    func(declaration) way
}

func newReader(file *istanbul.File, source *Source) *reader {
	r := &reader{tokens: parse(file.Path, source), file: file, byLine: file.CountsLines()}
	r.names, r.bestUses, r.wayTo = sync.OnceValue(r.indexNames), sets.Memoize(r.findBestUses), sets.Memoize(r.findWay)
	without := r.alignedOnFirstLine()
	r.markCounted = true
	r.markCounted = r.alignedOnFirstLine() > without
	r.functions = r.placeFunctions()
	for _, statement := range file.Statements {
		if statement.Covered() {
			r.ran = append(r.ran, r.span(statement.Range).from)
		}
	}
	slices.Sort(r.ran)
	return r
}

// alignedOnFirstLine counts the statements and arms of the first line that start where a token does.
func (r *reader) alignedOnFirstLine() (count int) {
	tally := func(at istanbul.Range) {
		if at.Start.Line == 1 && r.at(r.Find(r.span(at).from)).from == r.span(at).from {
			count++
		}
	}
	for _, statement := range r.file.Statements {
		tally(statement.Range)
	}
	for _, branch := range r.file.Branches {
		for _, arm := range branch.Arms {
			tally(arm.Range)
		}
	}
	return count
}

func (r *reader) span(at istanbul.Range) span {
	offset := func(p istanbul.Position) int {
		if r.markCounted && p.Line == 1 {
			p.Column--
		}
		return r.source.Offset(p)
	}
	return span{offset(at.Start), max(offset(at.Start), offset(at.End))}
}

// neverLoaded reports whether nothing ran, not even the statements that run on import.
func (r *reader) neverLoaded(roots []*miss) bool {
	runsOnImport := func(m *miss) bool { return m.kind == Lines || r.file.Placeholder }
	return len(r.ran) == 0 && slices.ContainsFunc(roots, runsOnImport) &&
		(r.file.Placeholder || !slices.ContainsFunc(r.file.Functions, istanbul.Function.Covered))
}

func (r *reader) fileGap(roots []*miss) Gap {
	gap := Gap{Kind: File, Text: "nothing in this file ran"}
	whole := span{roots[0].from, roots[0].to}
	for _, root := range roots {
		gap.Gain, gap.Items = gap.Gain.add(root.gain), append(gap.Items, root.items...)
		whole.to = max(whole.to, root.to)
	}
	var names []string
	for _, f := range r.functions {
		if !r.file.Placeholder && f.outer == nil && r.signature(f) != "" && f.named {
			names = append(names, f.signature)
		}
	}
	const named = 8
	if len(names) > named {
		names = append(names[:named], "and "+strconv.Itoa(len(names)-named)+" more")
	}
	if len(names) > 0 {
		gap.Text += "; it has " + strings.Join(names, ", ")
	}
	r.place(&gap, whole.from, whole)
	return gap
}

func (r *reader) gap(m *miss) Gap {
	gap := Gap{Kind: m.kind, Gain: m.gain, Items: m.items}
	within := r.functionAt(m.cause)
	switch {
	case m.function != nil:
		within = m.function.outer
		r.readFunction(m)
	case m.words == nil:
		r.readLines(m)
	}
	gap.Text, gap.Entry = m.words(), r.entry(cmp.Or(m.function, within))
	if within != nil {
		gap.Within = within.Loc
		if context := r.context(within); !strings.HasPrefix(gap.Text, context) {
			gap.Function = context
		}
	}
	gap.When = r.conditionsAt(r.startOfCause(m), mostExits)
	r.addWayIn(&gap, cmp.Or(m.function, within))
	shown := m.shown
	switch {
	case m.condition != nil && m.empty(): // no code belongs to the missing else
		shown = r.between(m.condition.first-2, m.condition.last+1)
	case shown.empty():
		shown = r.inner(m.span)
	}
	if m.condition != nil && strings.Contains(r.phrase(m.condition.first-2, m.condition.last+1), budget.Ellipsis) {
		shown.from = min(shown.from, m.cause)
	}
	r.place(&gap, m.cause, shown)
	return gap
}

// startOfCause returns the first token of what a gap's own words speak of.
func (r *reader) startOfCause(m *miss) int {
	if m.operator > 0 {
		return r.leftOf(m.operator)
	}
	return r.Find(m.cause)
}

func (r *reader) place(gap *Gap, cause int, shown span) {
	gap.Line = max(r.source.lineAt(cause), 1)
	gap.EndLine = max(r.source.lineAt(shown.to-1), gap.Line)
	gap.Code, gap.MoreCode = r.code(shown)
}

func (r *reader) readFunction(m *miss) {
	f := m.function
	m.cause, m.shown = f.whole.from, r.inner(f.body)
	m.words = func() string { return r.signature(f) + " was never called" }
	switch class := r.ownerOf(r.classEnding(f.body)); {
	case r.isMarkup(r.Find(f.body.from)):
		m.words = func() string { return r.wordMarkup(f.body.from) }
	case f.synthetic && class != "":
		m.words = func() string { return "the fields of " + class + " were never initialised" }
	}
}

// readLines words code by what comes before it.
func (r *reader) readLines(m *miss) {
	first := r.Find(m.cause)
	if r.isMarkup(first) {
		m.words = func() string { return r.wordMarkup(m.cause) }
		return
	}
	if m.kind == Lines {
		first = r.statementStart(first)
		m.from = min(m.from, r.at(first).from)
		m.cause = m.from
	}
	switch keyword, previous := r.bodyOwner(first), r.previousStatement(first); {
	case r.isField(first):
		m.words = func() string { return "the field " + r.fieldName(first) + " was never initialised" }
	case m.kind == Lines && keyword != none:
		m.cause = r.at(keyword).from
		m.words = func() string { return r.wordBody(keyword) }
	case r.byLine && r.Is(first-1, "{") && r.Is(first-2, "=>"): // V8 lists only the functions that have a name
		m.words = func() string {
			body := r.between(first-1, r.Closer(first-1))
			arrow := &function{params: r.paramsBefore(first - 1), body: body, outer: r.functionAt(m.cause)}
			return r.signature(arrow) + " was never called"
		}
	case previous != none && r.startsLine(first):
		m.words = func() string { return "nothing ran after " + r.quoteLine(previous) }
	default:
		m.words = func() string { return r.quoteLine(first) + " never ran" }
	}
}

// previousStatement returns the first token of the last statement that ran before a token, in its block, or none.
func (r *reader) previousStatement(next int) int {
	block := r.Parent(next)
	end, _ := slices.BinarySearch(r.ran, r.at(next).from)
	for _, offset := range slices.Backward(r.ran[max(end-maxWalk, 0):end]) {
		first := r.Find(offset)
		if first > block && r.Parent(first) == block && !r.isMarkup(first) && !r.Is(first, "}") {
			return r.statementStart(first)
		}
	}
	return none
}
