// Package jslex splits JavaScript, TypeScript and component files into tokens. It never fails: markup and
// whatever else a JavaScript lexer cannot read comes out as words and punctuation.
package jslex

import (
	"iter"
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

// Tokens yields everything in text but its white space.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		buffer := lexable(text)
		lexer := js.NewLexer(parse.NewInputBytes(buffer))
		var previous Token
		for offset := 0; offset < len(text); {
			class, data := lexer.Next()
			if (class == js.DivToken || class == js.DivEqToken) && startsRegExp(previous, text[offset:]) {
				class, data = lexer.RegExp()
			}
			size := len(data)
			if class == js.ErrorToken {
				// A new lexer, since an old one reads from its start to locate each error.
				_, size = utf8.DecodeRuneInString(text[offset:])
				lexer = js.NewLexer(parse.NewInputBytes(buffer[offset+size:]))
			}
			token := Token{kindOf(class), text[offset : offset+size], offset}
			offset += size
			if class == js.WhitespaceToken || class == js.LineTerminatorToken {
				continue
			}
			if token.Kind == Keyword && (previous.Text == "." || previous.Text == "?.") {
				token.Kind = Name
			}
			if token.Kind != Comment {
				previous = token
			}
			if !yield(token) {
				return
			}
		}
	}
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
	}
	return false
}

func kindOf(class js.TokenType) Kind {
	switch class {
	case js.CommentToken, js.CommentLineTerminatorToken:
		return Comment
	case js.StringToken, js.TemplateToken, js.TemplateStartToken, js.TemplateMiddleToken, js.TemplateEndToken:
		return String
	case js.RegExpToken:
		return RegExp
	case js.PrivateIdentifierToken:
		return Name
	}
	switch {
	case js.IsReservedWord(class):
		return Keyword
	case js.IsIdentifier(class):
		return Name
	case js.IsNumeric(class):
		return Number
	}
	return Punctuation
}
