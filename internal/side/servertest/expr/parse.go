// Package expr reads and checks conditions on a JSON value, such as
// `content[0].text.includes('hello') && !isError`. They are a small part of JavaScript.
package expr

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// MaxTokens bounds the length of a condition, and with it its nesting.
const MaxTokens = 1000

// A Condition is a parsed condition.
type Condition struct {
	// conjuncts are the operands of the outermost &&, so that a failure can name the false one.
	conjuncts []term
	fields    []string
}

// A term is a part of a condition.
type term struct {
	source string
	eval   func(*scope) any
	// subject is the part whose value explains why the term is false.
	subject *term
	literal bool
}

type token struct {
	text     string
	from, to int
}

type parser struct {
	source     string
	tokens     []token
	next       int
	parameters []string
	fields     []string
	err        error
}

var (
	tokenPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`'[^']*'|"[^"]*"|-?\d+(?:\.\d+)?|[\pL_$][\pL\d_$]*|=>|[=!]==?|[<>]=?|&&|\|\||\?\.|\S`)
	})
	constants = map[string]any{"true": true, "false": false, "null": nil, "undefined": Undefined}
)

// Parse reads a condition. Strings have no escapes, since the JSON around them already does.
func Parse(source string) (*Condition, error) {
	p := &parser{source: source}
	for _, at := range tokenPattern().FindAllStringIndex(source, MaxTokens+1) {
		p.tokens = append(p.tokens, token{source[at[0]:at[1]], at[0], at[1]})
	}
	if len(p.tokens) > MaxTokens {
		return nil, fmt.Errorf("it has more than the limit of %d tokens", MaxTokens)
	}
	p.tokens = append(p.tokens, token{from: len(source), to: len(source)})
	conjuncts := p.condition()
	if p.peek() != "" {
		p.fail("an operator")
	}
	if p.err != nil {
		return nil, p.err
	}
	return &Condition{conjuncts, p.fields}, nil
}

// Reads says whether the condition looks at that field of the value.
func (c *Condition) Reads(field string) bool { return slices.Contains(c.fields, field) }

func (p *parser) peek() string {
	if p.err != nil {
		return ""
	}
	return p.tokens[p.next].text
}

func (p *parser) accept(text string) bool {
	if p.peek() != text {
		return false
	}
	p.next++
	return true
}

func (p *parser) require(text string) {
	if !p.accept(text) {
		p.fail(strconv.Quote(text))
	}
}

func (p *parser) fail(wanted string) {
	if p.err != nil {
		return
	}
	found := "the end"
	if text := p.peek(); text != "" {
		found = strconv.Quote(text)
	}
	character := utf8.RuneCountInString(p.source[:p.tokens[p.next].from]) + 1
	p.err = fmt.Errorf("expected %s at character %d, found %s", wanted, character, found)
}

// since makes a term of the tokens from first to the last one read.
func (p *parser) since(first int, subject *term, eval func(*scope) any) term {
	return term{source: p.source[p.tokens[first].from:p.tokens[max(first, p.next-1)].to], subject: subject, eval: eval}
}

func (p *parser) condition() []term {
	first := p.next
	left := []term{p.comparison()}
	for p.accept("&&") {
		left = append(left, p.comparison())
	}
	if !p.accept("||") {
		return left
	}
	right := p.condition()
	either := func(s *scope) any { return allHold(left, s) || allHold(right, s) }
	return []term{p.since(first, left[0].explanation(), either)}
}

func (p *parser) comparison() term {
	first := p.next
	left := p.negation()
	operator := p.peek()
	if !slices.Contains([]string{"===", "!==", "==", "!=", "<", "<=", ">", ">="}, operator) {
		return left
	}
	p.next++
	right := p.negation()
	return p.since(first, left.explanation(), func(s *scope) any {
		a, b := left.eval(s), right.eval(s)
		// Two mistyped paths, or a path and a string without its quotes, must not pass as equal.
		if a == Undefined && b == Undefined && !left.literal && !right.literal {
			return false
		}
		return compare(a, operator, b)
	})
}

