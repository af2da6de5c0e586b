package mutant

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// hints are the comments that ask for code to be left alone.
type hints struct {
	// ignored is what coverage is asked to leave out.
	ignored    []syntax.Span
	directives []directive
}

// directive is a comment of Stryker's.
type directive struct {
	disables bool
	// It holds from an offset on, or for one line if that is set.
	from, line int
	// written is the line of the comment.
	written int
	// kinds are in lower case.
	kinds []string
}

var strykerComment = regexp.MustCompile(`^/[/*]\s*Stryker (disable|restore)( next-line)? ([a-zA-Z, ]+)`)

func readHints(s *source) hints {
	h := hints{ignored: s.Hinted(s.Lines())}
	for _, comment := range s.Comments {
		match := strykerComment.FindStringSubmatch(s.Source[comment.From:comment.To])
		if match == nil {
			continue
		}
		d := directive{
			disables: match[1] == "disable", from: comment.To, written: s.line(comment.From),
			kinds: strings.Fields(strings.ToLower(strings.ReplaceAll(match[3], ",", " "))),
		}
		if match[2] != "" {
			next := s.Find(comment.To)
			if s.Is(next, "}") && s.Opener(next) == next-1 { // In JSX, a comment stands in braces.
				next++
			}
			d.line = s.line(s.At(next).From)
		}
		h.directives = append(h.directives, d)
	}
	return h
}

// DisablingLines returns the lines of a file's "Stryker disable" comments.
func DisablingLines(file, text string) (lines []int) {
	if !strings.Contains(text, "Stryker disable") {
		return nil
	}
	for _, d := range readHints(newSource(file, text)).directives {
		if d.disables {
			lines = append(lines, d.written)
		}
	}
	return lines
}

// forbid reports whether a mutant is to be left out. The last directive about it decides. One for a single line holds
// if the mutant starts there, or makes its change there, as in a long chain of calls.
func (h hints) forbid(kind Kind, at syntax.Span, firstLine, changedLine int) bool {
	if slices.ContainsFunc(h.ignored, func(ignored syntax.Span) bool { return contains(ignored, at) }) {
		return true
	}
	for _, d := range slices.Backward(h.directives) {
		applies := d.line == 0 && d.from <= at.From || d.line == firstLine || d.line == changedLine
		if applies && (slices.Contains(d.kinds, "all") || slices.Contains(d.kinds, strings.ToLower(string(kind)))) {
			return d.disables
		}
	}
	return false
}
