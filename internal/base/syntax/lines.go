package syntax

import (
	"math"
	"sort"
	"strings"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"
)

// Role is what a line holds. Of all that is on a line, the role that comes last here decides.
type Role = token.Role

// The roles of a line.
const (
	Blank       = token.Blank
	Closing     = token.Closing
	Declaration = token.Declaration
	Import      = token.Import
	Code        = token.Code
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

// LineStarts returns the offset of each line, with the empty one after a final line end.
// A line ends with LF, CRLF or CR, as it does in a source map.
func LineStarts(text string) []int {
	starts := make([]int, 1, strings.Count(text, "\n")+1)
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// Lines holds the role of each line of a file.
type Lines struct {
	starts []int
	lines  []Line
}

// Line returns a line, counted from 1. One that the file does not have is blank.
func (l Lines) Line(number int) Line {
	if number < 1 || number > len(l.lines) {
		return Line{}
	}
	return l.lines[number-1]
}

// At returns the number of the line that holds an offset.
func (l Lines) At(offset int) int { return sort.SearchInts(l.starts, offset+1) }

// Lines works out the roles of the lines.
func (f *File) Lines() Lines {
	starts := LineStarts(f.Source)
	l := Lines{starts, make([]Line, len(starts))}
	index, leading := 0, false
	for i, t := range f.Tokens {
		for index+1 < len(starts) && starts[index+1] <= t.From {
			index++
		}
		line := &l.lines[index]
		if t.Role == Code && (line.Role != Code || leading) {
			// A line that starts with one of these belongs to the operand that follows it.
			leading = f.Is(i, "?", ":", "&&", "||", "??") || line.Role == Code && f.Is(i, "(")
			line.Anchor, line.Decider = t.From, f.At(f.decider(i)).From
		}
		line.Role = max(line.Role, t.Role)
		for next := index + 1; next < len(starts) && starts[next] < t.To; next++ {
			switch strings.TrimSpace(f.Source[starts[next]:min(l.end(next), t.To)]) {
			case "":
			case "`":
				l.lines[next].Role = Closing
			default:
				l.lines[next], leading = Line{t.Role, t.From, t.From}, false
			}
		}
	}
	for _, span := range f.Uncertain {
		l.countAsCode(f.Source, span)
	}
	return l
}

// end returns the offset after the line at an index. For the last line it is beyond any text.
func (l Lines) end(index int) int {
	if index+1 < len(l.starts) {
		return l.starts[index+1]
	}
	return math.MaxInt
}

func (l Lines) countAsCode(text string, span Span) {
	for index := l.At(span.From) - 1; index < len(l.starts) && l.starts[index] < span.To; index++ {
		end := min(l.end(index), span.To)
		code := strings.TrimLeftFunc(text[max(l.starts[index], span.From):end], unicode.IsSpace)
		if code != "" && l.lines[index].Role != Code {
			l.lines[index] = Line{Code, end - len(code), end - len(code)}
		}
	}
}

// decider returns the first token of the value, for a token before the "=" of a declaration, or else the token.
func (f *File) decider(i int) int {
	value := int(f.At(f.Statement(i)).Links.Value)
	if value <= i {
		return i
	}
	for last := value + maxParentheses; value < last && f.Is(value, "("); {
		value++
	}
	return value
}

// maxParentheses bounds how many are passed on the way to a value, where istanbul starts its statement.
const maxParentheses = 16
