package gaps

import (
	"path"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/vitest-mcp/vitest-mcp/internal/base/jslex"
)

// none is the index of no token. The methods of tokens accept it, and any other index out of range.
const none = -1

type token struct {
	span
	kind jslex.Kind
	// markup marks a token that stands for all of a component between two scripts.
	markup bool
	// bracket is the character of a bracket. A template's first and last stretch count as ` and ´.
	bracket rune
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
		t.addMarkup(span{done, script.from})
		t.addScript(script, path.Ext(file))
		done = script.to
	}
	t.addMarkup(span{done, len(source.text)})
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

func (t *tokens) addMarkup(at span) {
	if !at.empty() {
		t.list = append(t.list, token{span: at, kind: jslex.Comment, markup: true, partner: none})
	}
}

func (t *tokens) addScript(script span, extension string) {
	text := plainText(t.source.text[script.from:script.to], extension == ".jsx" || extension == ".tsx")
	for lexed := range jslex.Tokens(text) {
		if lexed.Kind != jslex.Comment {
			at := span{script.from + lexed.Offset, script.from + lexed.End()}
			t.list = append(t.list, token{span: at, kind: lexed.Kind, bracket: bracketOf(lexed), partner: none})
		}
	}
}

// plainText makes prose read as names, keeping each offset. The lexer would take the "don't" of a JSX text for the
// start of a string, and is slow to refuse punctuation outside ASCII.
func plainText(text string, isJSX bool) string {
	isLetter := func(i int) bool { return 0 <= i && i < len(text) && 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z' }
	plain := []byte(text)
	for i, c := range plain {
		if c >= utf8.RuneSelf || isJSX && c == '\'' && isLetter(i-1) && isLetter(i+1) {
			plain[i] = '_'
		}
	}
	return string(plain)
}

const (
	openers = "([{`"
	// betweenSubstitutions is the bracket of a template's stretch from one substitution to the next.
	betweenSubstitutions = '$'
)

func bracketOf(t jslex.Token) rune {
	starts, resumes, opens := strings.HasPrefix(t.Text, "`"), strings.HasPrefix(t.Text, "}"), strings.HasSuffix(t.Text, "${")
	switch {
	case t.Kind == jslex.Punctuation && strings.ContainsAny(t.Text, "()[]{}"):
		return rune(t.Text[0])
	case t.Kind != jslex.String:
		return 0
	case starts && opens:
		return '`'
	case resumes && opens:
		return betweenSubstitutions
	case resumes:
		return '´'
	}
	return 0
}

func (t token) opens() bool { return t.bracket != 0 && strings.ContainsRune(openers, t.bracket) }

func (t token) closes(open token) bool {
	return t.bracket == []rune{')', ']', '}', '´'}[strings.IndexRune(openers, open.bracket)]
}

func (t *tokens) pairBrackets() {
	open := none
	for i := range t.list {
		current := &t.list[i]
		if open != none && current.closes(t.list[open]) {
			current.partner, t.list[open].partner = open, i
			open = t.list[open].parent
		}
		current.parent = open
		if current.opens() {
			open = i
		}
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
	return slices.Contains(texts, t.text(i))
}

func (t *tokens) isName(i int) bool {
	return t.at(i).kind == jslex.Name || t.at(i).kind == jslex.Keyword
}
func (t *tokens) isMarkup(i int) bool { return t.at(i).markup }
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
		if i < 0 || t.at(i).opens() || t.isDivider(i) || stop(i) {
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
	return t.isMarkup(i) || t.at(i).bracket == betweenSubstitutions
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
