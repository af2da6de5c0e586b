package fit

import "github.com/vitest-mcp/vitest-mcp/internal/base/budget"

// rangesPerFile is how many runs of uncovered lines a listed file shows at the least.
const rangesPerFile = 12

// selection is how many files a cut report keeps, how many runs of lines in each of them, and how many gaps in all.
type selection struct{ files, ranges, gaps int }

// fileContent counts the runs of lines and the gaps that one file has to show.
type fileContent struct{ ranges, gaps int }

// gapPercent is how much of the free room the gaps may claim from the list of files. Whoever wants the list alone asks
// for a summary.
const gapPercent = 67

// choose returns the most that fits the room: first files, in the given order, then their runs of lines, then their
// gaps. size returns the bytes of the report that a selection gives.
func choose(files []fileContent, room Room, size func(selection) int) selection {
	if room.MaxFiles > 0 {
		files = files[:min(len(files), room.MaxFiles)]
	}
	gapsIn := func(count int) (gaps int) {
		for _, file := range files[:count] {
			gaps += file.gaps
		}
		return gaps
	}
	forList := room.Bytes - (room.Bytes-size(selection{}))*gapPercent/100
	// The list may outgrow its share if every gap fits beside it.
	listFits := func(files, ranges int) bool {
		return size(selection{files, ranges, 0}) <= forList || size(selection{files, ranges, gapsIn(files)}) <= room.Bytes
	}

	var keep selection
	keep.files = budget.Most(len(files), func(n int) bool {
		return listFits(n, rangesPerFile) || n == 1 && size(selection{1, rangesPerFile, 0}) <= room.Bytes
	})
	mostRanges := 0
	for _, file := range files[:keep.files] {
		mostRanges = max(mostRanges, file.ranges)
	}
	keep.ranges = rangesPerFile + budget.Most(mostRanges, func(n int) bool {
		return listFits(keep.files, rangesPerFile+n)
	})
	keep.gaps = budget.Most(gapsIn(keep.files), func(n int) bool {
		return size(selection{keep.files, keep.ranges, n}) <= room.Bytes
	})
	return keep
}

// head returns at most the first n items, and how many more there are.
func head[T any](items []T, n int) (first []T, more int) {
	n = min(n, len(items))
	return items[:n], len(items) - n
}
