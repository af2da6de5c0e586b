package gaps

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Source is the text of a source file, addressed as istanbul addresses it. It is safe for concurrent use.
type Source struct {
	text   string
	starts []int // the offset of each line
	// stops holds, for a line that is not ASCII, the offset and column of a rune every stopSpacing bytes,
	// so that a position on a very long line is found without reading the line from its start.
	stops map[int][]stop
}

type stop struct{ offset, column int }

const stopSpacing = 256

// NewSource indexes UTF-8 text, which may have a byte order mark, and LF, CRLF or CR line ends.
func NewSource(text string) *Source {
	s := &Source{text: strings.TrimPrefix(text, "\ufeff"), stops: map[int][]stop{}}
	if s.starts = syntax.LineStarts(s.text); s.starts[len(s.starts)-1] == len(s.text) {
		s.starts = s.starts[:len(s.starts)-1]
	}
	for i, start := range s.starts {
		if line := s.Line(i + 1); utf8.RuneCountInString(line) != len(line) {
			s.stops[i+1] = stopsOf(line, start)
		}
	}
	return s
}

func stopsOf(line string, start int) []stop {
	stops, column := []stop{{start, 0}}, 0
	for i, r := range line {
		if start+i >= stops[len(stops)-1].offset+stopSpacing {
			stops = append(stops, stop{start + i, column})
		}
		column += utf16.RuneLen(r)
	}
	return stops
}

// Text returns the whole text, without a byte order mark.
func (s *Source) Text() string { return s.text }

// LineCount returns the number of lines.
func (s *Source) LineCount() int { return len(s.starts) }

// Line returns a line, counted from 1, without its ending. A line that the file does not have is empty.
func (s *Source) Line(number int) string {
	if number < 1 || number > len(s.starts) {
		return ""
	}
	line := s.lineSpan(number)
	return s.text[line.from:line.to]
}

// Offset returns the byte offset in Text of a position. One that is past its line, or the file, is at the end of it.
func (s *Source) Offset(p istanbul.Position) int {
	switch {
	case p.Line < 1:
		return 0
	case p.Line > len(s.starts):
		return len(s.text)
	}
	line := s.lineSpan(p.Line)
	stops, wide := s.stops[p.Line]
	if !wide {
		return line.from + min(max(p.Column, 0), line.to-line.from)
	}
	at := stops[max(sort.Search(len(stops), func(i int) bool { return stops[i].column > p.Column })-1, 0)]
	for at.offset < line.to && at.column < p.Column {
		r, size := utf8.DecodeRuneInString(s.text[at.offset:])
		at = stop{at.offset + size, at.column + utf16.RuneLen(r)}
	}
	return min(at.offset, line.to)
}

// span is the bytes of a Source from one offset up to another.
type span struct{ from, to int }

func (s span) contains(inner span) bool { return s.from <= inner.from && inner.to <= s.to }
func (s span) holds(offset int) bool    { return s.from <= offset && offset < s.to }
func (s span) empty() bool              { return s.to <= s.from }

func (s *Source) lineSpan(number int) span {
	line := span{s.starts[number-1], len(s.text)}
	if number < len(s.starts) {
		line.to = s.starts[number]
	}
	text := strings.TrimSuffix(strings.TrimSuffix(s.text[line.from:line.to], "\n"), "\r")
	return span{line.from, line.from + len(text)}
}

// lineAt returns the line that holds an offset.
func (s *Source) lineAt(offset int) int { return sort.SearchInts(s.starts, offset+1) }
