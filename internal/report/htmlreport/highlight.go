package htmlreport

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// highlighter writes a text piece by piece, in order.
type highlighter struct {
	page
	text  string
	marks []mark // those that are not yet written in full
}

// mark is a piece of the text with the class that colours it.
type mark struct {
	syntax.Span
	class string
}

func newHighlighter(p page, file *syntax.File) *highlighter {
	h := &highlighter{page: p, text: file.Source}
	for i, token := range file.Tokens {
		if class := classOf(file, i); class != "" {
			h.marks = append(h.marks, mark{token.Span, class})
		}
	}
	for _, comment := range file.Comments {
		h.marks = append(h.marks, mark{comment, "c"})
	}
	slices.SortFunc(h.marks, func(a, b mark) int { return a.From - b.From })
	return h
}

func classOf(file *syntax.File, i int) string {
	switch kind := file.At(i).Kind; {
	case kind == syntax.Keyword:
		return "k"
	case kind == syntax.String || kind == syntax.RegExp:
		return "s"
	case kind == syntax.Number:
		return "n"
	case kind == syntax.Name && file.Is(i+1, "("):
		return "f"
	}
	return ""
}

func (h *highlighter) write(from, to int) {
	for ; len(h.marks) > 0 && h.marks[0].From < to; h.marks = h.marks[1:] {
		next := h.marks[0]
		if next.To > from {
			start, end := max(next.From, from), min(next.To, to)
			h.WriteString(escaped(h.text[from:start]) + `<i class="` + next.class + `">` + escaped(h.text[start:end]) + "</i>")
			from = end
		}
		if next.To > to {
			break
		}
	}
	h.WriteString(escaped(h.text[from:to]))
}
