package related_test

import (
	"fmt"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/related"
)

func ExampleTests() {
	graph := related.Graph{
		"cart.test.ts":    {Imports: []string{"index.ts"}},
		"plugins.test.ts": {Imports: []string{"loader.ts"}},
		"dates.test.ts":   {},
		"index.ts":        {Imports: []string{"cart.ts"}},
		"loader.ts":       {Opaque: true},
		"cart.ts":         {},
	}
	tests := []string{"cart.test.ts", "plugins.test.ts", "dates.test.ts"}
	reach := related.Tests(graph, tests, func(id string) bool { return id == "cart.ts" })
	fmt.Println(reach[0] == related.Yes, reach[1] == related.InDoubt, reach[2] == related.No)
	// Output: true true true
}

// One reverse search must say of each test what a search from that test alone says, cycles and missing modules
// included.
func TestTestsAgreesWithASearchFromEachTest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Map(rapid.IntRange(0, 11), strconv.Itoa)
		graph := related.Graph(rapid.MapOf(id, rapid.Custom(func(t *rapid.T) related.Module {
			return related.Module{
				Imports: rapid.SliceOfN(id, 0, 3).Draw(t, "imports"),
				Opaque:  rapid.IntRange(0, 7).Draw(t, "opaque") == 7,
			}
		})).Draw(t, "graph"))
		tests, target := rapid.SliceOf(id).Draw(t, "tests"), id.Draw(t, "target")

		var reachFrom func(id string, seen map[string]bool) related.Reach
		reachFrom = func(id string, seen map[string]bool) (reach related.Reach) {
			module, known := graph[id]
			switch {
			case seen[id]:
				return related.No
			case id == target:
				return related.Yes
			case module.Opaque || !known:
				reach = related.InDoubt
			}
			seen[id] = true
			for _, imported := range module.Imports {
				reach = max(reach, reachFrom(imported, seen))
			}
			return reach
		}
		for i, got := range related.Tests(graph, tests, func(id string) bool { return id == target }) {
			if want := reachFrom(tests[i], map[string]bool{}); got != want {
				t.Fatalf("test %s has reach %d, want %d", tests[i], got, want)
			}
		}
	})
}
