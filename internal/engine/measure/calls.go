package measure

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/carry"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Calls returns how often each loader called each function of a file, by the function's Loc, or nil if that cannot be
// told. It leaves out a call that is in doubt.
//
// Unlike [AddOwnCoverage], it asks the provider nothing. The records place each function in the transformed code and
// the file places it in the source, but both list the functions in one order, and with the same sum of calls.
func Calls(l *ledger.Ledger, file *istanbul.File, loaders []*Loader) map[*Loader]map[istanbul.Range]int64 {
	raw := rawFunctions(l, loaders)
	if raw == nil {
		return nil
	}
	called := sets.Filter(file.Functions, istanbul.Function.Covered)
	slices.SortStableFunc(called, func(a, b istanbul.Function) int {
		return cmp.Or(cmp.Compare(a.Loc.Start.Line, b.Loc.Start.Line), cmp.Compare(a.Loc.Start.Column, b.Loc.Start.Column))
	})
	calls := make(map[*Loader]map[istanbul.Range]int64, len(loaders))
	for _, loader := range loaders {
		calls[loader] = map[istanbul.Range]int64{}
	}
	totals := sets.Map(raw, func(f *rawFunction) int64 { return f.total })
	unmatched := 0
	for i, matches := range align(sets.Map(called, func(f istanbul.Function) int64 { return f.Hits }), totals) {
		if len(matches) == 0 {
			unmatched++
			continue
		}
		for loader, count := range raw[matches[0]].calls {
			for _, other := range matches[1:] {
				count = min(count, raw[other].calls[loader])
			}
			if count > 0 {
				calls[loader][called[i].Loc] = count
			}
		}
	}
	if 4*unmatched > len(called) { // The provider counts in some other way than the records do.
		return nil
	}
	return calls
}

// rawFunction is a function of the transformed code that some test called.
type rawFunction struct {
	start, end int
	total      int64
	calls      map[*Loader]int64
}

// rawFunctions returns them in the order of the code. It returns nil unless all loaders ran the same code on record.
func rawFunctions(l *ledger.Ledger, loaders []*Loader) []*rawFunction {
	unitsOf := sets.Memoize(func(id inputs.Digest) []carry.Unit { return calledUnits(l.Loads[id]) })
	byPlace, codes := map[[2]int]*rawFunction{}, map[string]bool{}
	for _, loader := range loaders {
		if len(loader.hits.loads) == 0 {
			return nil
		}
		for id := range loader.hits.loads {
			codes[l.Loads[id].Code] = true
			for _, unit := range unitsOf(id) {
				place, count := [2]int(unit.Spans), int64(unit.Spans[2])
				if byPlace[place] == nil {
					byPlace[place] = &rawFunction{start: place[0], end: place[1], calls: map[*Loader]int64{}}
				}
				byPlace[place].total += count
				byPlace[place].calls[loader] += count
			}
		}
	}
	if len(codes) != 1 {
		return nil
	}
	ordered := slices.AppendSeq([]*rawFunction{}, maps.Values(byPlace))
	slices.SortFunc(ordered, func(a, b *rawFunction) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return ordered
}

func calledUnits(load *facts.Load) (called []carry.Unit) {
	var scripts []facts.Script
	_ = json.Unmarshal(load.Scripts, &scripts) // Hits that cannot be read match no function, and so tell nothing.
	for _, script := range scripts {
		for _, unit := range script.Units {
			isFunction := unit.Kind == carry.Function || unit.Kind == carry.Blocks || unit.Kind == carry.FunctionCount
			if isFunction && len(unit.Spans) >= 3 && unit.Spans[2] > 0 {
				called = append(called, unit)
			}
		}
	}
	return called
}

// align returns, for each of some numbers, the indexes that it can have in a longer list which holds them all in the
// same order. If the list does not, as when a transform has moved a function, any index with that number will do.
func align(some, all []int64) [][]int {
	first, last := make([]int, len(some)), make([]int, len(some))
	next := 0
	for i, number := range some {
		for next < len(all) && all[next] != number {
			next++
		}
		first[i], next = next, next+1
	}
	inOrder, previous := next <= len(all), len(all)-1
	for i, number := range slices.Backward(some) {
		for previous >= 0 && all[previous] != number {
			previous--
		}
		last[i], previous = previous, previous-1
	}
	indexes := map[int64][]int{}
	for i, number := range all {
		indexes[number] = append(indexes[number], i)
	}
	matches := make([][]int, len(some))
	for i, number := range some {
		if matches[i] = indexes[number]; inOrder {
			from, _ := slices.BinarySearch(matches[i], first[i])
			to, _ := slices.BinarySearch(matches[i], last[i]+1)
			matches[i] = matches[i][from:to]
		}
	}
	return matches
}
