package gaps

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/jslex"
)

// signature returns a function's name and the names of its parameters: "total(items, coupon)".
func (r *reader) signature(f *function) string {
	if f.signature != "" {
		return f.signature
	}
	switch {
	case r.isMarkup(r.find(f.body.from)):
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
	if arrow := !r.is(f.params, "(") || r.is(r.bodyAfter(f.params)-1, "=>") && !r.isKey(before); !arrow && r.isKey(before) {
		return r.memberName(r.opener(before), before), true
	}
	for r.is(before, "async", "function", "*") {
		before--
	}
	for r.is(before, "(") && !r.isCall(before) {
		if r.is(r.closer(before)+1, "(") {
			return "an immediately called function", false
		}
		before--
	}
	switch list := r.at(before + 1).parent; {
	case r.is(before, "="):
		return r.assignedName(before), true
	case r.is(before, "{") && r.is(before-1, "="): // a JSX attribute
		return r.text(before - 2), true
	case r.is(before, ":") && r.is(r.opener(before-1)-1, "{", ","):
		return r.memberName(r.opener(before-1), before-1), true
	case r.is(before, "default"):
		return "the default export", false
	case r.is(before, "=>", "return") && f.outer != nil:
		if outer := r.signature(f.outer); f.outer.named {
			return outer, true
		}
		return "the returned function", false
	case r.is(before, "(", ",") && r.isCall(list):
		return r.callbackName(list), false
	}
	return "an anonymous function", false
}

// isKey reports whether a token ends the name of a function or method.
func (t *tokens) isKey(i int) bool {
	return t.is(i, "]") || t.at(i).kind == jslex.String ||
		t.isName(i) && !t.is(i, "function", "async") && (!t.is(i, "return", "default", "await", "yield") || t.is(i-1, "async", ",", "}"))
}

// isCall reports whether a token opens the arguments of a call.
func (t *tokens) isCall(i int) bool {
	callee := t.beforeTypeArguments(i - 1)
	return t.is(i, "(") && (t.is(callee, ")", "]", "?.") || t.at(callee).kind == jslex.Name || t.is(callee, "super"))
}

// beforeTypeArguments skips the <…> that ends at a token, if there is one.
func (t *tokens) beforeTypeArguments(last int) int {
	if t.angles(last) >= 0 {
		return last
	}
	depth := 0
	first := t.backUntil(last, func(i int) bool {
		depth += t.angles(i)
		return depth == 0
	})
	return first - 2
}

func (t *tokens) callbackName(arguments int) string {
	callee := t.beforeTypeArguments(arguments - 1)
	for t.is(callee, ")") { // create()(…)
		callee = t.beforeTypeArguments(t.opener(callee) - 1)
	}
	if t.is(callee, "?.") {
		callee--
	}
	name := t.phrase(t.opener(callee), callee)
	if t.at(arguments+1).kind == jslex.String {
		name += "(" + t.phrase(arguments+1, arguments+1) + ")"
	}
	return "the `" + name + "` callback"
}

// assignedName returns what is given a value by an equals sign, without its type.
func (t *tokens) assignedName(equals int) string {
	first := t.bindingBefore(equals)
	last := t.onUntil(first, func(i int) bool { return t.is(i, ":", "?", "!", "=") })
	return t.memberName(first, last)
}

// bindingBefore returns the first token of the variable, field or parameter before an equals sign.
func (t *tokens) bindingBefore(equals int) int {
	depth := 0
	return t.backUntil(equals-1, func(i int) bool {
		if depth == 0 && i < equals-1 && t.startsLine(i+1) && !t.is(i+1, "|", "&") && !t.is(i, ":") {
			return true
		}
		depth += t.angles(i)
		return depth == 0 && (t.is(i, ",", ";", "=", "const", "let", "var", "else", "return") || i < equals-1 && t.isModifier(i))
	})
}

func (t *tokens) isModifier(i int) bool {
	return t.is(i, "public", "private", "protected", "readonly", "static", "override") && t.isName(i+1) && !t.is(i-1, ":")
}

// memberName puts the name of its class or object, if it has one, before the name from first to last.
func (t *tokens) memberName(first, last int) string {
	name := t.phrase(first, last)
	if t.is(first-1, "function") || t.is(first-2, "function") {
		return name
	}
	owner := t.ownerOf(t.at(first).parent)
	switch {
	case name == "constructor" && owner != "":
		return "new " + owner
	case owner != "" && !t.is(first, "["):
		owner += "."
	}
	if t.is(first-1, "get", "set") {
		return t.text(first-1) + " " + owner + name
	}
	return owner + name
}

func (t *tokens) ownerOf(brace int) string {
	if !t.is(brace, "{") {
		return ""
	}
	if t.is(brace-1, "=") {
		if first := t.bindingBefore(brace - 1); t.is(first-1, "const", "let", "var") {
			return t.phrase(first, first)
		}
		return ""
	}
	switch header := t.classOf(brace) + 1; {
	case header-1 == none:
		return ""
	case header < brace && !t.is(header, "extends", "implements", "<"):
		return t.phrase(header, header)
	case t.is(header-2, "="):
		return t.phrase(header-3, header-3)
	}
	return ""
}

// classOf returns the class keyword that a brace opens the body of, or none.
func (t *tokens) classOf(brace int) int {
	keyword := t.backUntil(brace-1, func(i int) bool {
		return t.is(i, "class", ";", "=>", "function") || t.is(i, "}") && t.startsLine(i+1) && !t.is(i+1, ">", ",")
	}) - 1
	if !t.is(brace, "{") || !t.is(keyword, "class") {
		return none
	}
	return keyword
}

// isField reports whether a token stands directly in the body of a class.
func (t *tokens) isField(i int) bool { return t.classOf(t.at(i).parent) != none }

func (t *tokens) fieldName(first int) string {
	for t.isModifier(first) {
		first++
	}
	return t.memberName(first, t.closer(first))
}

// parameterNames lists parameters, or the members of a pattern, without types and defaults.
func (t *tokens) parameterNames(list int) string {
	if t.closer(list) == list {
		return t.phrase(list, list)
	}
	var names []string
	for first := list + 1; first < t.closer(list) && len(names) < quoteBytes; {
		depth := 0
		last := t.onUntil(first, func(i int) bool {
			depth += t.angles(i)
			return depth <= 0 && t.is(i, ",")
		})
		if name := t.parameterName(first, list); name != "this" {
			names = append(names, name)
		}
		first = last + 2
	}
	return budget.Cut(strings.Join(names, ", "), quoteBytes)
}

func (t *tokens) parameterName(first, list int) string {
	for t.is(first, "@") { // a decorator
		if first += 2; t.is(first, "(") {
			first = t.closer(first) + 1
		}
	}
	for t.isModifier(first) {
		first++
	}
	switch pattern := t.is(first, "{", "[") && t.closer(first) > first; {
	case pattern && t.is(list, "{", "["):
		return "…"
	case pattern && t.is(first, "{"):
		return "{ " + t.parameterNames(first) + " }"
	case pattern:
		return "[" + t.parameterNames(first) + "]"
	case t.is(first, "..."):
		return t.phrase(first, t.closer(first+1))
	case t.is(first, ","):
		return ""
	}
	return t.phrase(first, first)
}
