// Package jsonmatch compares decoded JSON values, and says where they differ.
package jsonmatch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/expr"
)

const (
	// ShownBytes is the most of one value in a message.
	ShownBytes = 400
	// shownMismatches is few enough to fit budget.Reply, with ShownBytes for both values of each.
	shownMismatches = 10
)

// A Mismatch is one place where a reply differs from what was expected.
type Mismatch struct {
	Path     string `json:"path"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// Differences are the first mismatches between two values, and a count of the rest.
type Differences struct {
	Mismatches []Mismatch
	Omitted    int
}

// List is an array at the top of a value, whose items match in any order.
type List struct {
	// Field holds the array, and ID is the field that tells its items apart.
	Field, ID string
}

// Exact compares two values in full.
func Exact(expected, actual any) Differences {
	m := matcher{exact: true}
	m.match("$", expected, actual)
	return m.Differences
}

// Partial lets objects have more fields than expected. Arrays match item by item, except for list, which may be nil.
func Partial(expected, actual any, list *List) Differences {
	m := matcher{list: list}
	m.match("$", expected, actual)
	return m.Differences
}

type matcher struct {
	exact bool
	list  *List
	Differences
}

func (m *matcher) match(path string, expected, actual any) {
	switch expected := expected.(type) {
	case map[string]any:
		if actual, ok := actual.(map[string]any); ok {
			m.matchObject(path, expected, actual)
			return
		}
	case []any:
		if actual, ok := actual.([]any); ok {
			m.matchArray(path, expected, actual)
			return
		}
	}
	if !expr.Same(expected, actual) {
		m.differ(path, expected, actual)
	}
}

func (m *matcher) matchObject(path string, expected, actual map[string]any) {
	keys := slices.Collect(maps.Keys(expected))
	if m.exact {
		keys = slices.AppendSeq(keys, maps.Keys(actual))
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		m.match(fieldPath(path, key), expr.Member(expected, key), expr.Member(actual, key))
	}
}

func (m *matcher) matchArray(path string, expected, actual []any) {
	// An empty list would be a part of any list, and so check nothing.
	if m.list != nil && path == "$."+m.list.Field && len(expected) > 0 {
		m.matchListed(path, expected, actual)
		return
	}
	for i := range max(len(expected), len(actual)) {
		index := strconv.Itoa(i)
		m.match(path+"["+index+"]", expr.Member(expected, index), expr.Member(actual, index))
	}
}

// matchListed looks for each expected item anywhere in the list. One that gives its id is compared
// with the item of that id, so that a difference is shown where it is.
func (m *matcher) matchListed(path string, expected, actual []any) {
	ids := make([]string, len(actual))
	positions := map[string]int{}
	for i, item := range slices.Backward(actual) {
		ids[i] = fmt.Sprint(expr.Member(item, m.list.ID))
		positions[ids[i]] = i
	}
	for _, item := range expected {
		id, identified := expr.Member(item, m.list.ID).(string)
		if i, found := positions[id]; identified && found {
			m.match(fmt.Sprintf("%s[%d]", path, i), item, actual[i])
		} else if identified ||
			!slices.ContainsFunc(actual, func(candidate any) bool { return isPartOf(item, candidate) }) {
			m.add(func() Mismatch { return Mismatch{path, "an item like " + Show(item), "none among " + Show(ids)} })
		}
	}
}

func isPartOf(expected, actual any) bool { return len(Partial(expected, actual, nil).Mismatches) == 0 }

// differ shows long values around their first difference.
func (m *matcher) differ(path string, expected, actual any) {
	m.add(func() Mismatch {
		a, b := spell(expected), spell(actual)
		at := 0
		for at < min(len(a), len(b)) && a[at] == b[at] {
			at++
		}
		return Mismatch{path, budget.Around(a, at, ShownBytes), budget.Around(b, at, ShownBytes)}
	})
}

func (m *matcher) add(describe func() Mismatch) {
	if len(m.Mismatches) < shownMismatches {
		m.Mismatches = append(m.Mismatches, describe())
	} else {
		m.Omitted++
	}
}

func fieldPath(path, key string) string {
	needsQuotes := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	if key == "" || strings.ContainsFunc(key, needsQuotes) {
		return path + "[" + Show(key) + "]"
	}
	return path + "." + key
}

func spell(value any) string {
	if value == expr.Undefined {
		return "nothing"
	}
	return string(budget.JSON(value))
}

// Show returns a value as JSON that is short enough for a message.
func Show(value any) string { return budget.Cut(spell(value), ShownBytes) }

// Decode keeps numbers as they were written.
func Decode(text []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}
