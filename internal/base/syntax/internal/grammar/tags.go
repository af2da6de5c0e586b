package grammar

import (
	"slices"
	"strings"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"
)

// Tags and their text are not made of lexemes, so the functions here take an offset and return the one after.

// elements reads a JSX element. Astro allows several in a row.
func (p *parser) elements() {
	p.moveTo(p.element(p.From))
	for p.language == ".astro" && p.Word == "<" && startsTag(p.text[p.From:]) {
		p.moveTo(p.element(p.From))
	}
}

func (p *parser) element(at int) int {
	defer p.leave()
	p.enter()
	at, name, isEmpty := p.openingTag(at)
	isEmpty = isEmpty || p.language == ".astro" && slices.Contains(voidElements, name)
	for !isEmpty && p.require(at < len(p.text)) {
		switch rest := p.text[at:]; {
		case rest[0] == '{':
			at = p.container(at)
		case rest[0] != '<':
			at = p.addText(at, at+token.SizeUntilAny(rest, "<{"))
		case p.language == ".astro" && strings.HasPrefix(rest, "<!--"):
			at = p.comment(at, "-->")
		case strings.HasPrefix(strings.TrimLeft(rest[1:], spaces), "/"):
			at, isEmpty = p.closingTag(at), true
		default:
			at = p.element(at)
		}
	}
	p.closes()
	return at
}

var voidElements = []string{"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source",
	"track", "wbr"}

const spaces = " \t\n\r\f"

func startsTag(s string) bool {
	return len(s) > 1 && s[0] == '<' && (token.IsLetter(s[1]) || s[1] == '>')
}

// sign adds punctuation of some size.
func (p *parser) sign(at, size int, role token.Role) int {
	p.add(token.Punctuation, span(at, at+size), role)
	return at + size
}

// skip passes the white space in a tag, and the comments that all but Vue allow there.
func (p *parser) skip(at int) int {
	for at < len(p.text) {
		at = len(p.text) - len(strings.TrimLeftFunc(p.text[at:], unicode.IsSpace))
		switch rest := p.text[at:]; {
		case p.language == ".vue" || !strings.HasPrefix(rest, "/*") && !strings.HasPrefix(rest, "//"):
			return at
		case rest[1] == '*':
			at = p.comment(at, "*/")
		default:
			end := at + token.SizeUntilAny(rest, "\n\r")
			p.Comments, at = append(p.Comments, span(at, end)), end
		}
	}
	return at
}

// comment adds the comment that starts at an offset. One that lacks its end is uncertain.
func (p *parser) comment(at int, end string) int {
	to := at + 2 + token.SizeUntil(p.text[at+2:], end) + len(end)
	if to > len(p.text) {
		to, p.Uncertain = len(p.text), append(p.Uncertain, span(at, len(p.text)))
	}
	p.Comments = append(p.Comments, span(at, to))
	return to
}

// tagWord adds the name of a tag or an attribute, if there is one.
func (p *parser) tagWord(at int, role token.Role) int {
	end := at
	for end < len(p.text) && !strings.ContainsRune(spaces+`<>/={}"'`, rune(p.text[end])) {
		end++
	}
	if end > at {
		p.add(token.Name, span(at, end), role)
	}
	return end
}

// openingTag reads from "<" to ">". It leaves the bracket open.
func (p *parser) openingTag(at int) (end int, name string, isEmpty bool) {
	at = p.sign(at, 1, p.role)
	p.opens()
	start := p.skip(at)
	at = p.tagWord(start, p.role)
	if name = p.text[start:at]; !p.inMarkup && strings.HasPrefix(p.text[at:], "<") {
		p.moveTo(at)
		p.typeArguments()
		at = p.From
	}
	for at = p.skip(at); at < len(p.text) && !p.failed; at = p.skip(at) {
		switch p.text[at] {
		case '>':
			return p.sign(at, 1, token.Closing), name, isEmpty
		case '/':
			at, isEmpty = p.sign(at, 1, token.Closing), true
		default:
			p.unit(func() { at = p.attribute(at) })
		}
	}
	return at, name, isEmpty
}

func (p *parser) closingTag(at int) int {
	if at = p.sign(at, 1, token.Closing); p.inMarkup {
		p.opens()
	}
	at = p.sign(at+strings.IndexByte(p.text[at:], '/'), 1, token.Closing)
	if at = p.skip(p.tagWord(p.skip(at), token.Closing)); strings.HasPrefix(p.text[at:], ">") {
		at = p.sign(at, 1, token.Closing)
	} else {
		p.require(p.inMarkup)
	}
	return at
}

func (p *parser) attribute(at int) int {
	end := p.tagWord(at, p.role)
	if end == at {
		return p.attributeValue(at)
	}
	equals := len(p.text) - len(strings.TrimLeft(p.text[end:], spaces))
	if !strings.HasPrefix(p.text[equals:], "=") {
		return end
	}
	if at = p.skip(p.sign(equals, 1, p.role)); at == len(p.text) || p.text[at] == '>' {
		return at
	}
	return p.attributeValue(at)
}

func (p *parser) attributeValue(at int) int {
	switch c := p.text[at]; {
	case c == '{' && p.language != ".vue":
		return p.container(at)
	case c == '<' && !p.inMarkup:
		return p.element(at)
	case c == '"' || c == '\'' || c == '`':
		return p.quotedValue(at)
	}
	p.require(p.language != "") // only HTML needs no quotes
	end := at + 1 + token.SizeUntilAny(p.text[at+1:], spaces+">")
	p.add(token.String, span(at, end), p.role)
	return end
}

// quotedValue reads a string that has no escapes, and in Svelte the expressions inside it.
func (p *parser) quotedValue(at int) int {
	ends := p.text[at : at+1]
	if p.language == ".svelte" {
		ends += "{"
	}
	for from := at + 1; ; from = at {
		end := from + token.SizeUntilAny(p.text[from:], ends)
		if end == len(p.text) || p.text[end] != '{' {
			if end = min(end+1, len(p.text)); end > at {
				p.add(token.String, span(at, end), p.role)
			}
			return end
		}
		if end > at {
			p.add(token.String, span(at, end), p.role)
		}
		at = p.container(end)
	}
}

// container reads an expression in braces.
func (p *parser) container(at int) int {
	brace := p.here()
	at = p.sign(at, 1, p.role)
	p.opens()
	content := func() bool {
		if p.moveTo(at); p.Word == "}" { // it holds a comment at most
			p.Tokens[brace].Role = token.Closing
		} else if p.eat("..."); !p.failed {
			p.expression()
		}
		return p.require(p.Word == "}")
	}
	if p.inMarkup {
		p.templateExpression(brace, content)
	} else {
		content()
	}
	if p.Word != "}" {
		return len(p.text)
	}
	at = p.sign(p.From, 1, token.Closing)
	p.closes()
	return at
}

// addText adds a token for each line of a text that is not blank.
func (p *parser) addText(at, end int) int {
	for at < end {
		at = end - len(strings.TrimLeftFunc(p.text[at:end], unicode.IsSpace))
		line := p.text[at : at+token.SizeUntilAny(p.text[at:end], "\n\r")]
		if line != "" {
			p.add(token.Text, span(at, at+len(strings.TrimRightFunc(line, unicode.IsSpace))), p.role)
		}
		at += len(line)
	}
	return end
}
