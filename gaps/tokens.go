package gaps

import (
	"bytes"
	"path"
	"sort"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// none is the index of no token. The methods of tokens accept it, and any other index out of range.
const none = -1

// opaque is the kind of a token that stands for a stretch that was not lexed, such as a component's markup.
const opaque = js.ErrorToken

// maxLexErrors bounds the time spent on text that is no JavaScript: the lexer reads the whole file for each error.
const maxLexErrors = 200

type token struct {
	span
	kind js.TokenType
	// partner is the matching bracket, and parent the opening bracket around the token.
	partner, parent int
}

// tokens is a source without its comments and white space. Source maps put istanbul's positions up to a few tokens
// off, so gaps are worded from the tokens around a position rather than from the text between two.
type tokens struct {
	source *Source
	list   []token
}

func lex(file string, source *Source) *tokens {
	t := &tokens{source: source, list: make([]token, 0, len(source.text)/6)}
	done := 0
	for _, script := range scripts(file, source.text) {
		t.add(span{done, script.from}, opaque)
		t.lexScript(script)
		done = script.to
	}
	t.add(span{done, len(source.text)}, opaque)
	t.pairBrackets()
	return t
}

// scripts returns the parts of a file that are JavaScript or TypeScript.
func scripts(file, text string) []span {
	if extension := path.Ext(file); extension != ".vue" && extension != ".svelte" {
		return []span{{0, len(text)}}
	}
	var found []span
	for rest := text; ; {
		_, tag, _ := strings.Cut(rest, "<script")
		_, script, _ := strings.Cut(tag, ">")
		inside, after, closed := strings.Cut(script, "</script>")
		if !closed {
			return found
		}
		from := len(text) - len(script)
		found, rest = append(found, span{from, from + len(inside)}), after
	}
}

func (t *tokens) add(at span, kind js.TokenType) {
	if !at.empty() {
		t.list = append(t.list, token{at, kind, none, none})
	}
}

func (t *tokens) lexScript(script span) {
	text := lexable(t.source.text[script.from:script.to])
	input := parse.NewInputBytes(text)
	lexer := js.NewLexer(input)
	for failures := 0; input.Offset() < len(text) && failures < maxLexErrors; {
		from := input.Offset()
		last := t.at(len(t.list) - 1)
		if text[from] == '\'' && last.kind == js.IdentifierToken && last.to == script.from+from {
			text[from] = '_' // an apostrophe in the text of JSX
		}
		kind, _ := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && startsRegExp(last.kind) {
			kind, _ = lexer.RegExp()
		}
		switch kind {
		case js.WhitespaceToken, js.LineTerminatorToken, js.CommentToken, js.CommentLineTerminatorToken:
		case js.ErrorToken:
			failures++
			input.Move(from + 1 - input.Offset())
			input.Skip()
			t.add(span{script.from + from, script.from + from + 1}, js.IdentifierToken)
		default:
			t.add(span{script.from + from, script.from + min(input.Offset(), len(text))}, kind)
		}
	}
	t.add(span{script.from + input.Offset(), script.to}, opaque)
}

// lexable returns a copy in which what the lexer would refuse in decorators and JSX text is part of a name.
// The spare byte is for the lexer's end mark.
func lexable(script string) []byte {
	text := append(make([]byte, 0, len(script)+1), script...)
	if bytes.HasPrefix(text, []byte("#!")) {
		copy(text, "//")
	}
	for i, c := range text {
		if c >= 0x80 || c == '@' || c == '#' || c == 0 {
			text[i] = '_'
		}
	}
	return text
}

// startsRegExp reports whether a slash after a token of this kind is no division, and no part of a JSX tag.
func startsRegExp(after js.TokenType) bool {
	switch after {
	case js.CloseParenToken, js.CloseBracketToken, js.CloseBraceToken, js.LtToken, js.GtToken, js.IncrToken, js.DecrToken, js.ThisToken:
		return false
	case js.TemplateStartToken, js.TemplateMiddleToken, opaque:
		return true
	}
	return js.IsPunctuator(after) || js.IsOperator(after) || js.IsReservedWord(after)
}

func (t *tokens) pairBrackets() {
	open := none
	for i := range t.list {
		current := &t.list[i]
		if open != none && current.kind == closerOf(t.list[open].kind) && current.kind != opaque {
			current.partner, t.list[open].partner = open, i
			open = t.list[open].parent
		}
		current.parent = open
		if closerOf(current.kind) != opaque {
			open = i
		}
	}
}

func closerOf(kind js.TokenType) js.TokenType {
	switch kind {
	case js.OpenParenToken:
		return js.CloseParenToken
	case js.OpenBracketToken:
		return js.CloseBracketToken
	case js.OpenBraceToken:
		return js.CloseBraceToken
	case js.TemplateStartToken:
		return js.TemplateEndToken
	default:
		return opaque
	}
}

func (t *tokens) at(i int) token {
	if i < 0 || i >= len(t.list) {
		return token{partner: none, parent: none}
	}
	return t.list[i]
}

// find returns the token that holds an offset, or else the next one.
func (t *tokens) find(offset int) int {
	return sort.Search(len(t.list), func(i int) bool { return t.list[i].to > offset })
}

// findLast returns the last token that starts before an offset.
func (t *tokens) findLast(offset int) int {
	return sort.Search(len(t.list), func(i int) bool { return t.list[i].from >= offset }) - 1
}

func (t *tokens) text(i int) string { return t.source.text[t.at(i).from:t.at(i).to] }

func (t *tokens) is(i int, texts ...string) bool {
	text := t.text(i)
	for _, wanted := range texts {
		if text == wanted {
			return true
		}
	}
	return false
}

func (t *tokens) isName(i int) bool   { return js.IsIdentifierName(t.at(i).kind) }
func (t *tokens) isMarkup(i int) bool { return t.at(i).kind == opaque && !t.at(i).empty() }
func (t *tokens) line(i int) int      { return t.source.lineAt(t.at(i).from) }

// startsLine reports whether the token is the first on its line.
func (t *tokens) startsLine(i int) bool {
	return i <= 0 || i >= len(t.list) || strings.Contains(t.source.text[t.list[i-1].to:t.list[i].from], "\n")
}

// opener returns the bracket that the token closes, or else the token; closer is the reverse.
func (t *tokens) opener(i int) int {
	if partner := t.at(i).partner; partner != none {
		return min(partner, i)
	}
	return i
}

func (t *tokens) closer(i int) int { return max(t.at(i).partner, i) }

// maxWalk bounds each walk over tokens, so that the time for a gap does not grow with the file.
const maxWalk = 300

// backUntil returns the first token of the run that ends at last. The run takes brackets whole, stays inside the
// brackets around it, and begins after a token that stop accepts.
func (t *tokens) backUntil(last int, stop func(i int) bool) int {
	first := last + 1
	for range maxWalk {
		i := first - 1
		if i < 0 || closerOf(t.at(i).kind) != opaque || t.isDivider(i) || stop(i) {
			break
		}
		first = t.opener(i)
	}
	return first
}

// onUntil is backUntil in the other direction: it returns the last token of the run that begins at first.
func (t *tokens) onUntil(first int, stop func(i int) bool) int {
	last := first - 1
	for range maxWalk {
		i := last + 1
		if i >= len(t.list) || t.opener(i) != i || t.isDivider(i) || stop(i) {
			break
		}
		last = t.closer(i)
	}
	return last
}

func (t *tokens) isDivider(i int) bool {
	return t.isMarkup(i) || t.at(i).kind == js.TemplateMiddleToken
}

// angles returns how many type brackets a token opens, or closes if negative.
func (t *tokens) angles(i int) int {
	switch text := t.text(i); text {
	case "<":
		return 1
	case ">", ">>", ">>>":
		return -len(text)
	}
	return 0
}

// outside skips the parentheses that open just before a token, and returns the token before them.
func (t *tokens) outside(i int) int {
	for steps := 0; t.is(i-1, "(") && steps < maxWalk; steps++ {
		i--
	}
	return i - 1
}
