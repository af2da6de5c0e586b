package patch

import (
	"cmp"
	"slices"
	"sort"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// region is a statement, a function or an arm.
type region struct {
	syntax.Span
	witness
	parent int // the index of the region that is open where this one starts, or -1
}

// regions are sorted so that an inner one follows those around it.
type regions []region

func (m *measurer) findRegions() regions {
	var all regions
	add := func(span syntax.Span, item gaps.Item, covered bool) {
		all = append(all, region{Span: span, witness: witness{item, covered}})
	}
	for i, statement := range m.coverage.Statements {
		add(m.span(statement.Range), gaps.StatementItem(i), statement.Covered())
	}
	for i, function := range m.coverage.Functions {
		// The line on which a function starts belongs to the code around it; later lines of its parameters do not.
		span := m.span(function.Loc)
		if function.Decl.Located() {
			span.From = min(span.From, m.source.Offset(istanbul.Position{Line: function.Decl.Start.Line + 1}))
		}
		add(span, gaps.FunctionItem(i), function.Covered())
	}
	for index, branch := range m.coverage.Branches {
		for i, arm := range branch.Arms {
			add(m.armSpan(branch, i), gaps.ArmItem(index, i), arm.Covered())
		}
	}
	all = slices.DeleteFunc(all, func(r region) bool { return r.To <= r.From })
	slices.SortFunc(all, func(a, b region) int {
		// Of two with one extent, such as a function's last arm and its statement, the uncovered one is the inner.
		return cmp.Or(a.From-b.From, b.To-a.To, rank(b.covered)-rank(a.covered))
	})
	for i := range all {
		all[i].parent = all.around(i-1, all[i].From)
	}
	return all
}

func rank(covered bool) int {
	if covered {
		return 1
	}
	return 0
}

func (m *measurer) span(r istanbul.Range) syntax.Span {
	return syntax.Span{From: m.source.Offset(r.Start), To: m.source.Offset(r.End)}
}

// armSpan mends the first arm of an if, which istanbul places on the whole statement, condition and else included.
func (m *measurer) armSpan(branch istanbul.Branch, arm int) syntax.Span {
	if branch.Type == istanbul.If && branch.Arms[arm].Start == branch.Loc.Start {
		statement, _ := m.Syntax.IfAt(m.source.Offset(branch.Loc.Start))
		return statement.Then
	}
	return m.span(branch.Arms[arm].Range)
}

// at returns the innermost region around an offset, and whether there is one.
func (r regions) at(offset int) (_ witness, found bool) {
	last := sort.Search(len(r), func(i int) bool { return r[i].From > offset }) - 1
	if i := r.around(last, offset); i >= 0 {
		return r[i].witness, true
	}
	return witness{}, false
}

func (r regions) around(i, offset int) int {
	for i >= 0 && r[i].To <= offset {
		i = r[i].parent
	}
	return i
}
