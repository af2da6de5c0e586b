package gaps

import (
	"cmp"
	"slices"
)

// miss is one statement, function or arm that never ran. The outermost ones absorb the rest, and become gaps.
type miss struct {
	kind Kind
	span
	// rank decides which of two misses that start together is the outer one.
	rank  int
	gain  Gain
	items []Item
	// cause is the offset that the gap's position names.
	cause int
	// shown is the code to show, if that is not simply the span.
	shown span
	// words is nil if the code's first line must speak for it.
	words func() string

	function  *function  // of a function
	condition *condition // of an arm of an if or a ternary
	operator  int        // of the right side of a logical operator
	labels    []int      // of cases
	// resumes is where the code goes on after an if whose else, written or not, was never taken.
	resumes int
}

const (
	rankArm = iota
	rankStatement
	rankFunction
	rankLast
)

// condition is the tokens of a condition, and the value that it never had.
type condition struct {
	first, last int
	wanted      bool
}

func (m *miss) absorb(inner *miss) {
	if inner.from >= m.to && !m.shown.empty() {
		m.shown.to = inner.to
	}
	m.to = max(m.to, inner.to)
	m.count(inner)
}

// count makes what another miss would gain part of this one's gain.
func (m *miss) count(other *miss) {
	m.gain, m.items = m.gain.add(other.gain), append(m.items, other.items...)
}

// misses returns all that never ran, in source order.
func (r *reader) misses() []*miss {
	misses := r.statementMisses()
	for _, f := range r.functions {
		if !f.Covered() {
			misses = append(misses, &miss{
				kind: Function, span: f.whole, rank: rankFunction, function: f,
				gain: Gain{Functions: 1}, items: []Item{FunctionItem(f.index)},
			})
		}
	}
	for index, branch := range r.file.Branches {
		for i, arm := range branch.Arms {
			if !arm.Covered() {
				m := r.armMiss(branch, i)
				m.items = []Item{ArmItem(index, i)}
				misses = append(misses, m)
			}
		}
	}
	slices.SortStableFunc(misses, func(a, b *miss) int {
		return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.rank, b.rank), cmp.Compare(b.to, a.to))
	})
	return misses
}

func (r *reader) statementMisses() []*miss {
	uncovered := map[int]bool{}
	for _, line := range r.file.LineHits() {
		if !line.Covered() {
			uncovered[line.Line] = true
		}
	}
	var misses []*miss
	for i, statement := range r.file.Statements {
		if !statement.Covered() {
			m := &miss{kind: Lines, span: r.span(statement.Range), rank: rankStatement, gain: Gain{Statements: 1}}
			m.cause, m.items = m.from, []Item{StatementItem(i)}
			if last := r.findLast(m.to); r.byLine && m.contains(r.at(last)) && !r.isMarkup(last) {
				// A line belongs to the range of V8 that holds its end; its indentation may lie outside.
				m.from, m.rank = r.at(last).from, rankLast
			} else if f := r.methodIn(m.span); f != nil {
				m.from, m.rank = f.whole.from, rankLast
			} else if r.isUnmappedBody(m.from) {
				m.rank = rankLast
			}
			if uncovered[statement.Start.Line] {
				m.gain.Lines, uncovered[statement.Start.Line] = 1, false
			}
			misses = append(misses, m)
		}
	}
	return misses
}

// isUnmappedBody reports whether the body of an arrow was placed at an offset where its parameters start.
func (r *reader) isUnmappedBody(offset int) bool {
	f := r.functionAt(offset)
	return f != nil && f.body.from == offset && f.params == r.Find(offset)
}

// methodIn returns the uncalled function that a statement makes a field of a class, or nil.
// The v8 provider counts such a statement with the function's calls.
func (r *reader) methodIn(statement span) *function {
	f := r.functionAt(r.at(r.findLast(statement.to) - 1).from)
	for f != nil && f.outer != nil && statement.holds(f.outer.whole.from) {
		f = f.outer
	}
	if f == nil || f.Covered() || !statement.holds(f.whole.from) || !r.isField(f.params) {
		return nil
	}
	return f
}

