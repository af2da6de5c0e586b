package mutant

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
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
		c.noteMacros(root)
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
	for _, e := range c.removals(n) {
		c.add(e, true)
	}
	for _, e := range slices.Concat(c.forcedValues(n), c.operatorEdits(n), c.literalEdits(n), c.chainEdits(n)) {
		c.add(e, false)
	}
	for _, child := range n.children {
		c.visit(child)
	}
}

func (c *chooser) add(e edit, removes bool) {
	// An edit that is left out counts too. The comment may stand outside the scope, and must not give another its ID.
	n, in := e.node, c.scopeOf(e.node)
	in.count++
	if c.hints.forbid(e.kind, n.Span, c.line(n.From), c.line(c.At(c.Find(e.changes[0].From)).From)) {
		return
	}
	m := Mutant{
		Kind: e.kind, Place: c.place(n.Span), Original: c.text(n), Function: in.function, Removes: removes,
		Replacement: c.fitted(n, changed(c.Source, n.Span, e.changes)),
	}
	if !c.isReadByCompiler(n) {
		m.Patches = e.patches
	}
	c.relate(&m, n)
	m.ID = digest(fmt.Sprint(in.key, in.count), string(m.Kind), m.Replacement)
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
