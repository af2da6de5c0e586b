package fit

import (
	"slices"
	"testing"
)

func TestChoose(t *testing.T) {
	// Each of ten files costs 100 bytes, each of its runs of lines past the twelfth 1, and each gap 50.
	third, half := gapShare{oneIn: 3, doubles: true}, gapShare{oneIn: 2}
	for name, test := range map[string]struct {
		file  fileContent
		room  Room
		share gapShare
		want  selection
	}{
		"all fits":                      {fileContent{1, 2}, Room{Bytes: 9000}, third, selection{10, 1, 20}},
		"no more files than asked for":  {fileContent{1, 2}, Room{Bytes: 9000, MaxFiles: 3}, third, selection{3, 1, 6}},
		"without gaps, files get all":   {fileContent{1, 0}, Room{Bytes: 900}, third, selection{9, 1, 0}},
		"a whole list leaves a third":   {fileContent{1, 9}, Room{Bytes: 1500}, third, selection{10, 1, 10}},
		"a cut list leaves two thirds":  {fileContent{1, 9}, Room{Bytes: 900}, third, selection{3, 1, 12}},
		"but keeps its first file":      {fileContent{1, 9}, Room{Bytes: 150}, third, selection{1, 1, 1}},
		"a change leaves half":          {fileContent{1, 9}, Room{Bytes: 800}, half, selection{4, 1, 8}},
		"runs get what the files leave": {fileContent{99, 0}, Room{Bytes: 1200}, third, selection{10, 32, 0}},
		"nothing fits":                  {fileContent{1, 9}, Room{Bytes: 90}, third, selection{0, 1, 0}},
	} {
		size := func(keep selection) int {
			return keep.files*(100+max(min(keep.ranges, test.file.ranges)-rangesPerFile, 0)) + 50*keep.gaps
		}
		got := choose(slices.Repeat([]fileContent{test.file}, 10), test.room, test.share, size)
		got.ranges = min(got.ranges, test.file.ranges) // a file shows no more than it has
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
