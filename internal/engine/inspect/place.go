package inspect

import (
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// placer finds where the probe for one line goes.
type placer struct {
	*syntax.File
	lines syntax.Lines
	// first and last are the line's tokens.
	first, last int
	// names are the variables that the expressions read.
	names map[string]bool
	call  string
}

// place returns what to insert so that call runs whenever the probe's line does, with the line's variables in scope.
// It notes in the probe if the values are read anywhere but just ahead of the line.
func place(probe *testrun.Probe, text, call string) ([]insertion, error) {
	p := placer{File: syntax.Parse(probe.File, text), names: namesIn(probe.Expressions), call: call}
	p.lines = p.Lines()
	starts := append(syntax.LineStarts(text), len(text))
	if probe.Line >= len(starts) {
		return nil, fmt.Errorf("the file has no line %d", probe.Line)
	}
	p.first, p.last = p.Find(starts[probe.Line-1]), p.Find(starts[probe.Line]-1)-1
	role := p.lines.Line(probe.Line).Role
	noCode := fmt.Errorf("line %d holds no code that runs; name a line of a statement, or a function's first", probe.Line)
	if role <= syntax.Closing || p.At(p.first).InMarkup {
		return nil, noCode
	}
	p.last = max(p.first, p.last)
	if body := p.functionBody(role == syntax.Declaration); body != syntax.None {
		return p.inside(body), nil
	}
	if body := p.loopOrCatchBody(); body != syntax.None {
		return p.inside(body), nil
	}
	statement, arrowBody := p.statementOrArrow()
	switch {
	case arrowBody != syntax.None:
		return p.inside(arrowBody), nil
	case statement == syntax.None || role == syntax.Declaration:
		return nil, noCode
	case p.Is(statement, "{"):
		return p.inside(statement), nil
	case p.declaresName(statement):
		probe.After = true
		return []insertion{{p.At(p.End(p.lastDeclaration(statement))).To, ";" + call + ";", true}}, nil
	}
	if statement < p.first {
		probe.StatementLine = p.lines.At(p.At(statement).From)
	}
	return p.before(statement), nil
}

func namesIn(expressions []string) map[string]bool {
	names := map[string]bool{}
	for _, expression := range expressions {
		parsed := syntax.Parse("expression.ts", "("+expression+")")
		for i, token := range parsed.Tokens {
			if token.Kind == syntax.Name && !parsed.Is(i-1, ".", "?.") {
				names[parsed.Text(i)] = true
			}
		}
	}
	return names
}

// bindsName reports whether one of the names stands among the tokens of a pattern or of parameters.
func (p placer) bindsName(from, to int) bool {
	for i := from; i <= to; i++ {
		if p.At(i).Kind == syntax.Name && p.names[p.Text(i)] && !p.Is(i-1, ".", "=") {
			return true
		}
	}
	return false
}

// functionBody returns the body of the last function on the line that has one of the names as a parameter. On a line
// that is only a function's header, it is that function's.
func (p placer) functionBody(isHeader bool) int {
	found := syntax.None
	for _, f := range p.Functions {
		if f.Params > p.last || f.Body < p.first || (f.Params < p.first && !isHeader) {
			continue
		}
		if p.bindsName(f.Params, p.Closer(f.Params)) || (isHeader && found == syntax.None) {
			found = f.Body
		}
	}
	return found
}

// loopOrCatchBody returns the body of a catch on the line, or of a loop there that declares one of the names.
func (p placer) loopOrCatchBody() int {
	for i := p.first; i <= p.last; i++ {
		if p.At(i).Kind != syntax.Keyword || !p.Is(i, "for", "catch") {
			continue
		}
		head := i + 1
		if p.Is(head, "await") {
			head++
		}
		switch {
		case p.Is(head, "{"):
			return head
		case p.Is(i, "catch") || p.declaresName(head+1):
			return p.Closer(head) + 1
		}
	}
	return syntax.None
}

// statementOrArrow returns the first statement that starts on the line, unless that lies in a function there. Or
// else it returns the innermost statement, or arrow's body that is an expression, around the line.
func (p placer) statementOrArrow() (statement, arrowBody int) {
	if p.Is(p.first, "case", "default") && !p.At(p.first).StartsStatement && p.Statement(p.first) == p.first {
		p.last = p.Closer(p.Parent(p.first)) // The statements of a case may follow those of further cases.
	}
	isBody := func(i int) bool {
		return slices.ContainsFunc(p.Functions, func(f syntax.Function) bool { return f.Body == i })
	}
	for i := p.first; i <= p.last && !isBody(i); i++ {
		if p.At(i).StartsStatement {
			return i, syntax.None
		}
	}
	for i := p.first; i >= 0; i-- {
		switch {
		case max(p.End(i), p.Closer(i)) < p.first:
		case isBody(i) && !p.Is(i, "{"):
			return syntax.None, i
		case p.At(i).StartsStatement:
			return i, syntax.None
		}
	}
	return syntax.None, syntax.None
}

// declaresName reports whether a declaration of variables starts at a token, and declares one of the names.
func (p placer) declaresName(first int) bool {
	if p.Is(first, "export") {
		first++
	}
	if !p.Is(first, "const", "let", "var", "using") {
		return false
	}
	for i, starts := first+1, true; i < len(p.Tokens) && p.Statement(i) == p.Statement(first); i = p.Closer(i) + 1 {
		if starts && p.bindsName(i, p.Closer(i)) {
			return true
		}
		if starts = p.Is(i, ","); p.Is(i, ";", ")", "of", "in") {
			break
		}
	}
	return false
}

// lastDeclaration goes on from a declaration to those that follow it on the line and declare more of the names.
func (p placer) lastDeclaration(statement int) int {
	for next := p.End(statement) + 1; next <= p.last && p.declaresName(next); next = p.End(next) + 1 {
		statement = next
	}
	return statement
}

// inside puts the probe at the start of a body: a block, a single statement, or an arrow's expression.
func (p placer) inside(body int) []insertion {
	switch {
	case p.Is(body, "{"):
		return []insertion{{at: p.At(body).To, text: p.call + ";"}}
	case p.At(body).StartsStatement:
		return p.before(body)
	}
	return []insertion{{at: p.At(body).From, text: "(" + p.call + ","}, {p.At(p.End(body)).To, ")", true}}
}

// before puts the probe ahead of a statement, and braces around both if that is all the body of an if or a loop.
func (p placer) before(statement int) []insertion {
	// Nothing may come between a label and its loop.
	for p.Is(statement-1, ":") && p.At(statement-2).Kind == syntax.Name && p.At(statement-2).StartsStatement {
		statement -= 2
	}
	holder := p.Statement(statement - 1)
	if p.Is(statement-1, ")", "else", "do") && p.End(holder) >= statement {
		return []insertion{
			{at: p.At(statement).From, text: "{" + p.call + ";"}, {p.At(p.End(statement)).To, "}", true},
		}
	}
	return []insertion{{at: p.At(statement).From, text: ";" + p.call + ";"}}
}
