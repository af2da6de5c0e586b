package mutant

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// change puts a text in the place of another.
type change struct {
	syntax.Span
	text string
}

func insert(at int, text string) change { return change{span(at, at), text} }

func whole(n *node, text string) []change { return []change{{n.Span, text}} }

func swap(place syntax.Span, text string) []change { return []change{{place, text}} }

// changed returns a part of a text with changes made, which are in order.
func changed(text string, part syntax.Span, changes []change) string {
	result, at := "", part.From
	for _, c := range changes {
		result = join(join(result, text[at:c.From]), c.text)
		at = c.To
	}
	return join(result, text[at:part.To])
}

func join(left, right string) string { return left + spaceBetween(left, right) + right }

// spaceBetween keeps the end of one text and the start of another from reading as one token.
func spaceBetween(left, right string) string {
	if left == "" || right == "" {
		return ""
	}
	a, b := left[len(left)-1], right[0]
	if isWordByte(a) && isWordByte(b) || a == b && strings.IndexByte("+-/<", a) >= 0 {
		return " "
	}
	return ""
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// fitted returns a replacement that reads the same among the tokens around the node as it does alone.
func (s *source) fitted(n *node, replacement string) string {
	original := s.text(n)
	if opensDeclaration(replacement) && !opensDeclaration(original) && !n.isStatement() {
		replacement = "(" + replacement + ")"
	}
	if statement := statementStartingAt(n); statement != nil && continuesLine(replacement) && !continuesLine(original) &&
		statement.parent.is("Program", "BlockStatement", "SwitchCase", "StaticBlock", "TSModuleBlock") &&
		s.Find(n.From) > 0 && !s.Is(s.Find(n.From)-1, ";", "{", ":") {
		replacement = ";" + replacement
	}
	if unendedAt(n) != nil && continuesLine(s.Text(s.Find(n.To))) && !s.At(s.Find(n.To)).InMarkup {
		replacement += ";"
	}
	before, after := s.Source[:n.From], s.Source[n.To:]
	return spaceBetween(before, replacement) + replacement + spaceBetween(replacement, after)
}

// opensDeclaration reports whether an expression would read as something else at the start of a statement.
func opensDeclaration(text string) bool {
	return strings.HasPrefix(text, "{") || slices.ContainsFunc([]string{"function", "async function", "class"},
		func(word string) bool {
			rest, found := strings.CutPrefix(text, word)
			return found && rest != "" && !isWordByte(rest[0])
		})
}

// continuesLine reports whether a text would read as more of the line before it, if that has no semicolon.
func continuesLine(text string) bool {
	return text != "" && strings.IndexByte("([`+-*/<", text[0]) >= 0
}

// statementStartingAt returns the statement that is an expression and begins with a node, or nil.
func statementStartingAt(n *node) *node {
	for at := n.parent; at != nil && at.From == n.From; at = at.parent {
		if at.is("ExpressionStatement") {
			return at
		}
	}
	return nil
}

// unendedAt returns the statement or field that ends with an expression, and so has no semicolon, or nil.
func unendedAt(n *node) *node {
	if n.isStatement() || n.is("SwitchCase") {
		return nil
	}
	for at := n.parent; at != nil && at.To == n.To; at = at.parent {
		if at.isStatement() || at.isField() {
			if at.field == "init" || at.field == "left" { // It is in the head of a loop.
				return nil
			}
			return at
		}
	}
	return nil
}
