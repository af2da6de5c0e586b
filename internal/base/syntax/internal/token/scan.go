package token

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Lexeme is a token that the parser has not taken yet. Its Kind is 0 at the end of the text.
type Lexeme struct {
	Span
	Kind       Kind
	Word       string // the text of a name or of punctuation
	AfterBreak bool   // a line ends between it and the token before
}

const lineBreaks = "\n\r\u2028\u2029"

// Scan reads the first lexeme from an offset on, and adds the comments before it to a list, if there is one.
// Only the grammar can tell a regular expression, the rest of a template or an operator that starts with ">",
// so those come out as "/", "}" and ">".
func Scan(text string, at int, comments *[]Span) (l Lexeme) {
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		switch {
		case r == ' ':
		case unicode.IsSpace(r) || r == '\ufeff':
			l.AfterBreak = l.AfterBreak || r == '\n' || strings.ContainsRune(lineBreaks, r)
		default:
			if size = commentSize(text[at:], at == 0); size == 0 {
				l.Kind, size = measure(text[at:])
				if l.Span = (Span{at, at + size}); l.Kind == Name || l.Kind == Punctuation {
					l.Word = text[l.From:l.To]
				}
				return l
			}
			if comments != nil {
				*comments = append(*comments, Span{at, at + size})
			}
			l.AfterBreak = l.AfterBreak || strings.ContainsAny(text[at:at+size], lineBreaks)
		}
		at += size
	}
	l.Span = Span{len(text), len(text)}
	return l
}

func commentSize(s string, startsFile bool) int {
	switch {
	case strings.HasPrefix(s, "//"), startsFile && strings.HasPrefix(s, "#!"):
		return SizeUntilAny(s, lineBreaks)
	case strings.HasPrefix(s, "/*"):
		if end := strings.Index(s[2:], "*/"); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

// measure returns the kind and size of the token at the start of s. One that lacks its end is Text.
func measure(s string) (Kind, int) {
	switch c := s[0]; {
	case c == '"' || c == '\'':
		return measureString(s)
	case c == '`':
		return MeasureTemplate(s)
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		return Number, numberSize(s)
	case c == '#':
		return Name, 1 + NameSize(s[1:])
	case strings.HasPrefix(s, "/*"):
		return Text, len(s)
	}
	if size := NameSize(s); size > 0 {
		return Name, size
	}
	return Punctuation, signSize(s)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsLetter matches the letters of ASCII.
func IsLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

// NameSize takes any character outside ASCII for a letter, unless it is white space.
func NameSize(s string) (size int) {
	for size < len(s) {
		switch c := s[size]; {
		case IsLetter(c) || isDigit(c) || c == '_' || c == '$':
			size++
		case c == '\\' && strings.HasPrefix(s[size:], `\u{`):
			size = min(size+SizeUntilAny(s[size:], "}\n\r")+1, len(s))
		case c < utf8.RuneSelf && c != '\\':
			return size
		default:
			r, width := utf8.DecodeRuneInString(s[size:])
			if unicode.IsSpace(r) || r == '\ufeff' {
				return size
			}
			size += width
		}
	}
	return size
}

func numberSize(s string) int {
	size := NameSize(s)
	if strings.Trim(s[:size], "0123456789_") == "" && strings.HasPrefix(s[size:], ".") {
		size += 1 + NameSize(s[size+1:])
	}
	isHex := size > 1 && s[1]|0x20 == 'x'
	if !isHex && s[size-1]|0x20 == 'e' && size < len(s) && (s[size] == '+' || s[size] == '-') {
		size += 1 + NameSize(s[size+1:])
	}
	return size
}

func signSize(s string) int {
	for size := min(3, len(s)); size > 1; size-- {
		switch s[:size] {
		case "...", "===", "!==", "**=", "<<=", "&&=", "||=", "??=", "=>", "==", "!=", "<=", "++", "--", "**", "<<",
			"&&", "||", "??", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
			return size
		case "?.":
			if len(s) == size || !isDigit(s[size]) { // not the "a?.5:1" of a ternary
				return size
			}
		}
	}
	return 1
}

func measureString(s string) (Kind, int) {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case s[0]:
			return String, i + 1
		case '\n', '\r':
			return Text, i
		case '\\':
			if i++; strings.HasPrefix(s[i:], "\r\n") {
				i++
			}
		}
	}
	return Text, len(s)
}

// MeasureTemplate reads from a backtick or a "}" to the next backtick or "${".
func MeasureTemplate(s string) (Kind, int) {
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case s[i] == '`':
			return String, i + 1
		case strings.HasPrefix(s[i:], "${"):
			return String, i + 2
		}
	}
	return Text, len(s)
}

// MeasureRegExp reads from a "/" to the end of the flags.
func MeasureRegExp(s string) (Kind, int) {
	inClass := false
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return RegExp, i + 1 + NameSize(s[i+1:])
		case c == '\n' || c == '\r':
			return Text, i
		}
	}
	return Text, len(s)
}

// MeasureGreater reads ">", ">>" or ">>>", and any "=" after it.
func MeasureGreater(s string) (Kind, int) {
	size := min(len(s), 3) - len(strings.TrimLeft(s[:min(len(s), 3)], ">"))
	if strings.HasPrefix(s[size:], "=") {
		size++
	}
	return Punctuation, size
}

// SizeUntilAny returns the size of s up to one of some characters, or else all of it.
func SizeUntilAny(s, chars string) int {
	for i, r := range s {
		if strings.ContainsRune(chars, r) {
			return i
		}
	}
	return len(s)
}

// SizeUntil returns the size of s up to a text, or else all of it.
func SizeUntil(s, end string) int {
	before, _, _ := strings.Cut(s, end)
	return len(before)
}

// IsReserved matches the words that can name no variable, and are no value by themselves.
func IsReserved(word string) bool {
	switch word {
	case "break", "case", "catch", "class", "const", "continue", "debugger", "default", "delete", "do", "else", "enum",
		"export", "extends", "finally", "for", "function", "if", "import", "in", "instanceof", "new", "return",
		"switch", "throw", "try", "typeof", "var", "void", "while", "with":
		return true
	}
	return false
}
