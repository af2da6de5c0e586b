// Package termtext makes text from tests, tools and servers safe to print on a terminal, and fits text to its
// window.
package termtext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

var terminalCodes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))`)
})

// StripColour removes the colours and other terminal codes that Vite, Vitest and tests put into their text.
func StripColour(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCodes().ReplaceAllString(text, "")
}

// Printable returns text that no terminal acts on. Terminal codes are removed. Any other control character, but for
// a newline or a tab, is shown as its picture, such as ␍, since it may be all that two values differ in.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return unicode.ReplacementChar
	}, StripColour(text))
}

// OneLine is [Printable] with each newline written as \n, so that the text cannot pass for a line of a report.
func OneLine(text string) string { return strings.ReplaceAll(Printable(text), "\n", `\n`) }

// Message is [Printable] for an error's message. It also drops blank lines, and the white space that ends a line.
func Message(text string) string {
	var lines []string
	for line := range strings.Lines(Printable(strings.ReplaceAll(text, "\r\n", "\n"))) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
