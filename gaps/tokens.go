package gaps

import (
	"sort"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

const none = syntax.None

// maxWalk bounds each walk over tokens, so that the time for a gap does not grow with the file.
const maxWalk = 300

// tokens is a source with its syntax. Source maps put istanbul's positions up to a few tokens off, so gaps are
// worded from the tokens around a position rather than from the text between two.
type tokens struct {
	*syntax.File
	source *Source
	// paramsOf and bodyOf lead from the first token of a function's body to that of its parameters, and back.
	paramsOf, bodyOf map[int]int
}

func parse(file string, source *Source) *tokens {
	t := &tokens{File: syntax.Parse(file, source.text), source: source}
	t.paramsOf, t.bodyOf = make(map[int]int, len(t.Functions)), make(map[int]int, len(t.Functions))
	for _, f := range t.Functions {
		t.paramsOf[f.Body], t.bodyOf[f.Params] = f.Params, f.Body
	}
	return t
}

func (t *tokens) at(i int) span { return span{t.At(i).From, t.At(i).To} }

func (t *tokens) between(first, last int) span {
	both := t.Between(first, last)
	return span{both.From, both.To}
}

// findLast returns the last token that starts before an offset.
func (t *tokens) findLast(offset int) int {
	return sort.Search(len(t.Tokens), func(i int) bool { return t.Tokens[i].From >= offset }) - 1
}

func (t *tokens) isName(i int) bool {
	return t.At(i).Kind == syntax.Name || t.At(i).Kind == syntax.Keyword
}

// isMarkup takes the end of the file for a part of what comes last.
func (t *tokens) isMarkup(i int) bool { return t.At(min(i, len(t.Tokens)-1)).InMarkup }

func (t *tokens) line(i int) int { return t.source.lineAt(t.at(i).from) }

// startsLine reports whether the token is the first on its line.
func (t *tokens) startsLine(i int) bool {
	return i <= 0 || i >= len(t.Tokens) || strings.ContainsAny(t.source.text[t.at(i-1).to:t.at(i).from], "\n\r")
}

// onUntil returns the last token of the run that begins at first. The run takes brackets whole, stays inside the
// brackets around it, and ends before a token that stop accepts.
func (t *tokens) onUntil(first int, stop func(i int) bool) int {
	last := first - 1
	for range maxWalk {
		i := last + 1
		if i >= len(t.Tokens) || t.Opener(i) != i || stop(i) {
			break
		}
		last = t.Closer(i)
	}
	return last
}

// outside skips the parentheses that open just before a token, and returns the token before them.
func (t *tokens) outside(i int) int {
	for steps := 0; t.Is(i-1, "(") && steps < maxWalk; steps++ {
		i--
	}
	return i - 1
}

// leftOf returns the first token of what stands before an operator. Where the syntax is uncertain, it and rightOf
// take one token, or one pair of brackets.
func (t *tokens) leftOf(operator int) int {
	if first := t.Start(operator); first != none {
		return first
	}
	return t.Opener(operator - 1)
}

// rightOf returns the last token of the operand after an operator.
func (t *tokens) rightOf(operator int) int { return max(t.End(operator), t.Closer(operator+1)) }

// statementStart returns the first token of the statement that a token is in, within the brackets around it.
// Istanbul starts a declaration at its value. A token that follows a block stands for itself.
func (t *tokens) statementStart(i int) int {
	if t.Opener(i) != i || t.At(i).Kind == syntax.Keyword && t.Is(i, "else", "catch", "finally") {
		return i
	}
	return max(t.Statement(i), t.Parent(i)+1)
}
