package mutant

import (
	"fmt"
	"math"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// A switch leaves the original code where it stands, and only puts text around it or in the place of a sign. So lines
// keep their numbers, the switches inside it stay at work, and nesting adds nothing to the size.

const (
	// isActive stands for the call of the switch, until the mutant has a number.
	isActive = Switch + "(#)"
	held     = Switch + ".held"
)

// The layers of text around one node, from the outside in.
const (
	guardLayer = iota
	statementLayer
	valueLayer
	choiceLayer
	operatorLayer
	otherOperatorLayer
	operandLayer
	layers
)

func order(n *node, layer int) int { return 1 + n.depth*layers + layer }

func before(n *node, layer int, text string) Patch {
	return Patch{From: n.From, To: n.From, Order: order(n, layer), Text: text}
}

// after sorts ahead of what opens at the same offset, and from the inside out.
func after(n *node, layer int, text string) Patch {
	return Patch{From: n.To, To: n.To, Order: -order(n, layer), Text: text}
}

func instead(sign syntax.Span, text string) Patch {
	return Patch{From: sign.From, To: sign.To, Order: math.MaxInt32, Text: text}
}

// inParentheses completes patches that put an expression in parentheses. Where semicolons are left out, those would
// join it to the line before or after.
func inParentheses(n *node, patches ...Patch) []Patch {
	if statement := statementStartingAt(n); statement != nil {
		patches = append(patches, before(statement, statementLayer, "0, "))
	}
	if statement := unendedAt(n); statement != nil {
		patches = append(patches, after(statement, statementLayer, ";"))
	}
	return patches
}

// valueSwitch makes "(active ? value : (n))".
func valueSwitch(n *node, value string) []Patch {
	for n.parent.is("TSAsExpression", "TSTypeAssertion") { // Only a literal can be cast to const.
		n = n.parent
	}
	return inParentheses(n, before(n, valueLayer, "("), before(n, choiceLayer, isActive+" ? "+value+" : "),
		after(n, valueLayer, ")"))
}

// maxCopy bounds the code that one switch repeats.
const maxCopy = 500

// copiedEdit is for an edit whose operands cannot be worked out apart from it. Its switch chooses between the
// expression around it and an edited copy of that, on one line.
func (s *source) copiedEdit(kind Kind, n, around *node, changes []change) edit {
	e := edit{kind: kind, node: n, changes: changes}
	needsItsLines := func(in *node) bool {
		return in.is("BlockStatement", "ClassBody", "TSTypeLiteral", "TemplateElement", "StringLiteral", "JSXText") &&
			s.line(in.From) != s.line(in.To)
	}
	if around.To-around.From <= maxCopy && !isCalled(around) && !around.holds(needsItsLines, nil) {
		e.patches = valueSwitch(around, changed(s.flat, around.Span, changes))
	}
	return e
}

// binarySwitch makes "((a, b) => active ? a - b : a + b)((left), (right))". The operands stay outside the arrow, where
// they can await and yield.
func binarySwitch(n *node, sign syntax.Span, other string) []Patch {
	return inParentheses(n,
		before(n, operatorLayer, "((a, b) => "),
		before(n, otherOperatorLayer, fmt.Sprintf("%s ? a %s b : ", isActive, other)),
		before(n, operandLayer, fmt.Sprintf("a %s b)((", n.word)),
		instead(sign, "), ("), after(n, operatorLayer, "))"))
}

// unarySwitch makes "(held = (operand), active ? +held : -held)".
func unarySwitch(n *node, other string) []Patch {
	return inParentheses(n, instead(span(n.From, n.From+len(n.word)), "("+held+" = ("),
		after(n, operatorLayer, fmt.Sprintf("), %s ? %s%s : %s%s)", isActive, other, held, n.word, held)))
}

// stopsAt holds the test by which each logical operator keeps its left side.
var stopsAt = map[string]string{"&&": "!" + held, "||": held, "??": held + " !== null && " + held + " !== void 0"}

// logicSwitch makes "(held = (left), (active ? held : !held) ? held : (right))".
func logicSwitch(n *node, sign syntax.Span, other string) []Patch {
	return inParentheses(n, before(n, operatorLayer, "("+held+" = ("),
		instead(sign, fmt.Sprintf("), (%s ? %s : %s) ? %s : (", isActive, stopsAt[other], stopsAt[n.word], held)),
		after(n, operatorLayer, "))"))
}

// dropSwitch makes "(held = object, active ? held : held.method())".
func dropSwitch(call, object *node) []Patch {
	return inParentheses(call, before(call, operatorLayer, "("+held+" = "),
		after(object, guardLayer, fmt.Sprintf(", %s ? %s : %s", isActive, held, held)), after(call, operatorLayer, ")"))
}

// methodSwitch makes `object[active ? "other" : "name"]`, which keeps "this" and any optional chain.
func (s *source) methodSwitch(member *node, other string) []Patch {
	name := member.get("property")
	patches := []Patch{instead(name.Span, fmt.Sprintf("[%s ? %q : %q]", isActive, other, s.text(name)))}
	if !member.has(optional) {
		patches = append(patches, instead(s.sign(".", member.get("object").To), ""))
	}
	return patches
}

// statementSwitch makes "if (active); else statement", which takes no else that follows.
func statementSwitch(n *node) []Patch {
	return []Patch{before(n, guardLayer, "if ("+isActive+"); else ")}
}

// blockSwitch makes "{if (!active) {statements}}".
func blockSwitch(n *node, statements syntax.Span) []Patch {
	opening := before(n, guardLayer, "{if (!"+isActive+") {")
	opening.From, opening.To = statements.From, statements.From
	return []Patch{opening, after(n, guardLayer, "}}")}
}

// bodySwitch returns at once, which leaves the function's directives and declarations as they are.
func bodySwitch(body *node) []Patch {
	at, text := body.From+len("{"), "if ("+isActive+") return;"
	if directives := body.list("directives"); len(directives) > 0 {
		at, text = directives[len(directives)-1].To, ";"+text
	}
	return []Patch{{From: at, To: at, Text: text}}
}
