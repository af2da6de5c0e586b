package outline

import "github.com/vitest-mcp/vitest-mcp/internal/base/jslex"

// markDeclarations finds imports, headers and types. Each is recognised by the few tokens that start it,
// and whatever is not recognised stays code, so that a doubt never hides a line from the gate.
func (o *Outline) markDeclarations() {
	for i := range o.tokens {
		if o.tokens[i].role != Code {
			continue
		}
		if o.startsLine(i) {
			o.markLineStart(i)
		}
		switch {
		case o.is(i, "const", "let", "var"):
			o.markVariable(i)
		case o.is(i, "as", "satisfies") && o.at(i+1).line == o.at(i).line && !o.is(i-1, ".", "?.") && !o.is(i+1, "(", "["):
			o.mark(i+1, o.typeEnd(i+1), Declaration)
		case o.is(i, "<") && o.at(i-1).Kind == jslex.Name && o.at(i-1).End() == o.at(i).Offset:
			if end := o.anglesEnd(i); o.is(end, "(") {
				o.mark(i, end, Declaration)
				o.markEmptyCall(end)
			}
		case o.is(i, "("):
			o.markSignatureTypes(i)
		}
	}
}

func (o *Outline) markLineStart(start int) {
	if end := o.importEnd(start); end > start {
		o.mark(start, end, Import)
		return
	}
	i := start
	for o.isModifier(i) {
		i++
	}
	o.mark(start, max(o.typeDeclarationEnd(i), o.headerEnd(i)), Declaration)
}

func (o *Outline) isModifier(i int) bool {
	return o.is(i, "*") && !o.is(i+1, "(") ||
		o.is(i, "export", "default", "declare", "abstract", "async", "static", "get", "set", "public", "protected", "private", "override") &&
			(o.isWord(i+1) || o.is(i+1, "*", "["))
}

// The functions named …End return the index after what starts at i, or at most i if it does not start there.

func (o *Outline) importEnd(i int) int {
	end := i + 1
	if o.is(end, "type") {
		end++
	}
	switch {
	case o.is(i, "export") && o.is(end, "{") && !o.is(o.at(end).after, "from"):
		return o.at(end).after
	case o.is(i, "export") && o.is(end, "{", "*"), o.is(i, "import"):
		for o.isWord(end) && !o.is(end, "import") || o.is(end, "{", "*", ",") {
			end = o.at(end).after
		}
		if o.at(end).Kind == jslex.String {
			return end + 1
		}
	}
	return 0
}

func (o *Outline) typeDeclarationEnd(i int) int {
	if !o.is(i, "type", "interface") || o.at(i+1).Kind != jslex.Name {
		return 0
	}
	next := o.anglesEnd(i + 2)
	if o.is(i, "type") && o.is(next, "=") {
		return o.typeEnd(next + 1)
	}
	if next = o.heritageEnd(next); o.is(i, "interface") && o.is(next, "{") {
		return o.at(next).after
	}
	return 0
}

func (o *Outline) heritageEnd(i int) int {
	for start := i; o.is(i, "extends", "implements") || i > start && o.is(i, ","); {
		i = o.typeEnd(i + 1)
	}
	return i
}

// headerEnd takes a class, function or method up to the brace that opens its body.
func (o *Outline) headerEnd(i int) int {
	var end int
	switch {
	case o.is(i, "class") && o.at(i+1).Kind == jslex.Name:
		end = o.heritageEnd(o.anglesEnd(i + 2))
	case o.is(i, "function"):
		name := i + 1
		for name < i+3 && (o.is(name, "*") || o.isWord(name)) {
			name++
		}
		if end = o.signatureEnd(name); !o.is(end, "{") { // an overload has no body
			return end
		}
	case o.is(i, "if", "for", "while", "switch", "catch", "with", "return", "await", "case"):
		return 0
	case o.isWord(i) || o.is(i, "["):
		end = o.signatureEnd(o.at(i).after)
	}
	if end > 0 && o.is(end, "{") {
		return end + 1
	}
	return 0
}

// signatureEnd takes "<T>(parameters): Result".
func (o *Outline) signatureEnd(i int) int {
	if i = o.anglesEnd(i); !o.is(i, "(") {
		return 0
	}
	if i = o.at(i).after; o.is(i, ":") {
		return o.typeEnd(i + 1)
	}
	return i
}

// markSignatureTypes marks the types in the signature of a function that is part of an expression.
func (o *Outline) markSignatureTypes(open int) {
	closing, end := o.at(open).after-1, o.signatureEnd(open)
	if !o.is(end, "=>") && !o.is(open-1, "function") && !o.is(open-2, "function") {
		return
	}
	if end > closing+1 {
		o.mark(closing+1, end+1, Declaration)
	}
	inDefault := false
	for i := open + 1; i < closing; i = o.at(i).after {
		switch {
		case o.is(i, "=", ","):
			inDefault = o.is(i, "=")
		case o.is(i, ":") && !inDefault:
			o.mark(i, o.typeEnd(i+1), Declaration)
		}
	}
}

// markEmptyCall keeps the ">()" that ends a long type argument from being code.
func (o *Outline) markEmptyCall(open int) {
	if o.is(open+1, ")") {
		o.mark(open, open+1, Closing)
	}
}

// markVariable marks a variable's type, and ties its names to its value.
func (o *Outline) markVariable(keyword int) {
	end := o.at(keyword + 1).after
	if o.is(end, ":") {
		colon := end
		end = o.typeEnd(colon + 1)
		o.mark(colon, end, Declaration)
	}
	if !o.is(end, "=") {
		return
	}
	value := end + 1
	for o.is(value, "(") {
		value++
	}
	for i := keyword; i <= end && value < len(o.tokens); i++ {
		o.tokens[i].value = value
	}
}
