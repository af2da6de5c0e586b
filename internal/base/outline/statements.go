package outline

import (
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/jslex"
)

// If is the parts of an if statement. One that it lacks is empty.
type If struct{ Condition, Then, Else Span }

// IfAt returns the if statement that starts at an offset, or after the "} else" there.
func (o *Outline) IfAt(offset int) (If, bool) {
	i := o.tokenAt(offset)
	for o.is(i, "}", "else") {
		i++
	}
	if !o.is(i, "if") || !o.is(i+1, "(") {
		return If{}, false
	}
	then := o.at(i + 1).after
	end := o.statementEnd(then)
	found := If{Condition: o.span(i, then), Then: o.span(then, end)}
	if o.is(end, "else") {
		found.Else = o.span(end+1, o.statementEnd(end+1))
	}
	return found, true
}

// statementEnd returns the index after the statement, member or list item that starts at i.
func (o *Outline) statementEnd(i int) int {
	if o.is(i, "{") {
		return o.at(i).after
	}
	isIf := o.is(i, "if")
	for ; !o.closes(i); i = o.at(i).after {
		next := o.at(i).after
		if o.is(next, "else") && !isIf {
			return next
		}
		if !o.is(next, "else") && (o.is(i, ";", ",") || o.startsLine(next) && o.mayEnd(next-1) && o.mayStart(next)) {
			return next
		}
	}
	return i
}

func (o *Outline) mayEnd(i int) bool {
	return (o.at(i).Kind != jslex.Punctuation || o.is(i, ")", "]", "}", ">", "++", "--")) && !o.is(i, "else")
}

func (o *Outline) mayStart(i int) bool {
	return o.at(i).Kind != jslex.Punctuation && !o.is(i, "catch", "finally") || o.is(i, "++", "--", "@")
}

// Hinted returns the text that each ignore hint asks coverage to leave out. Whether the project's provider
// heeds the hint, or ever sees it, only the coverage shows.
func (o *Outline) Hinted() []Span {
	var spans []Span
	open := -1 // the index of a span that waits for its "stop"
	last := o.span(0, len(o.tokens)).To
	for _, comment := range o.comments {
		switch verb, argument := hintIn(comment.Text); verb {
		case "file":
			spans = append(spans, Span{0, last})
		case "start", "disable":
			if open < 0 {
				open = len(spans)
				spans = append(spans, Span{comment.Offset, last})
			}
		case "stop", "enable":
			if open >= 0 {
				spans[open].To, open = comment.Offset, -1
			}
		case "if":
			statement, _ := o.IfAt(comment.End())
			spans = append(spans, statement.Then)
		case "else":
			statement, _ := o.IfAt(comment.End())
			spans = append(spans, statement.Else)
		case "next":
			spans = append(spans, o.hintedNext(comment, argument, last))
		}
	}
	return spans
}

func (o *Outline) hintedNext(comment jslex.Token, count string, last int) Span {
	next := o.tokenAt(comment.End())
	lines, err := strconv.Atoi(count)
	if err != nil || lines < 1 {
		return o.span(next, o.statementEnd(next))
	}
	if line := o.LineAt(comment.End()); lines < len(o.starts)-line {
		last = o.starts[line+lines]
	}
	return Span{comment.End(), last}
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
