package measure

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/carry"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func onLine(line int) istanbul.Range { return istanbul.Range{Start: istanbul.Position{Line: line}} }

// run makes a test for each list of calls, which has a count for each function of the transformed code. The source has
// those functions that inSource accepts, each on the line of its index.
func run(calls [][]int, inSource func(int) bool) (*ledger.Ledger, *istanbul.File, []*Loader) {
	l, file := &ledger.Ledger{Loads: map[inputs.Digest]*facts.Load{}}, &istanbul.File{}
	var loaders []*Loader
	totals := make([]int64, len(calls[0]))
	for test, counts := range calls {
		var script facts.Script
		for i, count := range counts {
			script.Units = append(script.Units, carry.Unit{Kind: carry.Blocks, Spans: []int{10 * i, 10*i + 5, count}})
			totals[i] += int64(count)
		}
		scripts, _ := json.Marshal([]facts.Script{script})
		id := inputs.Sum(fmt.Sprint(test))
		l.Loads[id] = &facts.Load{Scripts: scripts}
		loaders = append(loaders, &Loader{hits: hits{loads: map[inputs.Digest]int{id: 1}}})
	}
	for i, total := range totals {
		if inSource(i) {
			file.Functions = append(file.Functions, istanbul.Function{Loc: onLine(i), Hits: total})
		}
	}
	return l, file, loaders
}

func TestCalls(t *testing.T) {
	// The first function is the module's wrapper, which the source lacks.
	l, file, loaders := run([][]int{{1, 2, 1, 0}, {1, 0, 2, 3}}, func(i int) bool { return i > 0 })
	want := map[*Loader]map[istanbul.Range]int64{
		loaders[0]: {onLine(1): 1, onLine(2): 1}, // The wrapper has the same sum as line 1, so the lesser count stands.
		loaders[1]: {onLine(2): 2, onLine(3): 3},
	}
	if got := Calls(l, file, loaders); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Calls(l, file, append(slices.Clone(loaders), &Loader{})); got != nil {
		t.Errorf("with a test that has no record: got %v", got)
	}
	if got := Calls(l, &istanbul.File{Functions: []istanbul.Function{{Hits: 99}}}, loaders); got != nil {
		t.Errorf("with counts that match nothing: got %v", got)
	}
	l.Loads[inputs.Sum("1")].Code = "another"
	if got := Calls(l, file, loaders); got != nil {
		t.Errorf("with two transforms: got %v", got)
	}
}

func TestAMovedFunctionIsKnownByItsCount(t *testing.T) {
	if got, want := align([]int64{2, 7}, []int64{7, 2, 2}), [][]int{{1, 2}, {0}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCallsNeverInventsOneAndFindsAllIfTheTransformAddsNoFunction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 8).Draw(t, "functions")
		calls := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 2), size, size), 1, 4).Draw(t, "calls")
		added := rapid.SliceOfN(rapid.IntRange(0, size-1), 0, 3).Draw(t, "added")
		l, file, loaders := run(calls, func(i int) bool { return !slices.Contains(added, i) })
		found := Calls(l, file, loaders)
		for test, loader := range loaders {
			for i, count := range calls[test] {
				if got := int(found[loader][onLine(i)]); got > count || len(added) == 0 && got != count {
					t.Fatalf("test %d, function %d: got %d, want %d", test, i, got, count)
				}
			}
		}
	})
}
