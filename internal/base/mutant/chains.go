package mutant

import "slices"

var (
	// droppedMethods return something of the kind that they are called on.
	droppedMethods = []string{"charAt", "filter", "reverse", "slice", "sort", "substr", "substring", "toReversed",
		"toSorted", "trim"}
	swappedMethods = bothWays(map[string]string{
		"startsWith": "endsWith", "every": "some", "min": "max", "trimStart": "trimEnd",
		"toLowerCase": "toUpperCase", "toLocaleLowerCase": "toLocaleUpperCase",
		"setFullYear": "setMonth", "setHours": "setMinutes", "setSeconds": "setMilliseconds",
		"setUTCFullYear": "setUTCMonth", "setUTCHours": "setUTCMinutes",
		"setUTCSeconds": "setUTCMilliseconds",
	}, map[string]string{"setDate": "setTime", "setUTCDate": "setTime", "setTime": "setDate"})
)

// bothWays adds each pair, and its reverse, to others.
func bothWays(pairs, others map[string]string) map[string]string {
	for a, b := range pairs {
		others[a], others[b] = b, a
	}
	return others
}

// chainEdits change one link of a chain of members and calls.
func (s *source) chainEdits(n *node) (edits []edit) {
	if n.is("OptionalMemberExpression", "OptionalCallExpression") && n.has(optional) {
		left, plain := n.children[0], ""
		if n.isMember() && !n.has(computed) {
			plain = "."
		}
		if !left.is("NumericLiteral") {
			edits = append(edits, s.copiedEdit(OptionalChain, n, chainAround(n), swap(s.sign("?.", left.To), plain)))
		}
	}
	callee := n.get("callee")
	if !n.isCall() || !callee.isMember() || callee.has(computed) {
		return edits
	}
	object, name := callee.get("object"), callee.get("property")
	if other := swappedMethods[s.text(name)]; other != "" {
		edits = append(edits, edit{Method, n, whole(name, other), s.methodSwitch(callee, other)})
	}
	if slices.Contains(droppedMethods, s.text(name)) && !object.is("Super") {
		dropped := swap(span(object.To, n.To), "")
		if n.is("OptionalCallExpression") || isCalled(n) {
			return append(edits, s.copiedEdit(Method, n, chainAround(n), dropped))
		}
		edits = append(edits, edit{Method, n, dropped, dropSwitch(n, object)})
	}
	return edits
}

// chainAround returns all that a "?." in a link can skip.
func chainAround(link *node) *node {
	for link.isIn("object", "OptionalMemberExpression") || link.isIn("callee", "OptionalCallExpression") ||
		link.parent.is("TSNonNullExpression") {
		link = link.parent
	}
	if up := link.wrapped().parent; up.is("UnaryExpression") && up.word == "delete" {
		return up
	}
	return link
}

// isCalled reports whether an expression is called, so that it also decides what "this" is.
func isCalled(n *node) bool { return n.wrapped().field == "callee" || n.wrapped().field == "tag" }
