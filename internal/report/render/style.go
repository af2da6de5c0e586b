package render

import "github.com/vitest-mcp/vitest-mcp/internal/base/termtext"

// Style is how text is shown. The zero value has no colour, and lines of any length.
type Style struct {
	// Color adds ANSI colours, for a terminal.
	Color bool
	// Width is the columns of the window that tables and sentences must fit, or 0. Code, and what tests throw or print,
	// is left for the terminal to break, so that it can be copied as it is.
	Width int
}

// wrap fits sentences to the window. A line's later parts are indented further than any line starts.
func (s Style) wrap(text string) string { return termtext.Wrap(text, s.Width, 4) }

func (s Style) paint(code, text string) string {
	if !s.Color || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s Style) bold(text string) string   { return s.paint("1", text) }
func (s Style) dim(text string) string    { return s.paint("2", text) }
func (s Style) red(text string) string    { return s.paint("31", text) }
func (s Style) green(text string) string  { return s.paint("32", text) }
func (s Style) yellow(text string) string { return s.paint("33", text) }
