package termtext

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"fits in 16 cells":               "fits in 16 cells",
		"lines 1/2  branches 3/4":        "lines 1/2\n  branches 3/4",
		"uncovered 7, 136-138, 140":      "uncovered 7,\n  136-138, 140",
		"in total: `a > b` is":           "in total:\n  `a > b` is",
		"`one two three four five`":      "`one two three\n  four five`",
		"src/deep/down/cart.ts":          "src/deep/down/\n  cart.ts",
		"a-long-name.ts:1234":            "a-long-name.ts:\n  1234",
		"日本語の長いファイル名":                    "日本語の長いファ\n  イル名",
		"\x1b[1msixteen columns.\x1b[0m": "\x1b[1msixteen columns.\x1b[0m",
	} {
		if got := Wrap(text, 16, 2); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWrappingLosesNothingAndBreaksNoNumber(t *testing.T) {
	part := rapid.SampledFrom([]string{
		" ", "  ", "\t", "\n", "/", "-", "`", "word", "aVeryLongNameWithoutABreak", ":12345", "漢字", "e\u0301", "👩‍👩‍👧",
		"\x1b[31m", "\x1b[0m",
	})
	marks := regexp.MustCompile(`\x1b\[\d+m|\d+|\S`)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(part, 0, 60).Draw(t, "parts"), "")
		window := rapid.IntRange(12, 80).Draw(t, "window")
		got := Wrap(text, window, rapid.IntRange(0, 4).Draw(t, "indent"))
		if !Fits(got, window) || !slices.Equal(marks.FindAllString(got, -1), marks.FindAllString(text, -1)) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestColumns(t *testing.T) {
	const meaning = "a meaning that takes some more room than there is"
	for window, want := range map[int]string{
		0:  "--a     " + meaning + "\n--bare\n",
		40: "--a     a meaning that takes some more\n        room than there is\n--bare\n",
		39: "--a\n        a meaning that takes some more\n        room than there is\n--bare\n",
	} {
		if got := Columns([][2]string{{"--a", meaning}, {"--bare", ""}}, window); got != want {
			t.Errorf("%d columns: got %q, want %q", window, got, want)
		}
	}
}
