package grammar

import "github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"

func (p *parser) anyStatement() {
	first := p.here()
	if p.unit(p.statementBody); !p.failed && first < p.here() {
		p.Tokens[first].StartsStatement = true
	}
}

func (p *parser) statementBody() {
	switch p.Word {
	case "{":
		p.block()
	case ";":
		p.take()
	case "if", "while", "with":
		isIf := p.Word == "if"
		p.take()
		p.parenthesized()
		if p.anyStatement(); isIf && p.Word == "else" {
			keyword := p.take()
			p.anyStatement()
			p.extend(keyword)
		}
	case "do":
		p.take()
		p.anyStatement()
		p.expect("while")
		p.parenthesized()
		p.eat(";")
	case "for":
		p.forStatement()
	case "switch":
		p.switchStatement()
	case "try":
		for p.is("try") && p.here() == int(p.statement) || p.is("catch", "finally") {
			keyword := p.take()
			if p.Word == "(" {
				p.list("(", ")", p.parameter)
			}
			p.anyStatement()
			p.extend(keyword)
		}
	case "return", "throw", "break", "continue", "debugger":
		if p.take(); !p.atStatementEnd() {
			p.expression()
		}
		p.semicolon()
	case "export":
		p.export()
	default:
		p.declarationOrExpression()
	}
}

func (p *parser) block() {
	for p.expect("{"); p.Kind != 0 && p.Word != "}"; {
		p.anyStatement()
	}
	p.expect("}")
}

func (p *parser) atStatementEnd() bool { return p.Kind == 0 || p.AfterBreak || p.is(";", "}") }

func (p *parser) semicolon() {
	p.require(p.atStatementEnd())
	p.eat(";")
}

func (p *parser) forStatement() {
	p.take()
	p.eat("await")
	for p.expect("("); p.Kind != 0 && p.Word != ")"; {
		if p.eat(";") {
			continue
		}
		if !p.variables() {
			p.expression()
		}
		if p.eat("of", "in") {
			p.expression()
		}
	}
	p.expect(")")
	p.anyStatement()
}

func (p *parser) switchStatement() {
	p.take()
	p.parenthesized()
	for p.expect("{"); p.is("case", "default"); {
		p.unit(func() {
			if p.take(); p.Word != ":" {
				p.assignmentBefore(true)
			}
			for p.expect(":"); p.Kind != 0 && !p.is("case", "default", "}"); {
				p.anyStatement()
			}
		})
	}
	p.expect("}")
}

// variables reads a list of variables, if one starts here.
func (p *parser) variables() bool {
	if !p.is("var", "const", "let", "using", "await") {
		return false
	}
	next := p.peek()
	isNamed := next.Kind == token.Name && !token.IsReserved(next.Word)
	switch p.Word {
	case "let":
		if !isNamed && next.Word != "[" && next.Word != "{" {
			return false
		}
	case "using":
		if !isNamed || next.AfterBreak || next.Word == "of" {
			return false
		}
	case "await":
		return next.Word == "using" && p.attempt(func() bool { return p.eat("await") && p.variables() })
	}
	for keyword := p.take(); p.here() == keyword+1 && !p.failed || p.eat(","); {
		first := p.here()
		p.pattern()
		p.eat("!")
		p.annotation()
		if equals := p.here(); p.initializer(first) && first == keyword+1 && !p.failed {
			p.Tokens[p.statement].Links.Value = int32(equals + 1)
		}
	}
	return true
}

func (p *parser) declarationOrExpression() {
	if p.declaration() {
		return
	}
	first := p.here()
	if p.expression(); p.here() == first+1 && p.eat(":") { // a label
		p.anyStatement()
	} else {
		p.semicolon()
	}
}

// declaration reads a declaration, if one starts here.
func (p *parser) declaration() bool {
	switch {
	case p.Word == "@":
		p.decorators()
		p.anyStatement()
	case p.Word == "import" && p.peek().Word != "(" && p.peek().Word != ".":
		p.importDeclaration()
	case p.Word == "function" || p.Word == "async" && p.beforeWord("function"):
		p.become(token.Declaration)
		p.function()
	case p.Word == "class" || p.Word == "abstract" && p.beforeWord("class"):
		members := p.role
		p.become(token.Declaration)
		p.class(members)
	case p.Word == "enum" || p.Word == "const" && p.beforeWord("enum"):
		p.eat("const")
		p.take()
		p.name()
		p.list("{", "}", p.property)
	case p.variables():
		p.semicolon()
	default:
		return p.typeDeclaration()
	}
	return true
}

// beforeWord reports whether a word comes next, on the same line.
func (p *parser) beforeWord(word string) bool {
	next := p.peek()
	return next.Word == word && !next.AfterBreak
}

func (p *parser) importDeclaration() {
	if p.take(); p.Kind == token.Name && p.peek().Word == "=" { // TypeScript's alias, which can call require
		p.expression()
		p.semicolon()
		return
	}
	p.become(token.Import)
	for p.Kind != token.String && p.Kind != 0 && p.Word != "=" {
		p.specifiers()
	}
	if p.eat("=") {
		p.expression()
	}
	p.moduleName()
}

// specifiers reads one word of an import or export, or a list in braces.
func (p *parser) specifiers() {
	word := func() {
		if !p.eat("as", "from", "type", "*", ",") && (p.Kind != token.String || p.take() == token.None) {
			p.name()
		}
	}
	if !p.eat("{") {
		word()
		return
	}
	for p.Kind != 0 && !p.eat("}") {
		word()
	}
}

// moduleName reads the end of an import or export.
func (p *parser) moduleName() {
	if p.Kind == token.String && p.Is(p.here()-1, "from", "import") {
		if p.take(); p.Word == "with" || p.Word == "assert" && !p.AfterBreak {
			p.take()
			p.list("{", "}", p.property)
		}
	}
	p.semicolon()
}

func (p *parser) export() {
	p.take()
	if p.Word == "type" && (p.peek().Word == "{" || p.peek().Word == "*") {
		p.take()
	}
	switch {
	case p.is("{", "*"):
		p.become(token.Import)
		if p.specifiers(); p.Is(p.here()-1, "*") && p.eat("as") {
			p.specifiers()
		}
		p.eat("from")
		p.moduleName()
	case p.Word == "as": // export as namespace Name
		p.become(token.Declaration)
		p.take()
		p.expect("namespace")
		p.declarationOrExpression()
	default:
		p.eat("default", "=")
		p.declarationOrExpression()
	}
}
