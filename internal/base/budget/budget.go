// Package budget fits text and lists to a number of bytes.
package budget

import (
	"bytes"
	"encoding/json"
	"math"
	"sort"
	"unicode/utf8"
)

// Reply is the most bytes in an MCP reply's text, and in its structured content.
const Reply = 12_000

// Unlimited is the limit of the command line, which leaves nothing out.
const Unlimited = math.MaxInt

// CodeLine is the most bytes that a report quotes of one line of source.
const CodeLine = 160

// TestName is the most bytes that a report shows of a test's name, into which test.each can put whole values.
const TestName = 300

// Ellipsis stands for text that was cut.
const Ellipsis = "…"

// Cut returns text if it has at most limit bytes. Otherwise it returns the longest start of it that ends between
// runes and, with an ellipsis added, still fits.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if limit < len(Ellipsis) {
		return ""
	}
	return text[:runeStart(text, limit-len(Ellipsis))] + Ellipsis
}

// Around is like [Cut], but cuts both ends to keep the part of text around the byte at offset.
func Around(text string, offset, limit int) string {
	from := min(offset-limit/2, len(text)-limit+len(Ellipsis))
	if len(text) <= limit || from <= len(Ellipsis) {
		return Cut(text, limit)
	}
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	rest := text[min(from, len(text)):]
	return Cut(Ellipsis+rest[:min(limit, len(rest))], limit)
}

func runeStart(text string, offset int) int {
	for offset > 0 && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// Most returns the largest count in [0, n] that fits, or 0. Whatever is below a count that fits must fit too.
// No count above twice the answer (or 1) is tried, so the work follows the budget and not n.
func Most(n int, fits func(count int) bool) int {
	good, next := 0, min(1, n)
	for good < n && fits(next) {
		good, next = next, min(2*next, n)
	}
	return good + sort.Search(max(next-good-1, 0), func(i int) bool { return !fits(good + i + 1) })
}

// MostInDetail gives up detail before it gives up items. Of levels of detail, fullest first, it returns the first at
// which all n items fit, or else the last one, with the count that fits at that level.
func MostInDetail[Level any](n int, levels []Level, fits func(count int, level Level) bool) (count int, level Level) {
	for _, level = range levels {
		if count = Most(n, func(count int) bool { return fits(count, level) }); count == n {
			break
		}
	}
	return count, level
}

// Items returns the longest start of a list whose JSON has at most limit bytes.
func Items[T any](items []T, limit int) []T {
	if limit == Unlimited {
		return items
	}
	return items[:Most(len(items), func(count int) bool { return JSONSize(items[:count]) <= limit })]
}

// JSON returns a report as it goes into a reply: compact, with <, > and & as themselves.
// It panics on a value that has no JSON form, which no report holds.
func JSON(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// JSONSize returns the length of [JSON] on the wire, where mcp-go writes each <, > and & as a six-byte escape.
func JSONSize(value any) int {
	var escaped bytes.Buffer
	json.HTMLEscape(&escaped, JSON(value))
	return escaped.Len()
}
