package mutant

import (
	"slices"
	"strings"
)

// removals take statements away.
func (s *source) removals(n *node) []edit {
	switch {
	case n.is("BlockStatement") && n.get("body") != nil:
		return s.emptiedBlock(n)
	case n.isIn("body", "ArrowFunctionExpression") && !n.is("BlockStatement"):
		if s.text(n) != "undefined" && !s.onlyLogs(n) {
			return []edit{s.valueEdit(Arrow, n, "undefined")}
		}
	case n.is("SwitchCase") && n.get("consequent") != nil:
		return s.emptiedCase(n)
	case n.is("ExpressionStatement"):
		call := n.get("expression").bare()
		if call.is("AwaitExpression") {
			call = call.get("argument").bare()
		}
		if call.isCall() && !call.get("callee").is("Super") && !isAloneInBlock(n) && !s.isForCompiler(call) {
			return []edit{{Call, n, whole(n, ";"), statementSwitch(n)}}
		}
	case n.is("ThrowStatement") && !isAloneInBlock(n):
		return []edit{{Call, n, whole(n, ";"), statementSwitch(n)}}
	}
	return nil
}

// isForCompiler reports whether a call means something to a compiler or a bundler, and so must stay as it is.
func (s *source) isForCompiler(call *node) bool {
	name := s.dotted(call.get("callee"))
	return s.isMacro(call) || name == "defineExpose" || loader.MatchString(name)
}

// isAloneInBlock reports whether to remove a statement is the same as to empty its block.
func isAloneInBlock(n *node) bool {
	return n.parent.is("BlockStatement") && len(n.parent.children) == 1
}

func (s *source) emptiedBlock(n *node) []edit {
	e := edit{kind: Block, node: n, changes: whole(n, "{}")}
	switch {
	case n.parent.isFunction():
		// A constructor that does not call super always throws, which says nothing of the tests.
		callsSuper := n.parent.word == "constructor" &&
			n.holds(func(in *node) bool { return in.is("Super") && in.field == "callee" }, nil)
		if callsSuper || s.onlyLogs(n) {
			return nil
		}
		e.patches = bodySwitch(n)
	case !declaresVar(n):
		e.patches = blockSwitch(n, n.Span)
	case n.closest((*node).isFunction) == nil: // The module may export the variable.
		return nil
	}
	return []edit{e}
}

func (s *source) emptiedCase(n *node) []edit {
	statements := n.list("consequent")
	isLast := n == n.parent.children[len(n.parent.children)-1]
	if isLast && statements[0].is("BreakStatement") && len(statements[0].children) == 0 {
		return nil
	}
	head := n.From
	if test := n.get("test"); test != nil {
		head = test.To
	}
	e := edit{kind: Condition, node: n, changes: swap(span(s.sign(":", head).To, n.To), "")}
	// The other cases can see what this one declares.
	declares := func(statement *node) bool { return strings.HasSuffix(statement.kind, "Declaration") }
	if !declaresVar(n) && !slices.ContainsFunc(statements, declares) {
		e.patches = blockSwitch(n, span(statements[0].From, n.To))
	}
	return []edit{e}
}

// declaresVar reports whether a node declares a variable that code outside it can see.
func declaresVar(n *node) bool {
	return n.holds(func(in *node) bool { return in.is("VariableDeclaration") && in.word == "var" }, (*node).isFunction)
}
