package report

import (
	"path/filepath"
	"strings"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Plain returns what a test wrote without colours and other terminal codes, so that it stays text on a terminal.
// A control character is shown as its picture, such as ␍, since it may be all that two values differ in.
func Plain(text string) string {
	text = testrun.StripColour(text)
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || !unicode.IsControl(r):
			return r
		case r < ' ':
			return '␀' + r
		}
		return unicode.ReplacementChar
	}, text)
}

// prose is [Plain] for text in which line endings and blank lines carry nothing.
func prose(text string) string {
	var lines []string
	for line := range strings.Lines(Plain(strings.ReplaceAll(text, "\r\n", "\n"))) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func describeError(root string, err testrun.Error) string {
	lines := []string{headline(root, err)}
	for cause := err.Cause; cause != nil; cause = cause.Cause {
		line := "Caused by " + headline(root, *cause)
		if frames := projectFrames(root, cause.Stack); len(frames) > 0 {
			line += " (" + framePosition(root, frames[0]) + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func headline(root string, err testrun.Error) string {
	message := errorMessage(root, err)
	if err.Name == "" || message == "" {
		return Plain(err.Name) + message
	}
	return Plain(err.Name) + ": " + message
}

func errorMessage(root string, err testrun.Error) string {
	message := strings.TrimSuffix(prose(err.Message), " // Object.is equality")
	if err.Name == "AssertionError" { // its message quotes values, which must stay as they are
		return message
	}
	return strings.ReplaceAll(message, " "+filepath.ToSlash(root)+"/", " ")
}
