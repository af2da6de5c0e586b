package gaps

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// signature returns a function's name and the names of its parameters: "total(items, coupon)".
func (r *reader) signature(f *function) string {
	if f.signature != "" {
		return f.signature
	}
	switch {
	case r.isMarkup(r.Find(f.body.from)):
		f.signature = "`" + r.directiveAt(f.body.from) + "`"
	case f.synthetic:
		f.signature = "the initialiser of a class's fields"
	case f.params == none:
		f.signature = "a function"
		if f.named = f.Name != "" && !strings.HasPrefix(f.Name, "("); f.named {
			f.signature = budget.Cut(f.Name, quoteBytes) + "(…)"
		}
	default:
		var name string
		name, f.named = r.name(f)
		f.signature = budget.Cut(name, 2*quoteBytes)
		if parameters := r.parameterNames(f.params); f.named {
			f.signature += "(" + parameters + ")"
		} else if parameters != "" {
			f.signature += " (" + parameters + ")"
		}
	}
	return f.signature
}

// name reads a function's name from what stands before it. If it has none, name describes it instead.
func (r *reader) name(f *function) (name string, named bool) {
	before := r.beforeTypeArguments(f.params - 1)
	if isArrow := r.Is(r.bodyOf[f.params]-1, "=>"); !isArrow && r.isKey(before) {
		return r.memberName(r.Opener(before), before), true
	}
	for r.Is(before, "async", "function", "*") {
		before--
	}
	for r.Is(before, "(") && !r.isCall(before) {
		if r.Is(r.Closer(before)+1, "(") {
			return "an immediately called function", false
		}
		before--
	}
	switch list := r.Parent(before + 1); {
	case r.Is(before, "="):
		return r.assignedName(before), true
	case r.Is(before, "{") && r.Is(before-1, "="): // a JSX attribute
		return r.Text(before - 2), true
	case r.Is(before, ":") && r.Is(r.Opener(before-1)-1, "{", ","):
		return r.memberName(r.Opener(before-1), before-1), true
	case r.Is(before, "default"):
		return "the default export", false
	case r.Is(before, "=>", "return") && f.outer != nil:
		if outer := r.signature(f.outer); f.outer.named {
			return outer, true
		}
		return "the returned function", false
	case r.Is(before, "(", ",") && r.isCall(list):
		return r.callbackName(list), false
	}
	return "an anonymous function", false
}

// isKey reports whether a token ends the name of a function or method.
func (t *tokens) isKey(i int) bool {
	return t.Is(i, "]") || slices.Contains([]syntax.Kind{syntax.Name, syntax.String, syntax.Number}, t.At(i).Kind)
}

// isCall reports whether a token opens the arguments of a call.
func (t *tokens) isCall(i int) bool {
	callee := t.beforeTypeArguments(i - 1)
	return t.Is(i, "(") && (t.Is(callee, ")", "]", "?.") || t.At(callee).Kind == syntax.Name || t.Is(callee, "super"))
}

// beforeTypeArguments skips the <…> that ends at a token, if there is one.
func (t *tokens) beforeTypeArguments(last int) int {
	if t.Is(last, ">") && t.Opener(last) < last {
		return t.Opener(last) - 1
	}
	return last
}

func (t *tokens) callbackName(arguments int) string {
	callee := t.beforeTypeArguments(arguments - 1)
	for t.Is(callee, ")") { // create()(…)
		callee = t.beforeTypeArguments(t.Opener(callee) - 1)
	}
	if t.Is(callee, "?.") {
		callee--
	}
	name := t.phrase(t.Opener(callee), callee)
	if t.At(arguments+1).Kind == syntax.String {
		name += "(" + t.phrase(arguments+1, arguments+1) + ")"
	}
	return "the `" + name + "` callback"
}

// assignedName returns what is given a value by an equals sign, without its type.
func (t *tokens) assignedName(equals int) string {
	first := t.leftOf(equals)
	last := t.onUntil(first, func(i int) bool { return t.Is(i, ":", "?", "!", "=") })
	return t.memberName(first, last)
}

func (t *tokens) isModifier(i int) bool {
	return t.Is(i, "public", "private", "protected", "readonly", "static", "override") &&
		t.isName(i+1) && !t.Is(i-1, ":")
}

// memberName puts the name of its class or object, if it has one, before the name from first to last.
func (t *tokens) memberName(first, last int) string {
	name := t.phrase(first, last)
	if t.Is(first-1, "function") || t.Is(first-2, "function") {
		return name
	}
	owner := t.ownerOf(t.Parent(first))
	switch {
	case name == "constructor" && owner != "":
		return "new " + owner
	case owner != "" && !t.Is(first, "["):
		owner += "."
	}
	if t.Is(first-1, "get", "set") {
		return t.Text(first-1) + " " + owner + name
	}
	return owner + name
}

func (t *tokens) ownerOf(brace int) string {
	if !t.Is(brace, "{") {
		return ""
	}
	if t.Is(brace-1, "=") {
		if first := t.leftOf(brace - 1); t.Is(first-1, "const", "let", "var") {
			return t.phrase(first, first)
		}
		return ""
	}
	switch header := t.classOf(brace) + 1; {
	case header-1 == none:
		return ""
	case header < brace && !t.Is(header, "extends", "implements", "<"):
		return t.phrase(header, header)
	case t.Is(header-2, "="):
		return t.phrase(header-3, header-3)
	}
	return ""
}

// classOf returns the class keyword that a brace opens the body of, or none.
func (t *tokens) classOf(brace int) int {
	if !t.Is(brace, "{") {
		return none
	}
	return t.Start(brace)
}

// isField reports whether a token stands directly in the body of a class.
func (t *tokens) isField(i int) bool { return t.classOf(t.Parent(i)) != none }

func (t *tokens) fieldName(first int) string {
	for t.isModifier(first) {
		first++
	}
	return t.memberName(first, t.Closer(first))
}

// parameterNames lists parameters, or the members of a pattern, without types and defaults.
func (t *tokens) parameterNames(list int) string {
	if t.Closer(list) == list {
		return t.phrase(list, list)
	}
	var names []string
	for first := list + 1; first < t.Closer(list) && len(names) < quoteBytes; {
		last := t.onUntil(first, func(i int) bool { return t.Is(i, ",") })
		if name := t.parameterName(first, list); name != "this" {
			names = append(names, name)
		}
		first = last + 2
	}
	return budget.Cut(strings.Join(names, ", "), quoteBytes)
}

func (t *tokens) parameterName(first, list int) string {
	for t.Is(first, "@") { // a decorator
		if first += 2; t.Is(first, "(") {
			first = t.Closer(first) + 1
		}
	}
	for t.isModifier(first) {
		first++
	}
	switch pattern := t.Is(first, "{", "[") && t.Closer(first) > first; {
	case pattern && t.Is(list, "{", "["):
		return "…"
	case pattern && t.Is(first, "{"):
		return "{ " + t.parameterNames(first) + " }"
	case pattern:
		return "[" + t.parameterNames(first) + "]"
	case t.Is(first, "..."):
		return t.phrase(first, t.Closer(first+1))
	case t.Is(first, ","):
		return ""
	}
	return t.phrase(first, first)
}
