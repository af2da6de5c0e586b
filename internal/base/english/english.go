// Package english holds the grammar that messages share.
package english

import (
	"slices"
	"strconv"
	"strings"
)

// Plural returns a count with its noun: "1 test", "2 tests", "2 branches".
func Plural(count int, noun string) string {
	switch {
	case count == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// Counted is like [Plural], but returns "" for a count of zero, which [List] then skips.
func Counted(count int, noun string) string {
	if count == 0 {
		return ""
	}
	return Plural(count, noun)
}

// List joins the items that are not empty with commas.
func List(items ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" }), ", ")
}

// Capitalize starts a sentence with a phrase whose first letter is ASCII.
func Capitalize(phrase string) string {
	first := min(len(phrase), 1)
	return strings.ToUpper(phrase[:first]) + phrase[first:]
}
