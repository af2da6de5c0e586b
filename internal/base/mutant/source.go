package mutant

import (
	"sort"
	"strings"
	"unicode/utf16"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// source is the file that mutants are chosen in.
type source struct {
	*syntax.File
	path       string
	lineStarts []int
	// flat is the text with a space for each byte of a comment or a line end.
	flat string
	// units counts the UTF-16 code units before each offset.
	units []int32
}

func newSource(path, text string) *source {
	s := &source{File: syntax.Parse(path, text), path: path, lineStarts: syntax.LineStarts(text)}
	if strings.HasPrefix(text, byteOrderMark) {
		s.lineStarts[0] = len(byteOrderMark)
	}
	flat := []byte(strings.NewReplacer("\r", " ", "\n", " ").Replace(text))
	for _, comment := range s.Comments {
		copy(flat[comment.From:], strings.Repeat(" ", comment.To-comment.From))
	}
	s.flat, s.units = string(flat), make([]int32, len(text)+1)
	var count int32
	for at, char := range text {
		s.units[at] = count
		count += int32(utf16.RuneLen(char))
	}
	s.units[len(text)] = count
	return s
}

func span(from, to int) syntax.Span { return syntax.Span{From: from, To: to} }

func contains(outer, inner syntax.Span) bool { return outer.From <= inner.From && inner.To <= outer.To }

func (s *source) text(n *node) string {
	if n == nil {
		return ""
	}
	return s.Source[n.From:n.To]
}

func (s *source) line(offset int) int { return max(1, sort.SearchInts(s.lineStarts, offset+1)) }

func (s *source) position(offset int) istanbul.Position {
	line := s.line(offset)
	return istanbul.Position{Line: line, Column: int(s.units[offset] - s.units[s.lineStarts[line-1]])}
}

func (s *source) place(at syntax.Span) Place {
	return Place{Span: at, Range: istanbul.Range{Start: s.position(at.From), End: s.position(at.To)}}
}

// sign returns the first place, from an offset on, where a sign stands outside comments.
func (s *source) sign(text string, from int) syntax.Span {
	from += strings.Index(s.flat[from:], text)
	return span(from, from+len(text))
}

// dotted returns a name such as "console.log" or "import.meta.glob". What is no name is left out of it.
func (s *source) dotted(n *node) string {
	switch n = n.bare(); {
	case n.is("Identifier", "Import", "ThisExpression", "Super", "MetaProperty", "PrivateName"):
		return s.text(n)
	case n.isMember() && !n.has(computed):
		return s.dotted(n.get("object")) + "." + s.text(n.get("property"))
	}
	return ""
}

// change puts a text in the place of another.
type change struct {
	syntax.Span
	text string
}

func insert(at int, text string) change { return change{span(at, at), text} }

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
