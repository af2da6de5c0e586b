package hook

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A dialect spells advice for the shell that the command was meant for.
type dialect struct {
	quote  func(word string) string
	assign func(name, value string) string // to go in front of a command
}

var (
	bashDialect = dialect{
		quote:  bashQuote,
		assign: func(name, value string) string { return name + "=" + bashQuote(value) },
	}
	powerShellDialect = dialect{
		quote: func(word string) string {
			if psNeedsNoQuotes.MatchString(word) {
				return word
			}
			return psQuote(word)
		},
		assign: func(name, value string) string { return "$env:" + name + "=" + psQuote(value) + ";" },
	}
)

func bashQuote(word string) string {
	quoted, _ := syntax.Quote(strings.ReplaceAll(word, "\x00", ""), syntax.LangBash) // only a null byte has no spelling
	return quoted
}

var (
	psNeedsNoQuotes = regexp.MustCompile(`^(--)?[a-zA-Z][\w/-]*$`)
	psSingleQuote   = regexp.MustCompile(`['‘-‛]`)
)

func psQuote(word string) string { return "'" + psSingleQuote.ReplaceAllString(word, "$0$0") + "'" }
