package mutant

import (
	"slices"
	"strings"
)

// filler is what an empty string or array is given.
const filler = `"mutant"`

var (
	comparisons = map[string][]string{
		"<": {"<=", ">="}, "<=": {"<", ">"}, ">": {">=", "<="}, ">=": {">", "<"},
		"==": {"!="}, "!=": {"=="}, "===": {"!=="}, "!==": {"==="},
	}
	arithmetic  = map[string]string{"+": "-", "-": "+", "*": "/", "/": "*", "%": "*"}
	logic       = map[string]string{"&&": "||", "||": "&&", "??": "&&"}
	assignments = map[string]string{
		"+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "%=": "*=", "<<=": ">>=", ">>=": "<<=", "&=": "|=", "|=": "&=",
		"&&=": "||=", "||=": "&&=", "??=": "&&=",
	}
	updates = map[string]string{"++": "--", "--": "++"}
	signs   = map[string]string{"+": "-", "-": "+", "~": "", "!": ""}

	// droppedMethods return something of the kind that they are called on.
	droppedMethods = []string{"charAt", "filter", "reverse", "slice", "sort", "substr", "substring", "toReversed",
		"toSorted", "trim"}
	swappedMethods = bothWays(map[string]string{
		"startsWith": "endsWith", "every": "some", "min": "max", "trimStart": "trimEnd",
		"toLowerCase": "toUpperCase", "toLocaleLowerCase": "toLocaleUpperCase",
		"setDate": "setTime", "setFullYear": "setMonth", "setHours": "setMinutes", "setSeconds": "setMilliseconds",
		"setUTCDate": "setTime", "setUTCFullYear": "setUTCMonth", "setUTCHours": "setUTCMinutes",
		"setUTCSeconds": "setUTCMilliseconds",
	})
)

func bothWays(pairs map[string]string) map[string]string {
	both := map[string]string{}
	for a, b := range pairs {
		both[a], both[b] = b, a
	}
	both["setTime"] = "setDate"
	return both
}

// edits returns the edits of one node, without those of the nodes in it.
func (s *source) edits(n *node) []edit {
	return slices.Concat(s.removals(n), s.forcedValues(n), s.operatorEdits(n), s.literalEdits(n), s.chainEdits(n))
}

func (s *source) valueEdit(kind Kind, n *node, value string) edit {
	return edit{kind, n, whole(n, value), valueSwitch(n, value)}
}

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
		if call.isCall() && !call.get("callee").is("Super") && !s.isMacro(call) && !isAloneInBlock(n) &&
			!loader.MatchString(s.dotted(call.get("callee"))) {
			return []edit{{Call, n, whole(n, ";"), statementSwitch(n)}}
		}
	case n.is("ThrowStatement") && !isAloneInBlock(n):
		return []edit{{Call, n, whole(n, ";"), statementSwitch(n)}}
	}
	return nil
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

// forcedValues make a condition always true, or always false.
func (s *source) forcedValues(n *node) (edits []edit) {
	if n.isWrapper() || n.is("BooleanLiteral") {
		return nil
	}
	values, outer := []string{"true", "false"}, n.wrapped()
	isBoolean := n.is("BinaryExpression") && comparisons[n.word] != nil || n.is("LogicalExpression") && n.word != "??"
	switch up := outer.parent; {
	case outer.isIn("test", "WhileStatement", "DoWhileStatement", "ForStatement"):
		values = values[1:]
	case outer.isCondition():
	case !isBoolean:
		return nil
	case up.is("LogicalExpression") && up.word == "&&": // The other value is that of the whole.
		values = values[:1]
	case up.is("LogicalExpression") && up.word == "||", up.is("ExpressionStatement"):
		values = values[1:]
	}
	for _, value := range values {
		edits = append(edits, s.valueEdit(Condition, n, value))
	}
	return edits
}

