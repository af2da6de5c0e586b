// Package grammar is the parser behind package syntax. It accepts more than the languages do, where that is simpler.
package grammar

import (
	"path"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"
)

const (
	// maxDepth bounds the nesting of statements, expressions and types. What is nested deeper is uncertain.
	maxDepth = 1000
	// maxRereads is how many times the text may be read again in all, after attempts that did not fit.
	maxRereads = 32
)

// dialect settles what "<" means: it can start an element, type arguments or a cast.
type dialect struct{ jsx, types bool }

// parser adds tokens to a list. After an error it sees the end of the text, so every rule returns unaided.
type parser struct {
	token.List
	state
	dialect
	text     string // the source up to the end of the script that is being read
	language string // the extension of a component
	// rereads is how many bytes may yet be read again. noArrow holds where it was costly to look for an arrow.
	rereads int
	noArrow map[int]bool
}

// state is what an attempt restores.
type state struct {
	token.Lexeme
	open, statement int32 // the parent and the statement of the next token
	role            token.Role
	inMarkup        bool
	depth           int
	failed          bool
}

// Parse reads a text in the language that the file's extension names.
func Parse(file, text string) token.List {
	p := &parser{text: text, rereads: maxRereads * len(text), noArrow: map[int]bool{}}
	p.List = token.List{Source: text, Tokens: make([]token.Token, 0, len(text)/5)}
	p.state = state{open: token.None, statement: token.None, role: token.Code}
	switch extension := path.Ext(file); extension {
	case ".vue", ".svelte", ".astro":
		p.component(extension)
	default:
		p.script(span(0, len(text)), extension)
	}
	slices.SortFunc(p.Functions, func(a, b token.Function) int { return a.Params - b.Params })
	return p.List
}

func span(from, to int) token.Span { return token.Span{From: from, To: to} }

// checkpoint is a place that the parser can go back to.
type checkpoint struct {
	state
	tokens, comments, functions, uncertain int
}

func (p *parser) save() checkpoint {
	return checkpoint{p.state, len(p.Tokens), len(p.Comments), len(p.Functions), len(p.Uncertain)}
}

func (p *parser) restore(c checkpoint) {
	p.state, p.Tokens, p.Comments = c.state, p.Tokens[:c.tokens], p.Comments[:c.comments]
	p.Functions, p.Uncertain = p.Functions[:c.functions], p.Uncertain[:c.uncertain]
}

// attempt applies a rule, and takes it back unless it fits.
func (p *parser) attempt(rule func() bool) bool {
	if p.rereads < 0 || p.failed {
		return false
	}
	start := p.save()
	if rule() && !p.failed {
		return true
	}
	p.rereads -= p.To - start.From
	p.restore(start)
	return false
}

// require fails unless a condition holds, and reports whether the parser is still without an error.
func (p *parser) require(condition bool) bool {
	if !condition {
		p.failed, p.Kind, p.Word = true, 0, ""
	}
	return !p.failed
}

// enter counts a level of nesting, which leave ends.
func (p *parser) enter() bool { p.depth++; return p.require(p.depth <= maxDepth) }
func (p *parser) leave()      { p.depth-- }

func (p *parser) moveTo(offset int) {
	if !p.failed {
		p.Lexeme = token.Scan(p.text, offset, &p.Comments)
	}
}

func (p *parser) peek() token.Lexeme { return token.Scan(p.text, p.To, nil) }

// remeasure reads the lexeme again, as what the grammar expects.
func (p *parser) remeasure(measure func(string) (token.Kind, int)) {
	kind, size := measure(p.text[p.From:])
	if p.Kind, p.To, p.Word = kind, p.From+size, ""; kind == token.Punctuation {
		p.Word = p.text[p.From:p.To]
	}
}

func (p *parser) is(words ...string) bool { return slices.Contains(words, p.Word) }

// here returns the index that the next token will have.
func (p *parser) here() int { return len(p.Tokens) }

// add appends a token, and returns its index.
func (p *parser) add(kind token.Kind, at token.Span, role token.Role) int {
	links := token.Unlinked
	links.Parent, links.Statement = p.open, p.statement
	p.Tokens = append(p.Tokens, token.Token{Span: at, Kind: kind, Role: role, InMarkup: p.inMarkup, Links: links})
	return len(p.Tokens) - 1
}

// opens and closes make a bracket of the last token.
func (p *parser) opens() { p.open = int32(p.here() - 1) }

func (p *parser) closes() {
	if !p.failed {
		opener, closer := &p.Tokens[p.open], &p.Tokens[p.here()-1]
		opener.Links.Partner, closer.Links.Partner = int32(p.here()-1), p.open
		closer.Links.Parent, p.open = opener.Links.Parent, opener.Links.Parent
	}
}

// take adds the lexeme, a word as a keyword, and moves on. It returns the token's index.
func (p *parser) take() int {
	if !p.require(p.Kind != 0) {
		return token.None
	}
	i := p.add(p.Kind, p.Span, p.role)
	switch added := &p.Tokens[i]; p.Word {
	case "(", "[", "{":
		if p.opens(); p.Word == "{" && p.Is(i-1, ")", "=>") {
			added.Role = token.Closing
		}
	case ")", "]", "}":
		if added.Role = token.Closing; p.Text(int(p.open)) == openerOf[p.Word[0]] {
			p.closes()
		}
	case ",", ";":
		added.Role = token.Closing
	case "=>":
		if p.Is(i-1, ")") {
			added.Role = token.Closing
		}
	default:
		if p.Kind == token.Name {
			added.Kind = token.Keyword
		}
	}
	p.moveTo(p.To)
	return i
}

var openerOf = [...]string{')': "(", ']': "[", '}': "{"}

// eat takes the lexeme if it is one of these words.
func (p *parser) eat(words ...string) bool { return p.is(words...) && p.take() != token.None }

func (p *parser) expect(word string) { p.require(p.eat(word)) }

func (p *parser) name() {
	if p.require(p.Kind == token.Name) {
		p.add(token.Name, p.Span, p.role)
		p.moveTo(p.To)
	}
}

// list reads items between brackets, with commas between them. An item may be missing, as in "[, b]".
func (p *parser) list(opening, closing string, item func()) {
	for p.expect(opening); p.Kind != 0 && p.Word != closing; {
		if !p.eat(",") {
			item()
			p.require(p.is(",", closing))
		}
	}
	p.expect(closing)
}

// extend notes that what starts at a token ends at the last one.
func (p *parser) extend(first int) {
	if !p.failed && first < p.here() {
		p.Tokens[first].Links.End = int32(p.here() - 1)
	}
}

// join notes that an operator stands between a token and the last one.
func (p *parser) join(first, operator int) {
	if p.extend(operator); !p.failed {
		p.Tokens[operator].Links.Start = int32(first)
	}
}

// within applies a rule whose tokens have a role.
func (p *parser) within(role token.Role, rule func()) {
	outer := p.role
	p.role = role
	rule()
	p.role = outer
}

// unit applies a rule whose tokens form a statement, a member or an attribute.
func (p *parser) unit(rule func()) {
	first, statement, role := p.here(), p.statement, p.role
	if p.statement = int32(first); p.enter() {
		rule()
	}
	p.leave()
	p.extend(first)
	p.statement, p.role = statement, role
}

// become gives a role to the tokens of the unit so far, such as "export default", and to the rest of it.
func (p *parser) become(role token.Role) {
	for i := int(p.statement); i < p.here(); i++ {
		if added := &p.Tokens[i]; added.Role == token.Code && added.Links.Statement == p.statement {
			added.Role = role
		}
	}
	p.role = role
}
