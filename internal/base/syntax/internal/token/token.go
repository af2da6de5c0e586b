// Package token holds what package syntax is built on: the tokens of a text, and how to find where each one ends.
package token

import "slices"

// Kind is a token's class.
type Kind uint8

// The kinds of token.
const (
	Punctuation Kind = iota + 1
	Name
	Keyword // a word that the grammar uses as one: "type" is a Keyword in "type A = B", and a Name in "a.type"
	Number
	String // also each stretch of a template, with the "${" and "}" at its ends
	RegExp
	Text // one line of the text between tags, or what could not be read
)

// None is the index of no token. The methods of List accept it, and any other index out of range.
const None = -1

// Span is the text from one byte offset up to another.
type Span struct{ From, To int }

// Role is what a token, and so a line, holds. Of all that is on a line, the role that comes last here decides.
type Role uint8

// The roles of a line.
const (
	Blank       Role = iota // nothing, or a comment
	Closing                 // closing brackets and tags, commas and semicolons
	Declaration             // a type, or the header of a function, method or class
	Import                  // an import, or a list of exports
	Code
)

// Token is a piece of the text that is neither white space nor a comment.
type Token struct {
	Span
	Kind Kind
	Role Role
	// InMarkup is set in a component's template. Astro's expressions are not part of it: they are ordinary JSX.
	InMarkup bool
	// StartsStatement is set on the first token of a statement, but not of a member, an attribute or a case.
	StartsStatement bool
	Links           Links
}

// Links are indexes of other tokens, or None. The methods of List and of syntax.File say what they mean.
type Links struct {
	Partner, Parent, Statement, Start, End int32
	// Value is set on the first token of a declaration of variables: it is where the first one's value starts.
	Value int32
}

// Unlinked is the links of a token that has none.
var Unlinked = Links{None, None, None, None, None, None}

// Function is a function, method or arrow that has a body.
type Function struct {
	// Params is the bracket that opens the parameters, or an arrow's only parameter. Body is the body's first token.
	Params, Body int
}

// List is a text with all that was found in it.
type List struct {
	Source    string
	Tokens    []Token
	Comments  []Span
	Functions []Function // in the order of their Params
	// Uncertain is the text that does not follow the grammar. Its tokens are a guess, and each of its lines is Code.
	Uncertain []Span
}

var missing = Token{Links: Unlinked}

// At returns a token, which is empty if the file has none at that index.
func (l *List) At(i int) *Token {
	if i < 0 || i >= len(l.Tokens) {
		return &missing
	}
	return &l.Tokens[i]
}

// Text returns a token's text.
func (l *List) Text(i int) string { return l.Source[l.At(i).From:l.At(i).To] }

// Is reports whether a token is one of these words or signs. The text between tags is neither.
func (l *List) Is(i int, texts ...string) bool {
	return l.At(i).Kind != Text && slices.Contains(texts, l.Text(i))
}

// Opener returns the bracket that a token closes, or else the token. The ends of a template, of type arguments, of
// a JSX element and of a component's tag are brackets too.
func (l *List) Opener(i int) int {
	if partner := int(l.At(i).Links.Partner); partner != None {
		return min(partner, i)
	}
	return i
}

// Closer returns the bracket that closes a token, or else the token.
func (l *List) Closer(i int) int { return max(int(l.At(i).Links.Partner), i) }
