package gaps

import (
	"strconv"
	"strings"
)

func truth(value bool) string { return strconv.FormatBool(value) }

// endsOperand reports whether no operand of a condition reaches as far as a token.
func (t *tokens) endsOperand(i int) bool {
	return t.isLogical(i) || t.Is(i, "?", ":", ",", ";") || t.Statement(i) == i
}

// header returns the keyword of the if, loop or catch whose parentheses a token closes, or none.
func (t *tokens) header(closing int) int {
	keyword := t.Opener(closing) - 1
	if t.Is(keyword, "await") {
		keyword--
	}
	if !t.Is(closing, ")") || !t.Is(keyword, "if", "for", "while", "catch") || t.Is(keyword-1, ".", "?.") {
		return none
	}
	return keyword
}

func (t *tokens) isLogical(i int) bool { return t.Is(i, "&&", "||", "??", "&&=", "||=", "??=") }

// wordLeft says why the right side of a logical operator never ran.
func (t *tokens) wordLeft(operator int) string {
	state := "null or undefined"
	switch t.Text(operator)[0] {
	case '&':
		state = "truthy"
	case '|':
		state = "falsy"
	}
	return t.quote(t.leftOf(operator), operator-1) + " was never " + state
}

func (t *tokens) wordLogical(operator int) string {
	outcome := " never ran"
	if t.Is(operator, "&&=", "||=", "??=") {
		outcome = " was never assigned"
	} else if t.rightOf(operator) == t.Closer(operator+1) && !t.Is(operator+1, "(", "<") {
		outcome = " was never used"
	}
	return t.wordLeft(operator) + ", so " + t.quoteBriefly(operator+1, t.rightOf(operator)) + outcome
}

func (t *tokens) wordTernary(question int, arm bool) string {
	return "the condition " + t.quote(t.leftOf(question), question-1) + " was never " + truth(arm)
}

// questionOf returns the question mark that belongs to the colon of a ternary, or none.
func (t *tokens) questionOf(colon int) int {
	if !t.Is(colon, ":") || t.Start(colon) == none {
		return none
	}
	return t.Start(colon) - 1
}

// operatorsIn returns the operators between the operands that istanbul makes the arms of a logical expression.
// It flattens those in parentheses, as in "a && (b || c)".
func (t *tokens) operatorsIn(whole span) (operators []int) {
	for i, steps := t.Find(whole.from), 0; whole.holds(t.at(i).from) && steps < maxWalk; i, steps = i+1, steps+1 {
		if t.isLogical(i) {
			operators = append(operators, i)
		} else if !t.Is(i, "(") || t.isCall(i) {
			i = t.Closer(i)
		}
	}
	return operators
}

// quoteHeader quotes a keyword with the parentheses after it.
func (t *tokens) quoteHeader(keyword int) string { return t.quote(keyword, t.endOfHeader(keyword)) }

func (t *tokens) endOfHeader(keyword int) int {
	if t.Is(keyword+1, "await") {
		keyword++
	}
	if t.Is(keyword+1, "(") {
		return t.Closer(keyword + 1)
	}
	return keyword
}

// wordBody words the body of an if, a loop or a catch that never ran.
func (t *tokens) wordBody(keyword int) string {
	switch t.Text(keyword) {
	case "if":
		return t.quoteHeader(keyword) + " was never true"
	case "catch":
		return t.quoteHeader(keyword) + " never caught anything"
	}
	return t.quoteHeader(keyword) + " never ran its body"
}

// bodyOwner returns the keyword of the if, loop or catch whose body begins at a token, or none.
func (t *tokens) bodyOwner(first int) int {
	if t.Is(first-1, "{") {
		first--
	}
	if t.Is(first, "{") && t.Is(first-1, "catch") {
		return first - 1
	}
	return t.header(first - 1)
}

// caseLabel quotes the value of a case, or "default".
func (t *tokens) caseLabel(keyword int) string {
	if t.Is(keyword, "default") {
		return "`default`"
	}
	return t.quote(keyword, t.onUntil(keyword, func(i int) bool { return t.Is(i, ":") }))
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

func (t *tokens) switchOf(label int) int { return t.Opener(t.Parent(label)-1) - 1 }

func (t *tokens) isCase(i int) bool {
	return t.Is(i, "case", "default") && t.Is(t.switchOf(i), "switch")
}
