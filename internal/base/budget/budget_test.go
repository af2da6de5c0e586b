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

func TestMostInDetailGivesUpDetailFirst(t *testing.T) {
	// Four items, each of as many bytes as the level says.
	for room, want := range map[int][2]int{40: {4, 10}, 39: {4, 5}, 8: {4, 2}, 7: {3, 2}, 1: {0, 2}} {
		count, level := MostInDetail(4, []int{10, 5, 2}, func(count, level int) bool { return count*level <= room })
		if got := [2]int{count, level}; got != want {
			t.Errorf("%d bytes: got %v, want %v", room, got, want)
		}
	}
}

func TestFitReplyLowersTheLimitUntilTheTextFits(t *testing.T) {
	for name, test := range map[string]struct {
		textBytes func(limit int) int
		want      int
	}{
		"text as long as the JSON": {func(limit int) int { return limit }, Reply},
		"text a little longer":     {func(limit int) int { return limit + 1 }, Reply * 9 / 10},
		"text that never fits":     {func(int) int { return 2 * Reply }, 0},
	} {
		write := func(limit int) string { return strings.Repeat("x", test.textBytes(limit)) }
		text, limit := FitReply(func(limit int) int { return limit }, write)
		if limit != test.want || len(text) > Reply {
			t.Errorf("%s: got %d bytes of text at the limit %d", name, len(text), limit)
		}
	}
}

func TestLeftOut(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{LeftOut("Ask for less.", "2 files", "", "1 gap"), "Left out: 2 files, 1 gap. Ask for less."},
		{LeftOut("", "2 files"), "Left out: 2 files."},
		{LeftOut("Ask for less.", "", ""), ""},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
