package gitdiff

import (
	"slices"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"pgregory.net/rapid"
)

func TestReplacementsAreTheHunks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var want []Replacement
		var hunks []*gitdiff.TextFragment
		line, oldLine := 0, 0
		for range rapid.IntRange(0, 5).Draw(t, "hunks") {
			apart, count := rapid.IntRange(1, 3).Draw(t, "apart"), rapid.IntRange(0, 3).Draw(t, "count")
			r := Replacement{line + apart, count, oldLine + apart, rapid.IntRange(1-min(count, 1), 3).Draw(t, "old")}
			want, line, oldLine = append(want, r), r.First+r.Count, r.OldFirst+r.OldCount
			// Git places a deletion at the line before it.
			hunks = append(hunks, &gitdiff.TextFragment{
				NewPosition: int64(r.First - 1 + min(count, 1)), NewLines: int64(count), OldLines: int64(r.OldCount),
			})
		}
		var file File
		if file.setHunks(hunks); !slices.Equal(file.Replacements(), want) {
			t.Fatalf("got %v, want %v", file.Replacements(), want)
		}
	})
}
