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
	// namesInMacros are the words in the calls of Vue's macros.
	namesInMacros []string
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
