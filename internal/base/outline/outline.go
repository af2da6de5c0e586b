// Package outline tells, from a source file's tokens, which of its lines hold code that can run.
// Coverage maps say where statements start, but not what the lines in between hold.
package outline

import (
	"slices"
	"sort"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/jslex"
)

// Role is what a line holds. Of all that is on a line, the role that comes last here decides.
type Role uint8

// The roles of a line.
const (
	Blank       Role = iota // nothing, or a comment
	Closing                 // closing brackets and tags, commas and semicolons
	Declaration             // a type, or the header of a function, method or class
	Import                  // an import, or a list of exports
	Code
)

// Line is one line of source. Its offsets are set for Code only.
type Line struct {
	Role Role
	// Anchor is the offset of the token that stands for the line. It is on an earlier line inside a long string.
	Anchor int
	// Decider is the offset of the code that has run if this line has. It is the Anchor, except on the left of
	// a declaration's "=", where it is the value.
	Decider int
}

// Span is the text from one offset up to another.
type Span struct{ From, To int }

// Outline is the outline of one file.
type Outline struct {
	starts   []int // the offset of each line
	tokens   []token
	comments []jslex.Token
	lines    []Line
}

type token struct {
	jslex.Token
	line  int // counted from 0
	role  Role
	after int // the index after the token or, for an opening bracket, after its partner
	value int // the index of the value that a declared name gets, or 0
}

// Of outlines JavaScript, TypeScript or a component.
func Of(text string) *Outline {
	o := &Outline{starts: []int{0}}
	for i := range len(text) {
		if text[i] == '\n' {
			o.starts = append(o.starts, i+1)
		}
	}
	for t := range jslex.Tokens(text) {
		if t.Kind == jslex.Comment {
			o.comments = append(o.comments, t)
		} else {
			o.tokens = append(o.tokens, token{Token: t, line: o.LineAt(t.Offset) - 1, role: Code, after: len(o.tokens) + 1})
		}
	}
	o.pairBrackets()
	o.markClosers()
	o.markDeclarations()
	o.foldIntoLines()
	return o
}

// LineCount returns the number of lines, with the empty one after a final line break.
func (o *Outline) LineCount() int { return len(o.lines) }

// Line returns a line, counted from 1. One that the file does not have is blank.
func (o *Outline) Line(number int) Line {
	if number < 1 || number > len(o.lines) {
		return Line{}
	}
	return o.lines[number-1]
}

// LineAt returns the line that holds an offset.
func (o *Outline) LineAt(offset int) int { return sort.SearchInts(o.starts, offset+1) }

func (o *Outline) pairBrackets() {
	partners := map[string]string{")": "(", "]": "[", "}": "{"}
	open := map[string][]int{} // a stack for each kind, so that a stray bracket in markup upsets no other
	for i, t := range o.tokens {
		if o.opens(i) {
			open[t.Text] = append(open[t.Text], i)
		} else if stack := open[partners[t.Text]]; len(stack) > 0 {
			o.tokens[stack[len(stack)-1]].after = i + 1
			open[partners[t.Text]] = stack[:len(stack)-1]
		}
	}
}

func (o *Outline) markClosers() {
	for i := range o.tokens {
		switch {
		case o.is(i, ")", "]", "}", ",", ";", ">"):
			o.mark(i, i+1, Closing)
		case o.is(i, "{", "=>") && o.is(i-1, ")"), o.is(i, "{") && o.is(i-1, "=>"): // the end of a condition or of parameters
			o.mark(i, i+1, Closing)
		case o.is(i, "/") && o.is(i+1, ">"):
			o.mark(i, i+2, Closing)
		case o.is(i, "<") && o.is(i+1, "/"):
			end := i + 2
			for o.isWord(end) || o.is(end, ".", "-", ":") {
				end++
			}
			o.mark(i, end, Closing)
		case o.is(i, "{") && o.is(i+1, "}") && o.holdsComment(o.tokens[i].End(), o.tokens[i+1].Offset): // JSX's {/* */}
			o.mark(i, i+1, Closing)
		}
	}
}

func (o *Outline) holdsComment(from, to int) bool {
	next := sort.Search(len(o.comments), func(i int) bool { return o.comments[i].Offset >= from })
	return next < len(o.comments) && o.comments[next].Offset < to
}

func (o *Outline) foldIntoLines() {
	o.lines = make([]Line, len(o.starts))
	// A line that starts with one of these belongs to the operand that follows it.
	leading := false
	for i, t := range o.tokens {
		line := &o.lines[t.line]
		if t.role == Code && (line.Role != Code || leading) {
			leading = o.is(i, "?", ":", "&&", "||", "??") || line.Role == Code && o.is(i, "(")
			line.Anchor, line.Decider = t.Offset, t.Offset
			if t.value > 0 {
				line.Decider = o.tokens[t.value].Offset
			}
		}
		line.Role = max(line.Role, t.role)
		if t.Kind == jslex.String {
			o.foldLaterLines(t)
		}
	}
}

func (o *Outline) foldLaterLines(t token) {
	_, rest, _ := strings.Cut(t.Text, "\n")
	number := t.line
	for text := range strings.Lines(rest) {
		number++
		switch strings.TrimSpace(text) {
		case "":
		case "`":
			o.lines[number].Role = Closing
		default:
			o.lines[number] = Line{t.role, t.Offset, t.Offset}
		}
	}
}

// mark gives tokens a role, unless they have one already.
func (o *Outline) mark(from, to int, role Role) {
	for i := from; i < min(to, len(o.tokens)); i++ {
		if o.tokens[i].role == Code {
			o.tokens[i].role = role
		}
	}
}

// The helpers below take any index: beyond the file there is no token.

func (o *Outline) at(i int) token {
	if i < 0 || i >= len(o.tokens) {
		return token{after: i + 1, line: -1}
	}
	return o.tokens[i]
}

func (o *Outline) is(i int, texts ...string) bool { return slices.Contains(texts, o.at(i).Text) }
func (o *Outline) opens(i int) bool               { return o.is(i, "(", "[", "{") }
func (o *Outline) closes(i int) bool              { return i >= len(o.tokens) || o.is(i, ")", "]", "}") }
func (o *Outline) startsLine(i int) bool          { return o.at(i).line != o.at(i-1).line }
func (o *Outline) isWord(i int) bool {
	return o.at(i).Kind == jslex.Name || o.at(i).Kind == jslex.Keyword
}

// tokenAt returns the index of the first token that starts at or after an offset.
func (o *Outline) tokenAt(offset int) int {
	return sort.Search(len(o.tokens), func(i int) bool { return o.tokens[i].Offset >= offset })
}

// span returns the text of the tokens from one index up to another.
func (o *Outline) span(from, to int) Span {
	if to = min(to, len(o.tokens)); from >= to {
		return Span{}
	}
	return Span{o.tokens[from].Offset, o.tokens[to-1].End()}
}
