// Package jslex splits JavaScript, TypeScript and component files into tokens. It never fails: markup and
// whatever else a JavaScript lexer cannot read comes out as words and punctuation.
package jslex

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// Kind is a token's class.
type Kind uint8

// The kinds of token. A template is a String for each stretch between its substitutions.
const (
	Punctuation Kind = iota
	Name
	Keyword
	Number
	String
	RegExp
	Comment
)

// Token is a piece of the text, which starts at Offset.
type Token struct {
	Kind   Kind
	Text   string
	Offset int
}

// End is the offset after the token.
func (t Token) End() int { return t.Offset + len(t.Text) }

const (
	// firstWindow is how much text a lexer gets after an error. It copies all that it has to word each one.
	firstWindow = 256
	// lookahead is more than the lexer reads beyond a token.
	lookahead = 16
)

// Tokens yields everything in text but its white space.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := scanner{text: text, buffer: lexable(text), yield: yield}
		for window := len(text); s.start < len(text); {
			if s.readStretch(window) {
				window = firstWindow
			} else {
				window *= 4
			}
		}
	}
}

// A scanner reads text in stretches, each with a new lexer. A stretch ends with a token that had to be mended.
type scanner struct {
	text   string
	buffer []byte
	yield  func(Token) bool
	// start is where the stretch begins, and previous is the last token of code before it.
	start    int
	previous Token
	// yielded is the end of the last token yielded, since a stretch may be read more than once.
	yielded int
}

// readStretch moves on to the next stretch, unless this one does not end within window bytes.
func (s *scanner) readStretch(window int) (ended bool) {
	end := min(s.start+window, len(s.text))
	input := parse.NewInputBytes(s.buffer[s.start:end])
	defer input.Restore()
	lexer := js.NewLexer(input)
	offset, previous := s.start, s.previous
	for offset < len(s.text) && !ended {
		class, data := lexer.Next()
		if (class == js.DivToken || class == js.DivEqToken) && startsRegExp(previous, s.text[offset:]) {
			class, data = lexer.RegExp()
		}
		if end < len(s.text) && s.start+input.Offset()+lookahead > end {
			return false
		}
		class, size := mended(class, len(data), previous, s.text, offset)
		ended = size != len(data) || class == js.ErrorToken
		token := Token{kindOf(class, previous), s.text[offset : offset+size], offset}
		offset += size
		if class == js.WhitespaceToken || class == js.LineTerminatorToken {
			continue
		}
		if token.Kind != Comment {
			previous = token
		}
		if !s.yieldOnce(token) {
			offset = len(s.text)
		}
	}
	s.start, s.previous = offset, previous
	return true
}

func (s *scanner) yieldOnce(token Token) (more bool) {
	if token.Offset < s.yielded {
		return true
	}
	s.yielded = token.End()
	return s.yield(token)
}

// mended corrects the class and size of a token that was read in markup.
func mended(class js.TokenType, size int, previous Token, text string, offset int) (js.TokenType, int) {
	rest := text[offset:]
	isGlob := previous.Kind == Name && previous.End() == offset && (strings.HasPrefix(rest, "/*.") || strings.HasPrefix(rest, "/*<"))
	if class == js.ErrorToken || isGlob {
		_, size = utf8.DecodeRuneInString(rest)
		return js.ErrorToken, size
	}
	if strings.HasPrefix(rest, "<!--") { // JavaScript's own form of it ends with the line
		inside, _, _ := strings.Cut(rest, "-->")
		return class, min(len(inside)+len("-->"), len(rest))
	}
	return class, size
}

// lexable copies text with a spare byte, which saves each lexer a copy, and without invalid UTF-8,
// after which the lexer would swallow the next character.
func lexable(text string) []byte {
	buffer := append(make([]byte, 0, len(text)+1), text...)
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			buffer[i] = '_'
		}
	}
	return buffer
}

// startsRegExp tells a regular expression from a division, and from the slash in a tag.
func startsRegExp(previous Token, rest string) bool {
	switch previous.Kind {
	case Keyword:
		return previous.Text != "this"
	case String:
		return previous.Text[len(previous.Text)-1] == '{'
	case Punctuation:
		switch previous.Text {
		case ")", "]", "}", "<", ">", "++", "--":
			return false
		case "!": // also TypeScript's mark for "not null"
			return len(rest) > 1 && rest[1] != ' '
		}
		return true
	default:
		return false
	}
}

func kindOf(class js.TokenType, previous Token) Kind {
	switch {
	case class == js.CommentToken || class == js.CommentLineTerminatorToken:
		return Comment
	case slices.Contains([]js.TokenType{js.StringToken, js.TemplateToken, js.TemplateStartToken, js.TemplateMiddleToken, js.TemplateEndToken}, class):
		return String
	case class == js.RegExpToken:
		return RegExp
	case js.IsReservedWord(class) && previous.Text != "." && previous.Text != "?.":
		return Keyword
	case js.IsIdentifierName(class) || class == js.PrivateIdentifierToken:
		return Name
	case js.IsNumeric(class):
		return Number
	}
	return Punctuation
}
