// Package mutant chooses the small edits that a test should notice, writes them into source, and groups those that no
// test noticed into findings. It runs nothing.
//
// [Scripts] says what of a file to parse, and [Choose] takes the trees. [Mutant.Apply] writes one mutant in, and
// [Switched] many, each behind a switch. [Group] and [ToConfirm] take the verdicts.
package mutant

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Kind is a family of edits. The names are Stryker's, so that its comments and its report format apply.
type Kind string

// The kinds of mutant.
const (
	Arithmetic    Kind = "ArithmeticOperator"
	Array         Kind = "ArrayDeclaration"
	Arrow         Kind = "ArrowFunction"
	Assignment    Kind = "AssignmentOperator"
	Bitwise       Kind = "BitwiseOperator"
	Block         Kind = "BlockStatement"
	Boolean       Kind = "BooleanLiteral"
	Call          Kind = "CallExpression"
	Condition     Kind = "ConditionalExpression"
	Comparison    Kind = "EqualityOperator"
	Logic         Kind = "LogicalOperator"
	Method        Kind = "MethodExpression"
	Object        Kind = "ObjectLiteral"
	OptionalChain Kind = "OptionalChaining"
	RegExp        Kind = "Regex"
	String        Kind = "StringLiteral"
	Unary         Kind = "UnaryOperator"
	Update        Kind = "UpdateOperator"
)

// Place is a piece of a source file.
type Place struct {
	// Span counts the bytes of the file as it is saved.
	syntax.Span
	// Range counts as coverage does: lines from 1, columns from 0 in UTF-16 code units, and no byte order mark.
	istanbul.Range
}

// Mutant is one edit of a source file. It is plain data that depends on the file's name and text alone, so it can be
// stored.
type Mutant struct {
	// ID is unique in the file. It stays the same for as long as the text of the innermost function around the mutant
	// does, or at the top level that of its statement, wherever in the file that text moves.
	ID   string
	Kind Kind
	// Place is what Replacement takes the place of, and Original the text there.
	Place
	Original, Replacement string
	// Removes is set if the mutant takes statements away, or all that an arrow does. If they are the body of an if or a
	// loop, Guard is its condition.
	Removes bool
	Guard   syntax.Span
	// Unit is the condition, or else the statement or member, that the mutant belongs to.
	Unit Place
	// IsWholeUnit is set if the mutant replaces all of Unit, but for parentheses and casts.
	IsWholeUnit bool
	// Shortcut is set if the mutant makes "a && b" false or "a || b" true. It leads from a's end to b's first operand.
	Shortcut istanbul.Range
	// Decision is set if Unit is the condition of an if or of a "?".
	Decision *Decision
	// Function is the innermost function around the mutant. It is zero at the top level.
	Function Function
	// Patches put the mutant behind its switch. See [Mutant.Switchable].
	Patches []Patch
}

// Decision is an if statement or a conditional expression.
type Decision struct {
	IsIf bool
	// Start is where it begins. Else is zero if it has none.
	Start      istanbul.Position
	Then, Else istanbul.Range
}

// Function is a function, method or arrow.
type Function struct {
	// Signature is such as "total(items, coupon)". A function with no name has that of the named one around it.
	Signature string
	// Entry is the bare name of the outermost named function around it: the one that a test would call.
	Entry string
	// Named is set if Signature is the function's own.
	Named bool
	// Start is where the function begins.
	Start istanbul.Position
	Body  Place
}

// Apply returns the source with this mutant written in.
func (m *Mutant) Apply(source string) string { return source[:m.From] + m.Replacement + source[m.To:] }

// Switchable reports whether [Switched] can hold the mutant. If not, it has no switch there, and only the text of
// [Mutant.Apply] can try it.
func (m *Mutant) Switchable() bool { return len(m.Patches) > 0 }

// forces returns "true" or "false" if the mutant gives a condition that value.
func (m *Mutant) forces() string {
	if m.Kind != Condition || m.Removes {
		return ""
	}
	return strings.Trim(m.Replacement, " ;")
}

// EmptiesFunction reports whether the mutant takes away the whole body of its function.
func (m *Mutant) EmptiesFunction() bool {
	return m.Removes && m.Span == m.Function.Body.Span
}
