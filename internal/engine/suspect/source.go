package suspect

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// source is a text by lines, with its comments blanked.
type source struct {
	*syntax.File
	lines  []string
	starts []int
	roles  syntax.Lines
}

func newSource(file, text string) source {
	parsed, code := syntax.Parse(file, text), []rune(nil)
	from := 0
	for _, comment := range parsed.Comments {
		code = append(code, []rune(text[from:comment.From])...)
		for _, r := range text[comment.From:comment.To] {
			if r == '\n' || r == '\r' {
				code = append(code, r)
			} else {
				code = append(code, []rune(strings.Repeat(" ", utf16.RuneLen(r)))...)
			}
		}
		from = comment.To
	}
	blanked := string(code) + text[from:]
	s := source{File: parsed, starts: syntax.LineStarts(text), roles: parsed.Lines()}
	starts := append(syntax.LineStarts(blanked), len(blanked))
	for i := range len(starts) - 1 {
		s.lines = append(s.lines, strings.TrimRightFunc(blanked[starts[i]:starts[i+1]], unicode.IsSpace))
	}
	return s
}

// code returns a line without its indentation.
func (s source) code(line int) string { return strings.TrimSpace(s.lines[line-1]) }

// withCode returns those of some lines that hold more than comments and closing brackets.
func (s source) withCode(first, count int) []int {
	var lines []int
	for line := first; line < first+count && line <= len(s.lines); line++ {
		if s.roles.Line(line).Role > syntax.Closing {
			lines = append(lines, line)
		}
	}
	return lines
}

// around returns code that runs if a statement just ahead of a line would: the next one or, at the end of a block, the
// one before.
func (s source) around(line int) stretch {
	token := s.Find(s.starts[line-1])
	if token == len(s.Tokens) || s.Opener(token) < token {
		token = s.Statement(s.Opener(token - 1))
	}
	return stretch{s.roles.At(s.At(token).From), 0, math.MaxInt, true}
}

// tokensOn returns the tokens of a line, from the first up to another.
func (s source) tokensOn(line int) (from, to int) {
	if line < len(s.starts) {
		return s.Find(s.starts[line-1]), s.Find(s.starts[line])
	}
	return s.Find(s.starts[line-1]), len(s.Tokens)
}

func (s source) texts(line int) []string {
	var texts []string
	for i, to := s.tokensOn(line); i < to; i++ {
		texts = append(texts, s.Text(i))
	}
	return texts
}

func (s source) operatorsAndLiterals(line int) []string {
	var texts []string
	for i, to := s.tokensOn(line); i < to; i++ {
		if s.At(i).Kind != syntax.Name && !s.Is(i, "(", ")", "{", "}", ",", ";", ".", "const", "let", "var") {
			texts = append(texts, s.Text(i))
		}
	}
	return texts
}

// placeOf returns where a token lies on its first line.
func (s source) placeOf(token int) stretch {
	line := s.roles.At(s.At(token).From)
	column := len(utf16.Encode([]rune(s.Source[s.starts[line-1]:s.At(token).From])))
	return stretch{line: line, from: column, to: column + len(s.Text(token))}
}

// leftSides returns the start of the left operand of each operator in a stretch that may skip its right one. To change
// such an operator matters even where the operator itself does not run.
func (s source) leftSides(part stretch) []stretch {
	var sides []stretch
	for i, to := s.tokensOn(part.line); i < to; i++ {
		if !s.Is(i, "&&", "||", "??", "?", "?.") || s.Start(i) == syntax.None {
			continue
		}
		if at := s.placeOf(i); at.from <= part.to && part.from <= at.to {
			sides = append(sides, s.placeOf(s.Start(i)))
		}
	}
	return sides
}
