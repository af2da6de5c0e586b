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
	index int // in the file's Functions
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
		functions[i].index = i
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
	first := r.Find(body.from)
	switch {
	case r.isMarkup(first) && r.Is(first+1, "script"): // Svelte makes a function of the whole script
		placed.synthetic = true
	case r.isMarkup(first) || placed.synthetic:
	case f.Decl == f.Loc || f.Decl.Start == f.Loc.Start && r.Is(first, "function", "async", "export"):
		// V8's own range takes in the header, and so does one that was mapped by whole lines.
		placed.params = r.paramsAfter(first, r.findLast(body.to))
		if start, found := r.bodyOf[placed.params]; found && body.holds(r.at(start).from) {
			placed.body.from = r.at(start).from
		}
	default:
		if placed.params = r.paramsBefore(first); placed.params == none {
			placed.params = r.paramsAfter(r.statementStart(r.Find(r.span(f.Decl).from)), first)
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
	for _, brace := range []int{t.Opener(last), t.Parent(last)} {
		if t.classOf(brace) != none {
			return brace
		}
	}
	return none
}

// paramsBefore finds the parameters of the function whose body begins at a token, or in the parentheses before it.
func (t *tokens) paramsBefore(body int) int {
	for first, outermost := body, t.outside(body)+1; first >= outermost; first-- {
		if params, found := t.paramsOf[first]; found {
			return params
		}
	}
	// With no mapping of its own, a body falls on the parameters or on the last of them.
	for _, params := range []int{body, t.Parent(body)} {
		if _, found := t.bodyOf[params]; found {
			return params
		}
	}
	return none
}

// paramsAfter finds the parameters of the function whose header begins at a token, looking as far as last.
func (t *tokens) paramsAfter(header, last int) int {
	for i := header; i <= min(last, header+maxWalk) && !t.Is(i, ";"); i++ {
		if _, found := t.bodyOf[i]; found {
			return i
		}
	}
	return none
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

// outermostNamed returns the outermost function with a name that is f or holds it, or nil.
func (r *reader) outermostNamed(f *function) (found *function) {
	for steps := 0; f != nil && steps < maxWalk; f, steps = f.outer, steps+1 {
		if r.signature(f); f.named {
			found = f
		}
	}
	return found
}

func (r *reader) entry(f *function) string {
	if f = r.outermostNamed(f); f == nil {
		return ""
	}
	return bareName(f.signature)
}

// bareName returns "add" for "Cart.add(item)".
func bareName(signature string) string {
	name, _, _ := strings.Cut(signature, "(")
	return name[strings.LastIndexAny(name, " .")+1:]
}
