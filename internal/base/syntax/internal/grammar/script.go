package grammar

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"
)

// script reads a part of the text as a program. A build can be set up to read any file as any dialect, so the
// extension only says which one to try first. If none fits, the text from the statement with the error is uncertain.
func (p *parser) script(at token.Span, extension string) {
	preferred := dialect{jsx: !strings.HasSuffix(extension, "ts"), types: strings.Contains(extension, "ts")}
	start, outer := p.save(), p.dialect
	p.text = p.Source[:at.To]
	var statement int
	for _, p.dialect = range []dialect{preferred, {jsx: true, types: true}, {types: true}, preferred} {
		p.restore(start)
		p.inMarkup, p.noArrow = false, map[int]bool{}
		for p.moveTo(at.From); p.Kind != 0; p.anyStatement() {
			statement = p.From
		}
		if !p.failed {
			break
		}
	}
	if p.failed {
		p.failed = false
		p.guess(max(at.From, p.At(p.here()-1).To), token.None)
		p.Uncertain = append(p.Uncertain, span(statement, at.To))
	}
	p.state, p.dialect, p.text = start.state, outer, p.Source
}

// guess reads tokens without the grammar, from an offset to the end or to the "}" that closes a brace.
func (p *parser) guess(from, brace int) {
	for len(p.Comments) > 0 && p.Comments[len(p.Comments)-1].From >= from {
		p.Comments = p.Comments[:len(p.Comments)-1]
	}
	for p.moveTo(from); p.Kind != 0 && (p.Word != "}" || brace == token.None || int(p.open) != brace); {
		previous := p.here() - 1
		afterSign := p.At(previous).Kind == token.Punctuation &&
			!p.Is(previous, ")", "]", "}", "<", ">", "++", "--", "!")
		switch {
		case p.is("/", "/=") && (afterSign || p.At(previous).Kind == token.Keyword):
			p.remeasure(token.MeasureRegExp)
		case p.Word == ">":
			p.remeasure(token.MeasureGreater)
		case p.Word == "}" && strings.HasSuffix(p.Text(int(p.open)), "${"):
			p.remeasure(token.MeasureTemplate)
		}
		switch {
		case p.Kind == token.Name && (!token.IsReserved(p.Word) || p.Is(previous, ".", "?.")):
			p.name()
		case p.Kind == token.String:
			p.stretch()
		default:
			p.take()
		}
	}
}
