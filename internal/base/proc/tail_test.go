package proc

import (
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTailKeepsTheEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(0, 20).Draw(t, "size")
		writes := rapid.SliceOf(rapid.StringMatching(`[a-zé€]{0,30}`)).Draw(t, "writes")
		tail := NewTail(size)
		for _, text := range writes {
			if n, err := io.WriteString(tail, text); n != len(text) || err != nil {
				t.Fatalf("writing %q = %d, %v", text, n, err)
			}
		}
		want := []rune(strings.Join(writes, ""))
		for len(string(want)) > size {
			want = want[1:]
		}
		if got := tail.String(); got != string(want) {
			t.Fatalf("got %q, want %q", got, string(want))
		}
	})
}
