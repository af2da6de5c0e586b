package fit

import (
	"slices"
	"testing"
)

func TestChoose(t *testing.T) {
	// Each of ten files costs 100 bytes, each of its runs of lines past the twelfth 1, and each gap 50.
	for name, test := range map[string]struct {
		file fileContent
		room Room
		want selection
	}{
		"all fits":                      {fileContent{1, 2}, Room{Bytes: 9000}, selection{10, 1, 20}},
		"no more files than asked for":  {fileContent{1, 2}, Room{Bytes: 9000, MaxFiles: 3}, selection{3, 1, 6}},
		"without gaps, files get all":   {fileContent{1, 0}, Room{Bytes: 900}, selection{9, 1, 0}},
		"many gaps get two thirds":      {fileContent{1, 9}, Room{Bytes: 1550}, selection{5, 1, 21}},
		"few gaps leave more to files":  {fileContent{1, 1}, Room{Bytes: 1200}, selection{8, 1, 8}},
		"the first file is kept":        {fileContent{1, 9}, Room{Bytes: 150}, selection{1, 1, 1}},
		"runs get what the files leave": {fileContent{99, 0}, Room{Bytes: 1200}, selection{10, 32, 0}},
		"nothing fits":                  {fileContent{1, 9}, Room{Bytes: 90}, selection{0, 1, 0}},
	} {
		size := func(keep selection) int {
			return keep.files*(100+max(min(keep.ranges, test.file.ranges)-rangesPerFile, 0)) + 50*keep.gaps
		}
		got := choose(slices.Repeat([]fileContent{test.file}, 10), test.room, size)
		got.ranges = min(got.ranges, test.file.ranges) // a file shows no more than it has
		if got != test.want {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
