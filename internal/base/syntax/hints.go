package syntax

import (
	"strconv"
	"strings"
)

// Hinted returns the text that each ignore hint asks coverage to leave out. Whether the project's provider
// heeds the hint, or ever sees it, only the coverage shows.
func (f *File) Hinted(lines Lines) []Span {
	var spans []Span
	open := -1 // the index of a span that waits for its "stop"
	last := f.At(len(f.Tokens) - 1).To
	for _, comment := range f.Comments {
		switch verb, argument := hintIn(f.Source[comment.From:comment.To]); verb {
		case "file":
			spans = append(spans, Span{To: last})
		case "start", "disable":
			if open < 0 {
				open = len(spans)
				spans = append(spans, Span{From: comment.From, To: last})
			}
		case "stop", "enable":
			if open >= 0 {
				spans[open].To, open = comment.From, -1
			}
		case "if":
			statement, _ := f.IfAt(comment.To)
			spans = append(spans, statement.Then)
		case "else":
			statement, _ := f.IfAt(comment.To)
			spans = append(spans, statement.Else)
		case "next":
			spans = append(spans, f.hintedNext(comment, argument, lines))
		}
	}
	return spans
}

// hintedNext returns a number of lines after a comment or, without one, the statement or expression there.
func (f *File) hintedNext(comment Span, argument string, lines Lines) Span {
	if count, err := strconv.Atoi(argument); err == nil && count > 0 {
		end := lines.end(lines.At(comment.To) - 1 + min(count, len(lines.starts)))
		return Span{From: comment.To, To: min(end, f.At(len(f.Tokens)-1).To)}
	}
	next := f.Find(comment.To)
	if f.Is(next, "}") && f.Opener(next) == next-1 { // in JSX, "{/* … */}" is before the next child
		next++
	}
	last := max(f.End(next), f.Closer(next))
	if f.Is(next, ".", "?.") { // a link of a chain has no extent of its own
		last = f.End(f.Statement(next))
		if parent := f.Parent(next); parent >= f.Statement(next) {
			last = f.Closer(parent) - 1
		}
	}
	return f.Between(next, last)
}

// hintIn reads "/* v8 ignore next 3 */" and its kin.
func hintIn(comment string) (verb, argument string) {
	words := strings.Fields(strings.Trim(comment[:min(len(comment), 80)], "/*!"))
	words = append(words, "", "", "", "")
	switch tool := words[0]; {
	case tool != "v8" && tool != "c8" && tool != "istanbul" && tool != "node:coverage":
		return "", ""
	case words[1] == "ignore":
		return strings.TrimRight(words[2], ":,-"), words[3]
	case tool == "node:coverage":
		return words[1], ""
	}
	return "", ""
}
