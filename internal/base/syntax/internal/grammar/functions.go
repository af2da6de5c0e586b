package grammar

import "github.com/vitest-mcp/vitest-mcp/internal/base/syntax/internal/token"

func (p *parser) function() {
	p.eat("async")
	p.expect("function")
	if p.eat("*"); p.Kind == token.Name {
		p.name()
	}
	p.signatureAndBody()
}

func (p *parser) signatureAndBody() {
	if params := p.signature(); p.Word == "{" {
		p.body(params, false)
	} else { // an overload
		p.semicolon()
	}
}

// signature reads "<T>(parameters): Result", and returns the bracket that opens the parameters.
func (p *parser) signature() (params int) {
	p.typeArguments()
	params = p.here()
	p.list("(", ")", p.parameter)
	p.annotation()
	return params
}

// body reads the body of a function, which is code even where it is a default value in another's header.
func (p *parser) body(params int, beforeColon bool) {
	first := p.here()
	if p.Word == "{" {
		p.within(token.Code, p.block)
	} else {
		p.within(token.Code, func() { p.assignmentBefore(beforeColon) })
	}
	if p.failed {
		return
	}
	if brace := &p.Tokens[first]; p.Is(first, "{") {
		brace.Role = min(brace.Role, token.Declaration)
	}
	p.Functions = append(p.Functions, token.Function{Params: params, Body: first})
}

// arrow reads an arrow function, if one starts here. In "a ? (b) : c => d" none does: before the colon of a
// ternary or a case, a return type needs a second colon after the body.
func (p *parser) arrow(beforeColon bool) bool {
	start := p.From
	mayStart := p.Word == "(" || p.Word == "async" || p.Word == "<" && (!p.jsx || p.startsTypeParameters())
	if !mayStart || p.noArrow[start] {
		return false
	}
	params, hasBody, rereads := token.None, false, p.rereads
	found := p.attempt(func() bool {
		if isAsync := p.eat("async"); isAsync && p.Kind == token.Name && !p.AfterBreak {
			params = p.here()
			p.name()
		} else {
			params = p.signature()
		}
		role := p.role
		if p.Closer(params) < p.here()-1 { // the arrow ends a return type
			role, hasBody = token.Declaration, beforeColon
		}
		if p.within(role, func() { p.expect("=>") }); hasBody {
			p.body(params, true)
		}
		return !hasBody || p.Word == ":"
	})
	const costly = 64 // bytes
	if found && !hasBody {
		p.body(params, beforeColon)
	} else if !found && rereads-p.rereads > costly {
		p.noArrow[start] = true
	}
	return found
}

// startsTypeParameters tells "<T,>" and "<T extends U>" from a tag.
func (p *parser) startsTypeParameters() bool {
	name := p.peek()
	if name.Kind != token.Name {
		return false
	}
	next := token.Scan(p.text, name.To, nil).Word
	return name.Word == "const" || next == "," || next == "=" || next == "extends"
}

func (p *parser) parameter() {
	p.decorators()
	for p.is("public", "protected", "private", "readonly", "override") && p.peek().Kind == token.Name {
		p.take()
	}
	p.eat("...")
	first := p.here()
	p.pattern()
	p.eat("?")
	p.annotation()
	p.initializer(first)
}

// pattern reads a name, or what takes an array or an object apart.
func (p *parser) pattern() {
	defer p.leave()
	switch p.enter(); p.Word {
	case "[":
		p.list("[", "]", p.parameter)
	case "{":
		p.list("{", "}", func() {
			p.eat("...")
			first := p.here()
			if p.key(); p.eat(":") {
				p.pattern()
			}
			p.initializer(first)
		})
	default:
		p.require(!token.IsReserved(p.Word))
		p.name()
	}
}

// initializer reads "= value" for what starts at a token, if it follows.
func (p *parser) initializer(first int) bool {
	if p.Word != "=" {
		return false
	}
	equals := p.take()
	p.assignment()
	p.join(first, equals)
	p.extend(first)
	return true
}

func (p *parser) decorators() {
	for p.eat("@") {
		first := p.here()
		for p.primary(); p.is(".", "(", "<"); {
			p.require(p.suffix(first))
		}
	}
}

// class reads a class whose members have a role: they are code, unless the class is only declared.
func (p *parser) class(members token.Role) {
	p.eat("abstract")
	keyword := p.here()
	if p.expect("class"); p.Kind == token.Name && !p.is("extends", "implements") {
		p.name()
	}
	if p.typeArguments(); p.eat("extends") {
		p.chain()
		p.typeArguments()
	}
	for p.eat("implements", ",") {
		p.anyType()
	}
	brace := p.here()
	for p.expect("{"); p.Kind != 0 && p.Word != "}"; {
		if first := p.here(); !p.eat(";") {
			p.within(members, func() {
				p.decorators()
				p.unit(p.classMember)
			})
			p.extend(first)
		}
	}
	p.expect("}")
	p.join(keyword, brace)
}

func (p *parser) classMember() {
	if p.Word == "static" && p.peek().Word == "{" {
		p.take()
		p.block()
		return
	}
	p.modifiers("static", "public", "protected", "private", "readonly", "override", "abstract", "declare", "accessor",
		"async", "get", "set")
	first := p.here()
	p.key()
	if p.eat("?", "!"); p.method() {
		return
	}
	if p.annotation(); !p.initializer(first) {
		p.become(token.Declaration)
	}
	p.semicolon()
}

// property reads a member of an object or an enum.
func (p *parser) property() {
	p.unit(func() {
		if p.eat("...") {
			p.assignment()
			return
		}
		p.modifiers("async", "get", "set")
		first := p.here()
		if p.key(); p.eat(":") {
			p.assignment()
		} else if !p.method() {
			p.initializer(first)
		}
	})
}

// modifiers takes these words, unless one is itself the name of the member.
func (p *parser) modifiers(words ...string) {
	for p.is(words...) {
		next := p.peek()
		startsKey := next.Kind != token.Punctuation || next.Word == "[" || next.Word == "*"
		if !startsKey || next.AfterBreak && !p.is("static", "get", "set") {
			break
		}
		p.take()
	}
	p.eat("*")
}

func (p *parser) key() {
	switch {
	case p.eat("["):
		p.assignment()
		p.annotation() // of an index signature
		p.expect("]")
	case p.Kind == token.String || p.Kind == token.Number:
		p.primary()
	default:
		p.name()
	}
}

// method reads the rest of a method, if the member is one.
func (p *parser) method() bool {
	if !p.is("(", "<") {
		return false
	}
	p.become(token.Declaration)
	p.signatureAndBody()
	return true
}
