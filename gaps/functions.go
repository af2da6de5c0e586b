package gaps

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// function is an istanbul.Function placed among the tokens.
type function struct {
	istanbul.Function
	// params is the bracket that opens the parameters, or an arrow's only parameter, or none.
	params      int
	whole, body span
	outer       *function
	signature   string // worked out on first use
	named       bool
	// synthetic is set if V8 or a transform made the function up, to initialise the fields of a class.
	synthetic bool
}

// placeFunctions returns the functions in source order, each linked to the one around it.
func (r *reader) placeFunctions() []*function {
	functions := make([]*function, len(r.file.Functions))
	for i, f := range r.file.Functions {
		functions[i] = r.placeFunction(f)
	}
	slices.SortStableFunc(functions, func(a, b *function) int {
		return cmp.Or(cmp.Compare(a.whole.from, b.whole.from), cmp.Compare(b.whole.to, a.whole.to))
	})
	var open *function
	for _, f := range functions {
		for open != nil && !open.whole.holds(f.whole.from) {
			open = open.outer
		}
		if f.outer = open; !f.synthetic {
			open = f
		}
	}
	return functions
}

func (r *reader) placeFunction(f istanbul.Function) *function {
	body := r.span(f.Loc)
	placed := &function{Function: f, params: none, whole: body, body: body, synthetic: strings.HasPrefix(f.Name, "<")}
	first := r.find(body.from)
	switch {
	case r.isMarkup(first) || placed.synthetic:
	case f.Decl == f.Loc: // V8's own range, which takes in the header
		placed.params = r.paramsAfter(first, r.findLast(body.to))
		if start := r.bodyAfter(placed.params); start != none && body.holds(r.at(start).from) {
			placed.body.from = r.at(start).from
		}
	default:
		if placed.params = r.paramsBefore(first); placed.params == none {
			placed.params = r.paramsAfter(r.statementStart(r.find(r.span(f.Decl).from)), first)
		}
		if placed.params != none {
			placed.whole.from = min(body.from, r.at(placed.params).from)
		}
	}
	placed.synthetic = placed.synthetic || placed.params == none && r.classEnding(body) != none
	return placed
}

// classEnding returns the brace of the class in whose body a part of the source ends, or none.
func (t *tokens) classEnding(part span) int {
	last := t.findLast(part.to)
	for _, brace := range []int{t.opener(last), t.at(last).parent} {
		if t.classOf(brace) != none {
			return brace
		}
	}
	return none
}

// paramsBefore finds the parameters of the function whose body begins at a token.
func (t *tokens) paramsBefore(body int) int {
	// With no mapping of its own, the body of a curried arrow falls on the last parameter.
	if list := t.at(body).parent; t.is(list, "(") && t.is(t.closer(list)+1, "=>", ":") && !t.is(body-1, "=>") && !t.is(body, "{") {
		return list
	}
	end := t.outside(body)
	arrow := t.is(end, "=>")
	switch {
	case arrow:
		end--
	case t.is(body, "{"):
		end = body - 1
	default:
		return none
	}
	if t.is(end, ")") && t.holdsParameters(t.opener(end)) {
		return t.opener(end)
	}
	depth := 0
	returnType := t.backUntil(end, func(i int) bool {
		depth += t.angles(i)
		return t.is(i, ")") && t.is(i+1, ":") || t.is(i, "=", ";") || depth == 0 && t.is(i, ",")
	})
	switch {
	case t.is(returnType-1, ")"):
		return t.opener(returnType - 1)
	case arrow && t.isName(end):
		return end
	}
	return none
}

// holdsParameters tells a list of parameters from a type in parentheses.
func (t *tokens) holdsParameters(list int) bool {
	return !t.is(list+1, "(") && !t.is(list+2, "|", "&", "<") && !t.is(list-1, "|", "&")
}

// paramsAfter finds the parameters of the function whose header begins at a token, looking as far as last.
func (t *tokens) paramsAfter(header, last int) int {
	depth := 0
	for i := header; i <= min(last, header+maxWalk) && !t.is(i, ";"); i++ {
		if depth += t.angles(i); depth <= 0 && (t.is(i, "(") || t.isName(i) && t.is(i+1, "=>")) {
			return i
		}
	}
	return none
}

func (t *tokens) bodyAfter(params int) int {
	if params == none {
		return none
	}
	end := 1 + t.onUntil(t.closer(params)+1, func(i int) bool {
		return t.is(i, "=>") || t.is(i, "{") && !t.is(i-1, ":", "<", "|", "&", ",")
	})
	if t.is(end, "=>") {
		return end + 1
	}
	return end
}

// functionAt returns the innermost real function around an offset, or nil.
func (r *reader) functionAt(offset int) *function {
	after := sort.Search(len(r.functions), func(i int) bool { return r.functions[i].whole.from > offset })
	if after == 0 {
		return nil
	}
	f := r.functions[after-1]
	for f != nil && (f.synthetic || !f.whole.holds(offset)) {
		f = f.outer
	}
	return f
}

// context names a function so that it can be found: one with no name of its own is placed in one that has.
func (r *reader) context(f *function) string {
	if f == nil {
		return ""
	}
	signature := r.signature(f)
	for outer, steps := f.outer, 0; !f.named && outer != nil && steps < maxWalk; outer, steps = outer.outer, steps+1 {
		if around := r.signature(outer); outer.named {
			return signature + " in " + around
		}
	}
	return signature
}

func (r *reader) entry(f *function) (name string) {
	for steps := 0; f != nil && steps < maxWalk; f, steps = f.outer, steps+1 {
		if signature := r.signature(f); f.named {
			name, _, _ = strings.Cut(signature, "(")
		}
	}
	return name[strings.LastIndexAny(name, " .")+1:]
}
