package gaps

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// mostExits is how many early exits a gap names, and mostConditions how many conditions in all. The nearest are kept.
const (
	mostExits      = 2
	mostConditions = 4
)

// conditionsAt words what must hold for a token to be reached, the outermost first. It names the arms, loops and
// catches around the token and, if it starts a statement, at most a number of the early exits before it in its block.
func (t *tokens) conditionsAt(target, exits int) (all []string) {
	for i, steps := target-1, 0; i >= 0 && steps < maxWalk && len(all) < mostConditions; i, steps = i-1, steps+1 {
		if t.isMarkup(i) {
			break
		}
		i = t.Opener(i)
		if first := t.Statement(i); first > t.Parent(i) && t.End(first) != none && t.End(first) < target {
			i = first // Nothing inside a statement that has ended is around the target.
		}
		around := t.wordAround(i, target)
		switch {
		case around != "":
			all = append(all, around)
		case exits > 0 && t.Statement(target) == target && t.isEarlyExit(i) && t.End(i) < target:
			all, exits = append(all, t.wordIf(i, false)), exits-1
		}
		if t.Is(i, "{") && t.Closer(i) >= target || t.isCase(i) {
			exits = 0
		}
	}
	slices.Reverse(all)
	return all
}

// wordAround words the condition that a keyword or an operator puts on a later token, or returns "" if it puts none.
func (t *tokens) wordAround(i, target int) string {
	if t.End(i) < target {
		return ""
	}
	isKeyword, body := t.At(i).Kind == syntax.Keyword, t.endOfHeader(i)+1
	switch {
	case t.Is(i, "??", "??="):
		return t.quote(t.leftOf(i), i-1) + " is null or undefined"
	case t.isLogical(i):
		return t.wordValue(t.leftOf(i), i-1, t.Is(i, "&&", "&&="))
	case t.Is(i, "?") && t.Start(i) != none:
		return t.wordValue(t.leftOf(i), i-1, target <= t.endOfFirstArm(i))
	case !isKeyword || target < body:
		return ""
	case t.Is(i, "if"):
		return t.wordIf(i, target <= t.End(body))
	case t.Is(i, "catch"), t.Is(i, "for", "while") && t.Statement(i) == i && !t.counts(i):
		return "in " + t.quoteHeader(i)
	case t.isCase(i):
		return t.quoteHeader(t.switchOf(i)) + " takes " + t.caseLabel(i)
	}
	return ""
}

func (t *tokens) wordIf(keyword int, value bool) string {
	return t.wordValue(keyword+2, t.endOfHeader(keyword)-1, value)
}

// wordValue says that the expression from first to last is truthy, or is not, without a double negative.
func (t *tokens) wordValue(first, last int, truthy bool) string {
	endsChain := func(i int) bool {
		return t.At(i).Kind != syntax.Name && !t.Is(i, "this", ".", "?.", "(", "[")
	}
	switch {
	case truthy:
		return t.quote(first, last)
	case t.Is(first, "!") && t.onUntil(first+1, func(i int) bool { return i > last || endsChain(i) }) == last:
		return t.quote(first+1, last)
	}
	return "not " + t.quote(first, last)
}

// counts reports whether a loop is of the form "for (a; b; c)", which tells a reader little.
func (t *tokens) counts(keyword int) bool {
	return t.Is(t.onUntil(keyword+2, func(i int) bool { return t.Is(i, ";") })+1, ";") && t.Is(keyword+1, "(")
}

// endOfFirstArm returns the last token before the colon of a ternary.
func (t *tokens) endOfFirstArm(question int) int {
	return t.onUntil(question+1, func(i int) bool { return t.questionOf(i) == question })
}

// isEarlyExit reports whether a token begins an if that always runs, and whose first arm always leaves the block.
func (t *tokens) isEarlyExit(keyword int) bool {
	if !t.Is(keyword, "if") || t.Statement(keyword) != keyword || t.isBareArm(keyword) {
		return false
	}
	last := t.endOfHeader(keyword) + 1
	if t.Is(last, "{") {
		if last = t.Statement(t.Closer(last) - 1); t.isBareArm(last) {
			return false
		}
	}
	return t.Is(last, "return", "throw", "continue", "break")
}

// isBareArm reports whether a statement is the body of an if, an else or a loop, without braces.
func (t *tokens) isBareArm(first int) bool { return t.Is(first-1, "else") || t.header(first-1) != none }
