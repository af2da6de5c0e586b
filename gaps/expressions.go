package gaps

import (
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/jslex"
)

func truth(value bool) string { return strconv.FormatBool(value) }

// endsExpression reports whether no operand of a condition reaches across a token.
func (t *tokens) endsExpression(i int) bool {
	text := t.text(i)
	assigns := t.at(i).kind == jslex.Punctuation && strings.HasSuffix(text, "=") && !t.is(i, "==", "===", "!=", "!==", "<=", ">=")
	return assigns || t.is(i, "?", ":", ",", ";", "=>", "...") ||
		t.is(i, "return", "throw", "yield", "case", "else", "default", "const", "let", "var") && !t.is(i-1, ".", "?.")
}

// endsStatement reports whether a line break after a token stands for a semicolon, or the token ends the header of
// a statement.
func (t *tokens) endsStatement(i int) bool {
	if t.header(i) != none {
		return true
	}
	continues := func(i int) bool { return t.at(i).kind == jslex.Punctuation }
	return t.startsLine(i+1) && (t.is(i, ")", "]", "}") || !continues(i)) && !continues(i+1)
}

// header returns the keyword of the if, loop or catch whose parentheses a token closes, or none.
func (t *tokens) header(closing int) int {
	keyword := t.opener(closing) - 1
	if t.is(keyword, "await") {
		keyword--
	}
	if !t.is(closing, ")") || !t.is(keyword, "if", "for", "while", "catch") || t.is(keyword-1, ".", "?.") {
		return none
	}
	return keyword
}

// leftOf returns the first token of the operand or condition before an operator.
func (t *tokens) leftOf(operator int) int {
	depth := 0
	return t.backUntil(operator-1, func(i int) bool {
		if t.angles(i) < 0 && t.is(i+1, "(") || depth < 0 { // the type arguments of a call
			depth += t.angles(i)
			return false
		}
		return t.endsExpression(i) || i < operator-1 && t.endsStatement(i) || t.is(operator, "&&") && t.is(i, "||", "??")
	})
}

// chainBefore returns the first token of the member accesses and calls before a dot.
func (t *tokens) chainBefore(dot int) int {
	return t.backUntil(dot-1, func(i int) bool {
		return !t.is(i, ".", "?.") && !t.is(i+1, ".", "?.", "(", "[") || t.endsExpression(i) || t.isLogical(i)
	})
}

// rightOf returns the last token of the operand after an operator.
func (t *tokens) rightOf(operator int) int {
	return t.onUntil(operator+1, func(i int) bool {
		return i > operator+1 && (t.endsExpression(i) && !t.is(i, "=>", "=") || t.endsStatement(i-1) || t.is(i, "||", "??") || t.is(i, "&&") && t.is(operator, "&&"))
	})
}

func (t *tokens) isLogical(i int) bool { return t.is(i, "&&", "||", "??", "&&=", "||=", "??=") }

// wordLeft says why the right side of a logical operator never ran.
func (t *tokens) wordLeft(operator int) string {
	state := "null or undefined"
	switch t.text(operator)[0] {
	case '&':
		state = "truthy"
	case '|':
		state = "falsy"
	}
	return t.quote(t.leftOf(operator), operator-1) + " was never " + state
}

func (t *tokens) wordLogical(operator int) string {
	outcome := " never ran"
	if t.is(operator, "&&=", "||=", "??=") {
		outcome = " was never assigned"
	} else if t.rightOf(operator) == t.closer(operator+1) && !t.is(operator+1, "(") {
		outcome = " was never used"
	}
	return t.wordLeft(operator) + ", so " + t.quoteBriefly(operator+1, t.rightOf(operator)) + outcome
}

func (t *tokens) wordTernary(question int, arm bool) string {
	return "the condition " + t.quote(t.leftOf(question), question-1) + " was never " + truth(arm)
}

// questionOf returns the question mark that belongs to the colon of a ternary, or none.
func (t *tokens) questionOf(colon int) int {
	depth := 0
	question := t.backUntil(colon, func(i int) bool {
		if t.is(i, ":") {
			depth++
		} else if t.is(i, "?") {
			depth--
		}
		return depth == 0 || t.is(i, ";", ",")
	}) - 1
	if !t.is(question, "?") {
		return none
	}
	return question
}

// quoteHeader quotes a keyword with the parentheses after it.
func (t *tokens) quoteHeader(keyword int) string { return t.quote(keyword, t.endOfHeader(keyword)) }

func (t *tokens) endOfHeader(keyword int) int {
	if t.is(keyword+1, "await") {
		keyword++
	}
	if t.is(keyword+1, "(") {
		return t.closer(keyword + 1)
	}
	return keyword
}

// wordBody words the body of an if, a loop or a catch that never ran.
func (t *tokens) wordBody(keyword int) string {
	switch t.text(keyword) {
	case "if":
		return t.quoteHeader(keyword) + " was never true"
	case "catch":
		return t.quoteHeader(keyword) + " never caught anything"
	}
	return t.quoteHeader(keyword) + " never ran its body"
}

// bodyOwner returns the keyword of the if, loop or catch whose body begins at a token, or none.
func (t *tokens) bodyOwner(first int) int {
	if t.is(first-1, "{") {
		first--
	}
	if t.is(first, "{") && t.is(first-1, "catch") {
		return first - 1
	}
	return t.header(first - 1)
}

// caseLabel quotes the value of a case, or "default".
func (t *tokens) caseLabel(keyword int) string {
	if t.is(keyword, "default") {
		return "`default`"
	}
	return t.quote(keyword, t.onUntil(keyword, func(i int) bool { return t.is(i, ":") }))
}

// wordCases words cases that share one body.
func (t *tokens) wordCases(labels []int) string {
	const named = 4
	var quoted []string
	for _, label := range labels[:min(len(labels), named)] {
		quoted = append(quoted, t.caseLabel(label))
	}
	if len(labels) > named {
		quoted = append(quoted, strconv.Itoa(len(labels)-named)+" more")
	}
	return t.quoteHeader(t.switchOf(labels[0])) + " never took " + strings.Join(quoted, " or ")
}

func (t *tokens) switchOf(label int) int { return t.opener(t.at(label).parent-1) - 1 }

func (t *tokens) isCase(i int) bool {
	return t.is(i, "case", "default") && t.is(t.switchOf(i), "switch")
}

// statementStart returns the first token of the statement that a token is in.
// Istanbul starts a declaration at its value.
func (t *tokens) statementStart(i int) int {
	return t.backUntil(i-1, func(j int) bool {
		return t.is(j, ";", "else") || t.is(j, "}") && t.startsLine(j+1) && t.isName(j+1) || t.endsStatement(j) || t.is(j, ":") && t.startsLine(j+1)
	})
}
