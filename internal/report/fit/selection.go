package fit

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// rangesPerFile is how many runs of uncovered lines a listed file shows at the least.
const rangesPerFile = 12

// selection is how many files a cut report keeps, how many runs of lines in each of them, and how many gaps in all.
type selection struct{ files, ranges, gaps int }

// fileContent counts the runs of lines and the gaps that one file has to show.
type fileContent struct{ ranges, gaps int }

// gapShare is the part of the free room that the list of files must leave to the gaps.
type gapShare struct {
	// oneIn is 3 for a third.
	oneIn int
	// doubles is set if the share is twice as large where the list cannot be whole anyway.
	doubles bool
}

// choose returns the most that fits the room: first files, in the given order, then their runs of lines, then their
// gaps. size returns the bytes of the report that a selection gives.
func choose(files []fileContent, room Room, share gapShare, size func(selection) int) selection {
	listable := len(files)
	if room.MaxFiles > 0 {
		listable = min(listable, room.MaxFiles)
	}
	hasGaps := slices.ContainsFunc(files, func(file fileContent) bool { return file.gaps > 0 })
	forGaps := 0
	if hasGaps {
		forGaps = (room.Bytes - size(selection{})) / share.oneIn
	}
	listFits := func(files, ranges int) bool { return size(selection{files, ranges, 0}) <= room.Bytes-forGaps }

	var keep selection
	keep.files = budget.Most(listable, func(n int) bool { return listFits(n, rangesPerFile) })
	if share.doubles && hasGaps && keep.files < listable {
		forGaps *= 2
		keep.files = budget.Most(keep.files, func(n int) bool { return n == 1 || listFits(n, rangesPerFile) })
	}
	mostRanges, gaps := 0, 0
	for _, file := range files[:keep.files] {
		mostRanges, gaps = max(mostRanges, file.ranges), gaps+file.gaps
	}
	keep.ranges = rangesPerFile + budget.Most(mostRanges, func(n int) bool {
		return listFits(keep.files, rangesPerFile+n)
	})
	keep.gaps = budget.Most(gaps, func(n int) bool { return size(selection{keep.files, keep.ranges, n}) <= room.Bytes })
	return keep
}

// head returns at most the first n items, and how many more there are.
func head[T any](items []T, n int) (first []T, more int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
}
