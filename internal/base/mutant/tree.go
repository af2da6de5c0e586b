package mutant

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// Tree is Babel's syntax tree of a [Script], as the driver sends it. A list of numbers decodes many times faster than
// nested objects.
type Tree struct {
	Words []string `json:"words"`
	// Nodes has seven numbers for each node, parents first and in the order of the text. Its type, its field in its
	// parent, and its operator or kind are indexes of Words. Then come its flags, the index of its parent, and its
	// start and end in UTF-16 code units.
	Nodes []int32 `json:"nodes"`
	// Error is set instead if the script does not parse, and ErrorAt says where.
	Error   string `json:"error,omitempty"`
	ErrorAt int    `json:"errorAt,omitzero"`
}

const numbersPerNode = 7

// The flags of a node.
const (
	computed = 1 << iota
	optional
	declared
)

// node is a node of a tree, with offsets in bytes of the file. Its methods accept nil.
type node struct {
	syntax.Span
	kind, field, word string
	flags             int32
	depth             int
	parent            *node
	children          []*node
}

var errBadTree = errors.New("the syntax tree does not fit the source")

// root links the nodes of a tree.
func (t Tree) root(script Script) (*node, error) {
	offsets := byteOffsets(script)
	nodes := make([]node, len(t.Nodes)/numbersPerNode)
	for i := range nodes {
		numbers := t.Nodes[i*numbersPerNode:]
		parent, start, end := int(numbers[4]), int(numbers[5]), int(numbers[6])
		if parent >= i || (parent < 0) != (i == 0) || start < 0 || start > end || end >= len(offsets) ||
			slices.Min(numbers[:3]) < 0 || int(slices.Max(numbers[:3])) >= len(t.Words) {
			return nil, errBadTree
		}
		n := &nodes[i]
		n.kind, n.field, n.word, n.flags = t.Words[numbers[0]], t.Words[numbers[1]], t.Words[numbers[2]], numbers[3]
		n.Span = syntax.Span{From: offsets[start], To: offsets[end]}
		if i > 0 {
			n.parent, n.depth = &nodes[parent], nodes[parent].depth+1
			n.parent.children = append(n.parent.children, n)
		}
	}
	if len(nodes) == 0 {
		return nil, errBadTree
	}
	return &nodes[0], nil
}

// byteOffsets returns the offset in the file of each UTF-16 code unit of a script, and of its end.
func byteOffsets(script Script) []int {
	offsets := make([]int, 0, len(script.Text)+1)
	for at, char := range script.Text {
		for range utf16.RuneLen(char) {
			offsets = append(offsets, script.From+at)
		}
	}
	return append(offsets, script.From+len(script.Text))
}

func (n *node) is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.kind) }

func (n *node) has(flag int32) bool { return n != nil && n.flags&flag != 0 }

// isIn reports whether the node is in a field of a parent of one of some kinds.
func (n *node) isIn(field string, kinds ...string) bool {
	return n != nil && n.field == field && n.parent.is(kinds...)
}

// get returns the first child in a field.
func (n *node) get(field string) *node {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		if child.field == field {
			return child
		}
	}
	return nil
}

// list returns all children in a field.
func (n *node) list(field string) (found []*node) {
	for _, child := range n.children {
		if child.field == field {
			found = append(found, child)
		}
	}
	return found
}

// upwards yields the node and then its ancestors.
func (n *node) upwards() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for at := n; at != nil; at = at.parent {
			if !yield(at) {
				return
			}
		}
	}
}

// closest returns the first of the node and its ancestors that passes a test.
func (n *node) closest(test func(*node) bool) *node {
	for at := range n.upwards() {
		if test(at) {
			return at
		}
	}
	return nil
}

// holds reports whether the node, or one inside it, passes a test. It does not look into those that are opaque.
func (n *node) holds(test, opaque func(*node) bool) bool {
	return test(n) || slices.ContainsFunc(n.children, func(child *node) bool {
		return (opaque == nil || !opaque(child)) && child.holds(test, opaque)
	})
}

// isWrapper reports whether the node has the value of the expression in it: it is parentheses, or a cast.
func (n *node) isWrapper() bool {
	return n.is("ParenthesizedExpression", "TSAsExpression", "TSSatisfiesExpression", "TSNonNullExpression",
		"TSTypeAssertion", "TypeCastExpression")
}

// bare returns the expression inside any wrappers.
func (n *node) bare() *node {
	for n.isWrapper() {
		n = n.get("expression")
	}
	return n
}

// wrapped returns the expression with all wrappers around it.
func (n *node) wrapped() *node {
	for n.parent.isWrapper() {
		n = n.parent
	}
	return n
}

func (n *node) isFunction() bool {
	return n.is("FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression", "ObjectMethod", "ClassMethod",
		"ClassPrivateMethod")
}

func (n *node) isCall() bool { return n.is("CallExpression", "OptionalCallExpression") }

func (n *node) isMember() bool { return n.is("MemberExpression", "OptionalMemberExpression") }

func (n *node) isField() bool {
	return n.is("ClassProperty", "ClassPrivateProperty", "ClassAccessorProperty")
}

func (n *node) isStatement() bool {
	return strings.HasSuffix(n.kind, "Statement") || strings.HasSuffix(n.kind, "Declaration")
}

func (n *node) isText() bool { return n.is("StringLiteral", "TemplateLiteral") }

// isCondition reports whether the node is what an if, a loop or a "?" tests.
func (n *node) isCondition() bool { return n.field == "test" && !n.parent.is("SwitchCase") }
