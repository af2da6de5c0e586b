// Package syntax reads JavaScript, TypeScript, JSX and components (Vue, Svelte, Astro) into tokens, the extents of
// what they form, and the role of each line. It follows the grammar, but builds no tree and checks no rule that it
// does not need. It never fails, and its time and memory are linear in the text.
package syntax

import (
	"sort"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/grammar"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"
)

// Span is the text from one byte offset up to another.
type Span = token.Span

// Kind is a token's class.
type Kind = token.Kind

// Function is a function, method or arrow that has a body.
type Function = token.Function

// None is the index of no token. The methods of File accept it, and any other index out of range.
const None = token.None

// The kinds of token.
const (
	Punctuation = token.Punctuation
	Name        = token.Name
	Keyword     = token.Keyword
	Number      = token.Number
	String      = token.String
	RegExp      = token.RegExp
	Text        = token.Text
)

// File is the syntax of one source file.
type File struct{ token.List }

// Parse reads a text in the language that the file's extension names.
func Parse(file, text string) *File { return &File{grammar.Parse(file, text)} }

// Find returns the token that holds an offset, or else the next one.
func (f *File) Find(offset int) int {
	return sort.Search(len(f.Tokens), func(i int) bool { return f.Tokens[i].To > offset })
}

// Between returns the text from one token to another, both included.
func (f *File) Between(first, last int) Span {
	return Span{From: f.At(first).From, To: max(f.At(first).To, f.At(last).To)}
}

// Parent returns the opening bracket around a token, or None.
func (f *File) Parent(i int) int { return int(f.At(i).Links.Parent) }

// Statement returns the first token of the innermost statement, member or attribute that holds a token.
func (f *File) Statement(i int) int {
	if first := int(f.At(i).Links.Statement); first != None {
		return first
	}
	return i
}

// Start returns the first token of what stands on the left of an operator: the operand, the condition before "?",
// the arm before ":", the chain before "?.", or the name before "=". For the brace of a class it is the keyword.
// For any other token it is None.
func (f *File) Start(i int) int { return int(f.At(i).Links.Start) }

// End returns the last token of an operator's right side, or of the longest statement, clause, member, attribute
// or expression that starts at a token. For any other token it is None.
func (f *File) End(i int) int { return int(f.At(i).Links.End) }

// If is the parts of an if statement. One that it lacks is empty.
type If struct{ Condition, Then, Else Span }

// IfAt returns the if statement that starts at an offset, or after the "} else" there.
func (f *File) IfAt(offset int) (If, bool) {
	i := f.Find(offset)
	if f.At(i).From < offset {
		i++
	}
	for last := i + 2; i < last && f.Is(i, "}", "else"); {
		i++
	}
	then := f.Closer(i+1) + 1
	if !f.Is(i, "if") || f.At(i).Kind != Keyword || f.End(then) == None {
		return If{}, false
	}
	found := If{Condition: f.Between(i, then-1), Then: f.Between(then, f.End(then))}
	if other := f.End(then) + 2; other <= f.End(i) {
		found.Else = f.Between(other, f.End(i))
	}
	return found, true
}