// outermost folds each miss into the one that it lies in, or that it follows for the same reason.
func (r *reader) outermost(misses []*miss) []*miss {
	var roots []*miss
	resuming := map[int]*miss{} // by the token after the if
	var open *miss
	for _, m := range misses {
		switch {
		case open != nil && (m.from < open.to || m.from == open.from || r.continues(open, m)):
			open.absorb(m)
		case m.kind == Lines && resuming[r.statementStart(r.Find(m.from))] != nil:
			start := r.statementStart(r.Find(m.from))
			open = resuming[start]
			if open.empty() {
				open.from = r.at(start).from
			}
			open.absorb(m)
		default:
			open, roots = m, append(roots, m)
			if next := r.Find(m.resumes); m.resumes > 0 {
				if r.Is(next, ";") {
					next++
				}
				resuming[next] = m
			}
		}
	}
	return r.withoutImpliedOperands(roots)
}

// continues reports whether next never ran because open never did.
func (r *reader) continues(open, next *miss) bool {
	first := r.Find(next.from)
	switch {
	case len(open.labels) > 0 && len(next.labels) > 0:
		shared := r.onUntil(open.labels[len(open.labels)-1], func(i int) bool { return r.Is(i, ":") })+2 == first
		if shared {
			open.labels = append(open.labels, first)
		}
		return shared
	case open.operator > 0 && next.operator > 0:
		return r.rightOf(open.operator) < next.operator && r.Text(open.operator) == r.Text(next.operator) &&
			r.leftOf(next.operator) == r.leftOf(open.operator)
	case r.byLine && next.kind != Function:
		// V8 splits a range that never ran around the blocks inside it.
		touches := r.Find(min(next.from, next.cause)) <= r.Find(open.to) ||
			r.isMarkup(first) && r.isMarkup(r.Find(open.to))
		return open.kind != Function && len(next.labels) == 0 &&
			(open.holds(next.cause) || touches && next.words == nil && next.kind == open.kind)
	case next.kind == Lines && r.isField(first): // methods may stand between two fields
		return open.kind == Lines && r.statementStart(first) <= r.Find(open.to)+1
	case next.kind == Lines && (open.kind == Lines || open.resumes > 0 && open.to > open.resumes):
		return !r.isMarkup(first) && r.Parent(first) == r.Parent(r.findLast(open.to)) &&
			!r.ranBetween(open.to, next.from)
	}
	return false
}

// ranBetween reports whether a statement that starts between two offsets ran.
func (r *reader) ranBetween(from, to int) bool {
	i, _ := slices.BinarySearch(r.ran, from)
	return i < len(r.ran) && r.ran[i] < to
}

// withoutImpliedOperands folds the b of "if (a && b)" into the arm that needs it, if neither ever ran.
func (r *reader) withoutImpliedOperands(roots []*miss) []*miss {
	needing := map[int]*miss{} // by the first token of the condition
	for _, m := range roots {
		if m.condition != nil {
			needing[m.condition.first] = m
		}
	}
	return slices.DeleteFunc(roots, func(operand *miss) bool {
		if operand.operator <= 0 {
			return false
		}
		arm := needing[r.leftOf(operand.operator)]
		if arm == nil || arm == operand || !r.isNeeded(operand.operator, arm.condition) {
			return false
		}
		words := arm.words
		arm.count(operand)
		arm.words = func() string { return words() + ", as " + r.wordLeft(operand.operator) }
		return true
	})
}

// isNeeded reports whether a condition cannot get its wanted value without the right side of an operator in it.
func (t *tokens) isNeeded(operator int, c *condition) bool {
	needed := "||"
	if c.wanted {
		needed = "&&"
	}
	for steps := 0; t.Is(operator, needed) && operator < c.last && steps < maxWalk; steps++ {
		if operator = t.rightOf(operator) + 1; operator > c.last {
			return true
		}
	}
	return false
}
