package gaps_test

import (
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func TestColumnsAreUTF16Units(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.SampledFrom([]rune("a é世😀")), 0, 400, -1)
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "ending")
		mark := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")
		source := gaps.NewSource(mark + "é" + ending + before + after + ending)

		from := source.Offset(istanbul.Position{Line: 2, Column: len(utf16.Encode([]rune(before)))})
		to := source.Offset(istanbul.Position{Line: 2, Column: istanbul.EndOfLine})
		if got := source.Text()[from:to]; got != after {
			t.Fatalf("got %q", got)
		}
		if source.LineCount() != 2 || source.Line(1) != "é" || source.Line(2) != before+after || source.Line(3) != "" {
			t.Fatalf("lines of %q", strings.Split(source.Text(), "\n"))
		}
	})
}
