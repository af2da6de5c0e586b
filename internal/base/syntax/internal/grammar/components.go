package grammar

import (
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"
)

// component reads a template with its scripts. HTML may leave elements open, so each tag stands alone.
func (p *parser) component(language string) {
	p.language, p.inMarkup, p.dialect = language, true, dialect{jsx: language == ".astro", types: true}
	for at := p.frontMatter(); at < len(p.text); p.open = token.None {
		switch rest := p.text[at:]; {
		case strings.HasPrefix(rest, "<!--"):
			at = p.comment(at, "-->")
		case strings.HasPrefix(rest, "</"):
			at = p.closingTag(at)
			p.closes()
		case startsTag(rest):
			at = p.tagWithContent(at)
		case rest[0] == '{' && language != ".vue":
			at = p.container(at)
		case strings.HasPrefix(rest, "{{"):
			at = p.interpolation(at)
		default:
			at = p.addText(at, at+1+token.SizeUntilAny(rest[1:], "<{"))
		}
	}
}

// frontMatter reads the script that Astro puts between two lines of "---".
func (p *parser) frontMatter() int {
	const fence = "---"
	at := len(p.text) - len(strings.TrimLeft(p.text, spaces+"\ufeff"))
	if p.language != ".astro" || !strings.HasPrefix(p.text[at:], fence) {
		return 0
	}
	at = p.sign(at, len(fence), token.Closing)
	end := at + min(token.SizeUntil(p.text[at:], "\n"+fence), token.SizeUntil(p.text[at:], "\r"+fence))
	if p.script(span(at, end), ".ts"); end == len(p.text) {
		return end
	}
	return p.sign(end+1, len(fence), token.Closing)
}

// tagWithContent reads an opening tag, and what follows it if that is no markup.
func (p *parser) tagWithContent(start int) int {
	tag := p.here()
	at, name, isEmpty := p.openingTag(start)
	if int(p.open) != tag || !p.Is(p.here()-1, ">") {
		p.Uncertain = append(p.Uncertain, span(start, at))
		return at
	}
	if p.closes(); isEmpty || name != "script" && name != "style" {
		return at
	}
	content := span(at, at+token.SizeUntil(p.text[at:], "</"+name))
	if name == "style" {
		p.style(content)
		return content.To
	}
	extension := ".ts"
	for i := tag; i < p.here(); i++ {
		if p.Is(i, "lang") && p.Is(i+1, "=") {
			extension = "." + strings.Trim(p.Text(i+2), `"'`)
		}
	}
	p.script(content, extension)
	return content.To
}

func (p *parser) style(content token.Span) {
	first := p.here()
	p.text = p.Source[:content.To]
	for at := content.From; at < content.To; {
		if at = p.addText(at, at+token.SizeUntil(p.text[at:], "/*")); at < content.To {
			at = p.comment(at, "*/")
		}
	}
	p.text = p.Source
	for i := first; i < p.here(); i++ {
		if strings.Trim(p.Text(i), "});") == "" {
			p.Tokens[i].Role = token.Closing
		}
	}
}

// interpolation reads Vue's "{{ … }}", which ends at the first "}}" whatever it holds.
func (p *parser) interpolation(at int) int {
	at = p.sign(at, 2, token.Code)
	p.opens()
	if at = p.addText(at, at+token.SizeUntil(p.text[at:], "}}")); at < len(p.text) {
		at = p.sign(at, 2, token.Closing)
		p.closes()
	}
	return at
}

// templateExpression reads from a brace of Svelte or Astro up to the one that closes it. An error stays inside.
func (p *parser) templateExpression(brace int, content func() bool) {
	at := p.Tokens[brace].To
	p.inMarkup, p.Lexeme = p.language == ".svelte", token.Lexeme{Span: span(at, at)}
	defer func() { p.inMarkup = true }()
	rest := p.text[at:]
	isBlock := p.inMarkup && len(rest) > 1 && strings.ContainsRune("#:@/", rune(rest[0])) && token.IsLetter(rest[1])
	switch {
	case isBlock: // such as {#each items as item (item.id)}, which has a grammar of its own
		keyword := p.add(token.Keyword, span(at, at+1+token.NameSize(rest[1:])), token.Code)
		if rest[0] == '/' {
			p.Tokens[brace].Role, p.Tokens[keyword].Role = token.Closing, token.Closing
		}
		if p.guess(p.Tokens[keyword].To, brace); p.Word == "}" {
			return
		}
	case p.attempt(content):
		return
	default:
		p.guess(at, brace)
	}
	p.Uncertain = append(p.Uncertain, span(at, p.From))
}
