package mutant

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// Choose returns the mutants of a file in the order of its text, given a tree for each of its [Scripts].
func Choose(file, text string, trees []Tree) ([]Mutant, error) {
	scripts := Scripts(file, text)
	if len(scripts) != len(trees) {
		return nil, fmt.Errorf("%s: %w", file, errBadTree)
	}
	s := newSource(file, text)
	c := &chooser{source: s, hints: readHints(s), scopes: map[*node]*scope{}, twins: map[string]int{}}
	for i, tree := range trees {
		if tree.Error != "" {
			offsets := byteOffsets(scripts[i])
			line := s.line(offsets[max(0, min(tree.ErrorAt, len(offsets)-1))])
			return nil, fmt.Errorf("%s:%d does not parse: %s", file, line, tree.Error)
		}
		root, err := tree.root(scripts[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		c.visit(root)
	}
	slices.SortStableFunc(c.mutants, func(a, b Mutant) int { return cmp.Compare(a.From, b.From) })
	return c.mutants, nil
}

type chooser struct {
	*source
	hints   hints
	mutants []Mutant
	scopes  map[*node]*scope
	// twins counts the scopes of each name and text.
	twins map[string]int
}

// edit is a mutant as a rule proposes it.
type edit struct {
	kind Kind
	// node is what is replaced, and changes make the replacement out of it.
	node    *node
	changes []change
	// patches are nil if the edit has no switch.
	patches []Patch
}

func (c *chooser) visit(n *node) {
	if c.leavesOut(n) {
		return
	}
	for _, e := range c.edits(n) {
		c.add(e)
	}
	for _, child := range n.children {
		c.visit(child)
	}
}

func (c *chooser) add(e edit) {
	n := e.node
	if c.hints.forbid(e.kind, n.Span, c.line(n.From)) {
		return
	}
	in := c.scopeOf(n)
	m := Mutant{
		Kind: e.kind, Place: c.place(n.Span), Original: c.text(n), Function: in.function,
		Replacement: c.fitted(n, changed(c.Source, n.Span, e.changes)),
	}
	if !c.isReadByCompiler(n) {
		m.Patches = e.patches
	}
	unit := unitOf(n)
	m.Unit, m.IsWholeUnit = c.place(unit.Span), n.wrapped() == unit
	if forced := m.Forces(); n.word == "&&" && forced == "false" || n.word == "||" && forced == "true" {
		operand := n.get("right").bare()
		for operand.is("LogicalExpression") {
			operand = operand.get("left").bare()
		}
		m.Shortcut = c.place(span(n.get("left").To, operand.From)).Range
	}
	if decision := unit.parent; unit.isIn("test", "IfStatement", "ConditionalExpression") {
		m.Decision = &Decision{
			IsIf: decision.is("IfStatement"), Start: c.position(decision.From),
			Then: c.place(decision.get("consequent").Span).Range,
		}
		if other := decision.get("alternate"); other != nil {
			m.Decision.Else = c.place(other.Span).Range
		}
	}
	m.ID = digest(fmt.Sprint(in.key, in.count), string(m.Kind), m.Replacement)
	in.count++
	c.mutants = append(c.mutants, m)
}

// scope is a function, or a statement or field outside any: the text that a mutant's identity rests on.
type scope struct {
	function Function
	key      string
	count    int
}

func (c *chooser) scopeOf(n *node) *scope {
	owner := n.parent.closest((*node).isFunction)
	if owner == nil {
		owner = n.closest(func(at *node) bool { return at.isField() || at.depth == 1 })
	}
	if c.scopes[owner] == nil {
		in := &scope{function: c.function(owner)}
		in.key = digest(in.function.Entry, in.function.Signature, c.text(owner))
		c.twins[in.key]++
		in.key += fmt.Sprint("/", c.twins[in.key], "/")
		c.scopes[owner] = in
	}
	return c.scopes[owner]
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(strings.Join(parts, "\x00"), "\r\n", "\n")))
	return hex.EncodeToString(sum[:8])
}

// unitOf returns the condition, statement or member that a node belongs to.
func unitOf(n *node) *node {
	return n.closest(func(at *node) bool {
		return at.isCondition() || at.isStatement() || at.isField() || at.is("SwitchCase") || at.parent.isFunction() ||
			at.is("JSXExpressionContainer") || at.parent == nil
	})
}

// fitted returns a replacement that reads the same among the tokens around the node as it does alone.
func (s *source) fitted(n *node, replacement string) string {
	original := s.text(n)
	if opensDeclaration(replacement) && !opensDeclaration(original) && !n.isStatement() {
		replacement = "(" + replacement + ")"
	}
	if statement := statementStartingAt(n); statement != nil && continuesLine(replacement) && !continuesLine(original) &&
		statement.parent.is("Program", "BlockStatement", "SwitchCase", "StaticBlock", "TSModuleBlock") &&
		!s.Is(s.Find(n.From)-1, ";", "{", ":") {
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

func whole(n *node, text string) []change { return []change{{n.Span, text}} }

func swap(place syntax.Span, text string) []change { return []change{{place, text}} }