func (p *parser) negation() term {
	first := p.next
	if !p.accept("!") {
		return p.chain()
	}
	operand := p.negation()
	return p.since(first, operand.explanation(), func(s *scope) any { return !truthy(operand.eval(s)) })
}

func (p *parser) chain() term {
	first := p.next
	t := p.operand()
	for {
		owner := t
		switch {
		case p.accept("["):
			key := p.operand()
			p.require("]")
			t = p.since(first, nil, func(s *scope) any { return Member(owner.eval(s), asText(key.eval(s))) })
		case p.accept(".") || p.accept("?."):
			name := p.name()
			if p.peek() == "(" {
				call := p.method(owner, name)
				t = p.since(first, owner.explanation(), call)
			} else {
				t = p.since(first, nil, func(s *scope) any { return Member(owner.eval(s), name) })
			}
		default:
			return t
		}
	}
}

func (p *parser) method(owner term, name string) func(*scope) any {
	if !slices.Contains(methods, name) {
		p.next--
		p.fail("one of the methods " + strings.Join(methods, ", "))
	}
	p.require("(")
	defer p.require(")")
	switch name {
	case "every", "some":
		holds := p.arrowFunction()
		return func(s *scope) any {
			items, isArray := owner.eval(s).([]any)
			every := name == "every"
			return isArray && every != slices.ContainsFunc(items, func(item any) bool {
				return holds(s, item) != every
			})
		}
	case "includes", "startsWith", "endsWith":
		argument := p.chain()
		return func(s *scope) any { return search(owner.eval(s), name, argument.eval(s)) }
	default:
		return func(s *scope) any { return convert(owner.eval(s), name) }
	}
}

func (p *parser) arrowFunction() func(*scope, any) bool {
	bracketed := p.accept("(")
	parameter := p.name()
	if bracketed {
		p.require(")")
	}
	p.require("=>")
	p.parameters = append(p.parameters, parameter)
	body := p.condition()
	p.parameters = p.parameters[:len(p.parameters)-1]
	return func(s *scope, item any) bool { return allHold(body, &scope{parameter, item, s}) }
}

func (p *parser) operand() term {
	first := p.next
	if value, ok := literal(p.peek()); ok {
		p.next++
		t := p.since(first, nil, func(*scope) any { return value })
		t.literal = true
		return t
	}
	switch {
	case p.accept("("):
		inner := p.condition()
		p.require(")")
		if len(inner) == 1 {
			return inner[0]
		}
		return p.since(first, nil, func(s *scope) any { return allHold(inner, s) })
	case p.accept("Array"):
		for _, text := range []string{".", "isArray", "("} {
			p.require(text)
		}
		argument := p.chain()
		p.require(")")
		return p.since(first, &argument, func(s *scope) any {
			_, isArray := argument.eval(s).([]any)
			return isArray
		})
	}
	name := p.name()
	if !slices.Contains(p.parameters, name) {
		p.fields = append(p.fields, name)
	}
	return p.since(first, nil, func(s *scope) any { return s.lookUp(name) })
}

func (p *parser) name() string {
	text := p.peek()
	if first, _ := utf8.DecodeRuneInString(text); !unicode.IsLetter(first) && first != '_' && first != '$' {
		p.fail("a name or a value")
		return ""
	}
	p.next++
	return text
}

func literal(text string) (value any, ok bool) {
	if len(text) >= 2 && (text[0] == '\'' || text[0] == '"') {
		return text[1 : len(text)-1], true
	}
	if json.Valid([]byte(text)) && strings.ContainsAny(text, "0123456789") {
		return json.Number(text), true
	}
	value, ok = constants[text]
	return value, ok
}

func (t term) explanation() *term { return cmp.Or(t.subject, &t) }
