package testrun

import (
	"regexp"
	"strings"
	"sync"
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
