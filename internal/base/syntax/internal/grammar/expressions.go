package grammar

import "github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"

func (p *parser) expression() {
	for p.assignment(); p.eat(","); {
		p.assignment()
	}
}

func (p *parser) parenthesized() {
	p.expect("(")
	p.expression()
	p.expect(")")
}

// item reads an argument, or an element of an array.
func (p *parser) item() {
	p.eat("...")
	p.assignment()
}

func (p *parser) assignment() { p.assignmentBefore(false) }

// assignmentBefore reads an expression without commas, which may stand before the colon of a ternary or a case.
func (p *parser) assignmentBefore(colon bool) {
	first := p.here()
	defer p.extend(first)
	defer p.leave()
	if !p.enter() || p.arrow(colon) {
		return
	}
	if p.eat("yield") {
		if !p.AfterBreak && (p.eat("*") || startsExpression(p.Lexeme)) {
			p.assignmentBefore(colon)
		}
		return
	}
	p.binary(0)
	switch p.Word {
	case "=>":
		p.take()
		p.body(first, colon)
	case "?":
		question := p.take()
		p.assignmentBefore(true)
		second := p.here()
		p.expect(":")
		p.assignmentBefore(colon)
		p.join(first, question)
		p.join(question+1, second)
	case "=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", ">>=", ">>>=", "&=", "|=", "^=", "&&=", "||=", "??=":
		operator := p.take()
		p.assignmentBefore(colon)
		p.join(first, operator)
	}
}

// precedence is 0 for what is no binary operator. Only the logical operators choose between arms, so the others
// need no order among themselves.
func (p *parser) precedence() int {
	if p.Word == ">" {
		p.remeasure(token.MeasureGreater)
	}
	switch p.Word {
	case "||", "??":
		return 1
	case "&&":
		return 2
	case "|", "^", "&", "==", "!=", "===", "!==", "<", ">", "<=", ">=", "in", "instanceof", "<<", ">>", ">>>",
		"+", "-", "*", "/", "%", "**":
		return 3
	}
	return 0
}

// binary reads operands, and the operators between them that bind more tightly than a precedence.
func (p *parser) binary(above int) {
	first := p.here()
	p.unary()
	for {
		if p.is("as", "satisfies") && !p.AfterBreak {
			p.within(min(p.role, token.Declaration), func() { p.take() })
			p.anyType()
		} else if precedence := p.precedence(); precedence > above {
			operator := p.take()
			p.binary(precedence)
			p.join(first, operator)
		} else {
			break
		}
	}
	p.extend(first)
}

func (p *parser) unary() {
	for {
		switch {
		case p.Word == "<" && !p.jsx: // a cast
			p.typeArguments()
		case p.is("!", "-", "+", "~", "++", "--", "typeof", "void", "delete"),
			p.Word == "await" && startsExpression(p.peek()):
			p.take()
		default:
			if p.chain(); !p.AfterBreak {
				p.eat("++", "--")
			}
			return
		}
	}
}

func startsExpression(l token.Lexeme) bool {
	switch l.Word {
	case "(", "[", "{", "+", "-", "~", "!", "++", "--", "<", "/", "/=", "@":
		return true
	case "in", "instanceof", "as", "satisfies":
		return false
	}
	return l.Kind != token.Punctuation && l.Kind != 0
}

// chain reads a value with its member accesses and calls.
func (p *parser) chain() {
	first := p.here()
	for p.Word == "new" && p.peek().Word != "." {
		p.take()
	}
	p.primary()
	for more := true; more; {
		more = p.suffix(first)
	}
}

// suffix reads one link of the chain that starts at a token, if one follows.
func (p *parser) suffix(first int) bool {
	switch {
	case p.eat("."):
		p.name()
	case p.Word == "?.":
		operator := p.take()
		if p.Kind == token.Name {
			p.name()
		}
		p.join(first, operator)
	case p.Word == "(":
		opener := p.here()
		p.list("(", ")", p.item)
		if p.Is(opener-1, ">") && p.here() == opener+2 { // the ">()" that ends a long type argument is no code
			p.Tokens[opener].Role = token.Closing
		}
	case p.eat("["):
		p.expression()
		p.expect("]")
	case p.Kind == token.String && p.text[p.From] == '`':
		p.literal(p.expression)
	case p.Word == "!" && !p.AfterBreak:
		p.take()
	default:
		return p.types && p.is("<", "<<") && p.attempt(p.typeArgumentsOfValue)
	}
	return true
}

// typeArgumentsOfValue tells "f<T>(x)" from "a < b > c" by what follows the ">", as TypeScript does.
func (p *parser) typeArgumentsOfValue() bool {
	p.typeArguments()
	switch {
	case p.failed || p.is("+", "-", "<", ">") || p.Word == "=" && p.From == p.At(p.here()-1).To:
		return false
	case p.Word == "(" || p.Kind == token.String && p.text[p.From] == '`':
		return true
	}
	return p.AfterBreak || !startsExpression(p.Lexeme)
}

func (p *parser) primary() {
	defer p.leave()
	switch p.enter(); {
	case p.Kind == token.String:
		p.literal(p.expression)
	case p.Kind == token.Number, p.is("this", "super", "null", "true", "false", "import", "new"):
		p.take()
	case p.Word == "(":
		p.parenthesized()
	case p.Word == "[":
		p.list("[", "]", p.item)
	case p.Word == "{":
		p.list("{", "}", p.property)
	case p.is("/", "/="):
		p.remeasure(token.MeasureRegExp)
		p.require(p.Kind == token.RegExp)
		p.take()
	case p.Word == "<" && p.jsx:
		p.elements()
	case p.Word == "function" || p.Word == "async" && p.beforeWord("function"):
		p.within(token.Declaration, p.function)
	case p.is("class", "@"):
		p.decorators()
		p.within(token.Declaration, func() { p.class(token.Code) })
	default:
		p.require(!token.IsReserved(p.Word))
		p.name()
	}
}

// stretch takes a string or a stretch of a template, and reports whether a substitution follows.
func (p *parser) stretch() (continues bool) {
	resumes, continues := p.text[p.From] == '}', p.text[p.To-1] == '{'
	switch p.take(); {
	case continues && !resumes:
		p.opens()
	case resumes && !continues:
		p.closes()
	}
	return continues
}

// literal reads a string, or a template whose substitutions follow a rule.
func (p *parser) literal(substitution func()) {
	for p.require(p.Kind == token.String) && p.stretch() {
		if substitution(); p.require(p.Word == "}") {
			p.remeasure(token.MeasureTemplate)
		}
	}
}
