package budget

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCutKeepsAValidStartWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 40).Draw(t, "limit")
		got := Cut(text, limit)
		if len(got) > limit || !utf8.ValidString(got) || !strings.HasPrefix(text, strings.TrimSuffix(got, Ellipsis)) {
			t.Fatalf("got %q", got)
		}
		if (got == text) != (len(text) <= limit) {
			t.Fatalf("got %q: only text over the limit may change", got)
		}
	})
}

func TestAroundKeepsTheOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		side := rapid.StringOf(rapid.SampledFrom([]rune("aé€😀")))
		before, after := side.Draw(t, "before"), side.Draw(t, "after")
		limit := rapid.IntRange(20, 60).Draw(t, "limit")
		got := Around(before+"X"+after, len(before), limit)
		if len(got) > limit || !utf8.ValidString(got) || !strings.Contains(got, "X") {
			t.Fatalf("got %q", got)
		}
	})
}

func TestMostFindsTheLargestCountWithoutTryingHugeOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, room := rapid.IntRange(0, 5000).Draw(t, "n"), rapid.IntRange(0, 100).Draw(t, "room")
		got := Most(n, func(count int) bool {
			if count > n || count > max(2*room, 1) {
				t.Fatalf("tried %d", count)
			}
			return count <= room
		})
		if got != min(n, room) {
			t.Fatalf("got %d", got)
		}
	})
}

func TestItems(t *testing.T) {
	if got := string(JSON(Items([]string{"a>b", "c", "d"}, 16))); got != `["a>b","c"]` {
		t.Errorf("got %s", got)
	}
}
