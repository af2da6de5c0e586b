package jsonmatch

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var tools = &List{Field: "tools", ID: "name"}

func mustDecode(t *testing.T, text string) any {
	t.Helper()
	value, err := Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestMismatches(t *testing.T) {
	const listed = `{"tools": [{"name": "a", "title": "A"}, {"name": "b", "title": "B"}]}`
	for _, c := range []struct {
		expected, actual string
		want             []Mismatch
	}{
		{`{"a": {"b": 1.0}}`, `{"a": {"b": 1, "c": 2}, "d": 3}`, nil},
		{`{"a": null}`, `{}`, []Mismatch{{"$.a", "null", "nothing"}}},
		{`{"a b": "1"}`, `{"a b": 1}`, []Mismatch{{`$["a b"]`, `"1"`, "1"}}},
		{`{"a": {}}`, `{"a": []}`, []Mismatch{{"$.a", "{}", "[]"}}},
		{
			`{"a": 9007199254740993}`, `{"a": 9007199254740992}`,
			[]Mismatch{{"$.a", "9007199254740993", "9007199254740992"}},
		},
		{`{"a": [1, 2]}`, `{"a": [2]}`, []Mismatch{{"$.a[0]", "1", "2"}, {"$.a[1]", "2", "nothing"}}},
		{`{"a": []}`, `{"a": [1]}`, []Mismatch{{"$.a[0]", "nothing", "1"}}},
		{`{"tools": [{"name": "b"}, {"title": "A"}]}`, listed, nil},
		{`{"tools": [{"name": "b", "title": "A"}]}`, listed, []Mismatch{{"$.tools[1].title", `"A"`, `"B"`}}},
		{
			`{"tools": [{"name": "c"}]}`, listed,
			[]Mismatch{{"$.tools", `an item like {"name":"c"}`, `none among ["a","b"]`}},
		},
		{`{"tools": []}`, `{"tools": [1]}`, []Mismatch{{"$.tools[0]", "nothing", "1"}}},
	} {
		m := Partial(mustDecode(t, c.expected), mustDecode(t, c.actual), tools)
		if !slices.Equal(m.Mismatches, c.want) {
			t.Errorf("%s against %s:\n got %v\nwant %v", c.expected, c.actual, m.Mismatches, c.want)
		}
	}
}

func TestLongValuesAreShownAroundTheirDifference(t *testing.T) {
	padding := strings.Repeat("x", 10_000)
	m := Exact(slices.Repeat([]any{padding + "left" + padding}, 25),
		slices.Repeat([]any{padding + "right" + padding}, 25))
	first := m.Mismatches[0]
	if !strings.Contains(first.Expected, "left") || !strings.Contains(first.Actual, "right") ||
		len(first.Actual) > ShownBytes || m.Omitted != 15 {
		t.Errorf("got %+v, and %d omitted", first, m.Omitted)
	}
}

func TestListedItemsMatchExactlyWhenAllAreThere(t *testing.T) {
	asTools := func(ids []int) any {
		items := []any{}
		for _, id := range ids {
			items = append(items, map[string]any{"name": strconv.Itoa(id), "n": json.Number(strconv.Itoa(id))})
		}
		return map[string]any{"tools": items}
	}
	rapid.Check(t, func(t *rapid.T) {
		expected := rapid.SliceOfN(rapid.IntRange(0, 5), 1, 4).Draw(t, "expected")
		actual := rapid.SliceOf(rapid.IntRange(0, 5)).Draw(t, "actual")
		m := Partial(asTools(expected), asTools(actual), tools)
		missing := slices.DeleteFunc(expected, func(id int) bool { return slices.Contains(actual, id) })
		if len(m.Mismatches) != len(missing) {
			t.Fatalf("got %v, want a mismatch for each of %v", m.Mismatches, missing)
		}
	})
}
