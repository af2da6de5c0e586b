package gitdiff

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWithoutTakesOutExactlyTheGivenLines(t *testing.T) {
	const last = 30
	rapid.Check(t, func(t *rapid.T) {
		ends := rapid.SliceOfDistinct(rapid.IntRange(1, last), rapid.ID).Draw(t, "ends")
		slices.Sort(ends)
		var file File
		for pair := range slices.Chunk(ends, 2) {
			file.Lines = append(file.Lines, [2]int{pair[0], pair[len(pair)-1]})
		}
		var out, kept []int
		for line := 1; line <= last; line++ {
			if file.Touches(line) && rapid.Bool().Draw(t, "out") {
				out = append(out, line)
			} else if file.Touches(line) {
				kept = append(kept, line)
			}
		}
		narrowed := file.Without(out)
		for line := 1; line <= last; line++ {
			if narrowed.Touches(line) != slices.Contains(kept, line) || narrowed.HasLines() != (len(kept) > 0) {
				t.Fatalf("%v without %v is %v", file.Lines, out, narrowed.Lines)
			}
		}
	})
}
