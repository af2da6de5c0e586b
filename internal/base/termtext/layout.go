package termtext

import (
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Gutter parts the columns of a table, and the fields of a line.
const Gutter = "  "

// leastColumn is the narrowest column in which sentences are still easy to read.
const leastColumn = 32

// Width returns how many columns of a terminal a line takes.
func Width(line string) int { return displaywidth.String(StripColour(line)) }

// Fits reports whether no line is wider than the window. A window of 0 has no edge.
func Fits(text string, window int) bool {
	return window <= 0 || !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		return Width(line) > window
	})
}

// Pad fills a cell with spaces up to a width.
func Pad(cell string, width int) string { return cell + Fill(cell, width) }

// Fill returns the spaces that a cell lacks to have a width.
func Fill(cell string, width int) string { return strings.Repeat(" ", max(width-Width(cell), 0)) }

// Shorten cuts plain text that is wider than a width, and marks the cut.
func Shorten(text string, width int) string { return displaywidth.TruncateString(text, width, "…") }

// Wrap breaks each line that is wider than the window, and indents its later parts. A window of 0 has no edge.
// It breaks between fields if it can, else between words outside backticks, else between any, else after a slash, and
// never inside a number.
func Wrap(text string, window, indent int) string {
	if window <= 0 {
		return text
	}
	lines := strings.Split(strings.ReplaceAll(text, "\t", " "), "\n") // A tab's width depends on where it stands.
	for i, line := range lines {
		if Width(line) > window {
			lines[i] = wrapLine(line, window, min(indent, window/2))
		}
	}
	return strings.Join(lines, "\n")
}

func wrapLine(line string, window, indent int) string {
	var done strings.Builder
	current := ""
	for _, piece := range pieces(line, window-indent, after(Gutter), wordsAndQuotes, after(" "), after("/")) {
		if Width(strings.TrimRight(current+piece, " ")) > window {
			if full := strings.TrimRight(current, " "); full != "" {
				done.WriteString(full + "\n")
			}
			current, piece = strings.Repeat(" ", indent), strings.TrimLeft(piece, " ")
		}
		current += piece
	}
	return done.String() + strings.TrimRight(current, " ")
}

// A splitter cuts a text into parts that add up to it.
type splitter func(text string) []string

func after(separator string) splitter {
	return func(text string) []string { return strings.SplitAfter(text, separator) }
}

// wordsAndQuotes cuts after each space that is not between backticks.
func wordsAndQuotes(text string) (all []string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		if last := len(all) - 1; last >= 0 && strings.Count(all[last], "`")%2 == 1 {
			all[last] += word
		} else {
			all = append(all, word)
		}
	}
	return all
}

// pieces cuts text with the first of the splitters, and a piece that is still too wide with the next.
func pieces(text string, room int, splitters ...splitter) (all []string) {
	if Width(strings.TrimRight(text, " ")) <= room {
		return []string{text}
	}
	if len(splitters) == 0 {
		return atoms(text, room)
	}
	for _, part := range splitters[0](text) {
		all = append(all, pieces(part, room, splitters[1:]...)...)
	}
	return all
}

// atoms splits a word into its characters, but keeps each terminal code whole, and each number that has room.
func atoms(word string, room int) (all []string) {
	isNumber := func(text string) bool { return strings.Trim(text, "0123456789") == "" }
	characters := displaywidth.Options{ControlSequences: true}.StringGraphemes(word)
	for characters.Next() {
		character, last := characters.Value(), len(all)-1
		if last >= 0 && len(all[last]) < room && isNumber(all[last]) && isNumber(character) {
			all[last] += character
		} else {
			all = append(all, character)
		}
	}
	return all
}

// Columns lays out terms, each with its meaning beside it. Where the window leaves those too little room, they stand
// below their terms. A term is never broken, since it may be something to type.
func Columns(rows [][2]string, window int) string {
	column, widest := 0, 0
	for _, row := range rows {
		column, widest = max(column, Width(row[0]+Gutter)), max(widest, Width(row[1]))
	}
	isStacked := window > 0 && window-column < min(widest, leastColumn)
	if isStacked {
		column = 4 * len(Gutter)
	}
	var out strings.Builder
	margin := "\n" + strings.Repeat(" ", column)
	for _, row := range rows {
		term, meaning := Pad(row[0], column), row[1]
		if isStacked {
			term = row[0] + margin
		}
		if window > 0 {
			meaning = Wrap(meaning, max(window-column, 1), 0)
		}
		out.WriteString(strings.TrimRight(term+strings.ReplaceAll(meaning, "\n", margin), " \n") + "\n")
	}
	return out.String()
}
