package mutant

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// filler is what an empty string or array is given.
const filler = `"mutant"`

var (
	comparisons = map[string][]string{
		"<": {"<=", ">="}, "<=": {"<", ">"}, ">": {">=", "<="}, ">=": {">", "<"},
		"==": {"!="}, "!=": {"=="}, "===": {"!=="}, "!==": {"==="},
	}
	arithmetic  = map[string]string{"+": "-", "-": "+", "*": "/", "/": "*", "%": "*"}
	bitwise     = map[string]string{"&": "|", "|": "&", "^": "&", "<<": ">>", ">>": "<<", ">>>": ">>"}
	logic       = map[string]string{"&&": "||", "||": "&&", "??": "&&"}
	assignments = map[string]string{
		"+=": "-=", "-=": "+=", "*=": "/=", "/=": "*=", "%=": "*=", "<<=": ">>=", ">>=": "<<=", "&=": "|=", "|=": "&=",
		"^=": "&=", ">>>=": ">>=", "&&=": "||=", "||=": "&&=", "??=": "&&=",
	}
	updates = map[string]string{"++": "--", "--": "++"}
	signs   = map[string]string{"+": "-", "-": "+", "~": "", "!": ""}
)

func (s *source) valueEdit(kind Kind, n *node, value string) edit {
	return edit{kind, n, whole(n, value), valueSwitch(n, value)}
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
		sign, other := s.sign(n.word, n.get("left").To), logic[n.word]
		return []edit{{Logic, n, otherOperator(n, sign, other), logicSwitch(n, sign, other)}}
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
	} else if other := bitwise[n.word]; other != "" {
		kind, others = Bitwise, []string{other}
	}
	for _, other := range others {
		sign := s.sign(n.word, n.get("left").To)
		edits = append(edits, edit{kind, n, otherOperator(n, sign, other), binarySwitch(n, sign, other)})
	}
	return edits
}

// looseOperators bind ever more tightly. All others bind more tightly still, and are swapped for their equals only.
var looseOperators = []string{"??", "||", "&&", "|", "^", "&"}

// otherOperator swaps an operator, with the parentheses that keep its operands its own.
func otherOperator(n *node, sign syntax.Span, other string) []change {
	// The loose operators are associative, so equals need none.
	needsParentheses := func(inner, outer string) bool {
		innerRank, outerRank := slices.Index(looseOperators, inner), slices.Index(looseOperators, outer)
		cannotMix := outer == "??" && (inner == "&&" || inner == "||")
		return innerRank >= 0 && innerRank < outerRank || cannotMix
	}
	around := func(operand *node, changes ...change) []change {
		return slices.Concat([]change{insert(operand.From, "(")}, changes, []change{insert(operand.To, ")")})
	}
	isOperation := func(n *node) bool { return n.is("BinaryExpression", "LogicalExpression") }
	changes := swap(sign, other)
	if left := n.get("left"); isOperation(left) && needsParentheses(left.word, other) {
		changes = append(around(left), changes...)
	}
	if right := n.get("right"); isOperation(right) && needsParentheses(right.word, other) {
		changes = append(changes, around(right)...)
	}
	if isOperation(n.parent) && needsParentheses(other, n.parent.word) {
		changes = around(n, changes...)
	}
	return changes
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