func (s *source) operatorEdits(n *node) []edit {
	switch n.kind {
	case "BinaryExpression":
		return s.binaryEdits(n)
	case "LogicalExpression":
		return []edit{s.logicEdit(n)}
	case "AssignmentExpression":
		other := assignments[n.word]
		if other != "" && (n.word != "+=" || !isConcatenation(n.get("right"))) {
			return []edit{s.copiedEdit(Assignment, n, n, swap(s.sign(n.word, n.get("left").To), other))}
		}
	case "UpdateExpression":
		from := n.From
		if operand := n.get("argument"); operand.From == n.From {
			from = operand.To
		}
		return []edit{s.copiedEdit(Update, n, n, swap(s.sign(n.word, from), updates[n.word]))}
	case "UnaryExpression":
		if other, found := signs[n.word]; found {
			kind := Unary
			if n.word == "!" {
				kind = Boolean
			}
			// The operand may be on a later line, where a "return" would not see it.
			return []edit{{kind, n, swap(span(n.From, n.get("argument").From), other), unarySwitch(n, other)}}
		}
	}
	return nil
}

func (s *source) binaryEdits(n *node) (edits []edit) {
	kind, others := Comparison, comparisons[n.word]
	if other := arithmetic[n.word]; other != "" && !isConcatenation(n) {
		kind, others = Arithmetic, []string{other}
	}
	for _, other := range others {
		sign := s.sign(n.word, n.get("left").To)
		edits = append(edits, edit{kind, n, swap(sign, other), binarySwitch(n, sign, other)})
	}
	return edits
}

// isConcatenation reports whether an expression is plainly a string.
func isConcatenation(n *node) bool {
	for n = n.bare(); n.is("BinaryExpression") && n.word == "+"; n = n.get("left").bare() {
		if isConcatenation(n.get("right")) {
			return true
		}
	}
	return n.isText()
}

func (s *source) logicEdit(n *node) edit {
	left, other := n.get("left"), logic[n.word]
	sign := s.sign(n.word, left.To)
	changes := swap(sign, other)
	if left.is("LogicalExpression") && left.word != "&&" {
		changes = slices.Concat([]change{insert(left.From, "("), insert(left.To, ")")}, changes)
	}
	if up := n.parent; up.is("LogicalExpression") && up.word != "||" {
		changes = slices.Concat([]change{insert(n.From, "(")}, changes, []change{insert(n.To, ")")})
	}
	return edit{Logic, n, changes, logicSwitch(n, sign, other)}
}

func (s *source) literalEdits(n *node) (edits []edit) {
	text := s.text(n)
	either := func(kind Kind, isEmpty bool, empty, filled string) []edit {
		if isEmpty {
			return []edit{s.valueEdit(kind, n, filled)}
		}
		return []edit{s.valueEdit(kind, n, empty)}
	}
	switch {
	case n.is("BooleanLiteral"):
		return either(Boolean, text == "false", "false", "true")
	case n.isText() && n.field != "quasi":
		return either(String, len(text) == len(`""`), `""`, filler)
	case n.is("ArrayExpression"):
		return either(Array, len(n.children) == 0, "[]", "["+filler+"]")
	case n.is("CallExpression", "NewExpression") && s.text(n.get("callee")) == "Array" && n.get("arguments") != nil:
		return []edit{s.valueEdit(Array, n, "[]")}
	case n.is("ObjectExpression") && len(n.children) > 0 && !s.onlyWordsError(n):
		return []edit{s.valueEdit(Object, n, "{}")}
	case n.is("RegExpLiteral"):
		for _, other := range regExpVariants(text) {
			edits = append(edits, s.valueEdit(RegExp, n, other))
		}
	}
	return edits
}

// onlyWordsError reports whether an object holds nothing but the message of an error.
func (s *source) onlyWordsError(object *node) bool {
	value := object.children[0].get("value")
	return len(object.children) == 1 && value.isText() && s.isMessage(value)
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
