package grammar

import "github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"

// typeDeclaration reads what only TypeScript declares, if it starts here.
func (p *parser) typeDeclaration() bool {
	if !p.is("type", "interface", "declare", "namespace", "module", "global") {
		return false
	}
	next := p.peek()
	isNamed := next.Kind != token.Punctuation && startsExpression(next) && !next.AfterBreak
	if !isNamed && (p.Word != "global" || next.Word != "{") {
		return false
	}
	if !p.is("namespace", "module") { // a namespace can hold code
		p.become(token.Declaration)
	}
	switch p.Text(p.take()) {
	case "declare":
		if p.enter() {
			p.require(p.declaration())
		}
		p.leave()
	case "type":
		p.name()
		p.typeArguments()
		p.expect("=")
		p.anyType()
		p.semicolon()
	case "interface":
		p.name()
		for p.typeArguments(); p.eat("extends", ","); {
			p.anyType()
		}
		p.typeMembers()
	default:
		for named := isNamed; named; named = p.eat(".") {
			p.key()
		}
		if p.Word == "{" {
			p.block()
		}
	}
	return true
}

func (p *parser) annotation() {
	if p.Word == ":" {
		p.within(token.Declaration, func() { p.take() })
		p.anyType()
	}
}

// typeArguments reads "<…>" with type arguments or type parameters, if it follows.
func (p *parser) typeArguments() {
	if !p.is("<", "<<") {
		return
	}
	p.remeasure(func(string) (token.Kind, int) { return token.Punctuation, 1 })
	p.within(token.Declaration, func() {
		p.take()
		for p.opens(); p.Kind != 0 && p.Word != ">"; p.require(p.eat(",") || p.Word == ">") {
			p.modifiers("const", "in", "out")
			if p.anyType(); p.eat("=") {
				p.anyType()
			}
		}
	})
	p.within(token.Closing, func() { p.expect(">") })
	p.closes()
}

// anyType reads a type. An "extends" without a "?" is the constraint of a type parameter, or of "infer".
func (p *parser) anyType() {
	defer p.leave()
	p.enter()
	p.within(token.Declaration, func() {
		for p.union(); p.Word == "extends" && (!p.AfterBreak || p.Is(int(p.open), "<")); {
			p.take()
			if p.union(); p.eat("?") {
				p.anyType()
				p.expect(":")
				p.anyType()
			}
		}
	})
}

func (p *parser) union() {
	for more := true; more; more = p.eat("|", "&") || !p.AfterBreak && p.eat("is") {
		p.eat("|")
		p.eat("&")
		for p.is("keyof", "typeof", "readonly", "unique", "infer", "asserts", "abstract", "new") &&
			startsExpression(p.peek()) || p.Word == "-" {
			p.take()
		}
		for p.simpleType(); p.Word == "[" && !p.AfterBreak; {
			p.typeList("[", "]")
		}
	}
}

func (p *parser) simpleType() {
	switch {
	case p.Kind == token.String:
		p.literal(p.anyType)
	case p.Kind == token.Number, p.is("void", "null", "this", "true", "false", "const") && p.peek().Word != ".":
		p.take()
	case p.is("any", "unknown", "never", "number", "string", "boolean") && p.peek().Word != ".":
		p.name() // these take no arguments, so a "<" after one compares
	case p.Word == "{":
		p.typeMembers()
	case p.Word == "[":
		p.typeList("[", "]")
	case p.is("(", "<"):
		if p.typeArguments(); p.typeList("(", ")") && p.eat("=>") {
			p.anyType()
		}
	default:
		if p.Word == "import" && p.peek().Word == "(" {
			p.take()
			p.typeList("(", ")")
		} else {
			p.name()
		}
		for p.eat(".") {
			p.name()
		}
		if !p.AfterBreak {
			p.typeArguments()
		}
	}
}

// typeList reads parameters, a tuple, a type in parentheses or the key of a member, which differ little.
// It reports whether they could be parameters: "(a)" could, and "(A | B)" could not.
func (p *parser) typeList(opening, closing string) (parameters bool) {
	parameters = true
	p.list(opening, closing, func() {
		first := p.here()
		isRest := p.eat("...")
		p.anyType()
		parameters = isRest || p.is("?", ":") || p.Closer(first) == p.here()-1 && !p.Is(first, "(")
		for p.eat("?"); p.eat(":", "in", "as"); {
			p.anyType()
		}
	})
	return parameters
}

// typeMembers reads the braces of an interface, an object type or a mapped type.
func (p *parser) typeMembers() {
	for p.expect("{"); p.Kind != 0 && p.Word != "}"; p.eat(";", ",") {
		p.eat("+", "-", "...")
		switch p.modifiers("readonly", "get", "set"); {
		case p.Word == "[":
			p.typeList("[", "]")
		case !p.is("(", "<"):
			p.key()
		}
		p.eat("+", "-")
		if p.eat("?"); p.is("(", "<") {
			p.typeArguments()
			p.typeList("(", ")")
		}
		p.annotation()
	}
	p.expect("}")
}
