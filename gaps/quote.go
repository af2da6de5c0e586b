package gaps

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

const (
	quoteBytes    = 100
	codeLineBytes = 160
	maxCodeLines  = 20
)

// phrase returns the tokens from first to last as one short line.
func (t *tokens) phrase(first, last int) string {
	var text strings.Builder
	for i := max(first, 0); i <= last && text.Len() <= quoteBytes && i < len(t.Tokens); i++ {
		if t.Is(i, ",") && t.Is(i+1, ")", "]", "}") {
			continue
		}
		if i > first && t.at(i).from > t.at(i-1).to && !t.Is(i-1, "(", "[") && !t.Is(i, ")", "]", ".", "?.") {
			text.WriteByte(' ')
		}
		text.WriteString(oneLine(budget.Cut(t.Text(i), 2*quoteBytes)))
	}
	return budget.Cut(text.String(), quoteBytes)
}

func (t *tokens) quote(first, last int) string { return "`" + t.phrase(first, last) + "`" }

// quoteBriefly is for code that the gap also shows in full.
func (t *tokens) quoteBriefly(first, last int) string {
	return "`" + budget.Cut(t.phrase(first, last), quoteBytes/2) + "`"
}

// quoteLine quotes from a token to the end of its line, or of the brackets around it.
func (t *tokens) quoteLine(first int) string {
	last := first
	for !t.startsLine(last+1) && t.Opener(last+1) >= first && last-first < maxWalk {
		last++
	}
	if t.Is(last, ";", "{") && last > first {
		last--
	}
	return t.quote(first, last)
}

func oneLine(text string) string {
	if !strings.ContainsAny(text, "\n\r") {
		return text
	}
	return strings.Join(strings.Fields(text), " ")
}

// code returns the lines that hold a part of the source, and how many more there are.
func (t *tokens) code(part span) (code []CodeLine, more int) {
	if len(t.source.starts) == 0 {
		return nil, 0
	}
	indent := budget.Unlimited
	var columns []int
	for number := t.source.lineAt(part.from); number <= t.source.lineAt(max(part.from, part.to-1)); number++ {
		line := t.source.lineSpan(number)
		text := strings.TrimRight(t.source.text[line.from:line.to], " \t")
		switch next := t.at(t.Find(line.from)); {
		case text == "" || next.empty() || next.from >= line.to:
		case len(code) == maxCodeLines:
			more++
		default:
			code, columns = append(code, CodeLine{number, text}), append(columns, part.from-line.from)
			indent = min(indent, len(text)-len(strings.TrimLeft(text, " \t")))
		}
	}
	for i, line := range code {
		// The copy lets the source be freed while its gaps live on.
		code[i].Text = strings.Clone(budget.Around(line.Text[indent:], columns[i]-indent, codeLineBytes))
	}
	return code, more
}

// inner narrows a part of the source to its tokens, without the braces of a block that has something in it.
func (t *tokens) inner(part span) span {
	first, last := t.Find(part.from), t.findLast(part.to)
	if t.isMarkup(first) || last < first {
		return part
	}
	if closer := t.Closer(first); t.Is(first, "{") && closer > first+1 && t.line(closer) >= t.line(last) {
		first, last = first+1, closer-1
	}
	for last > first && t.Is(last, "}") && t.Opener(last) < first {
		last--
	}
	return t.between(first, last)
}
