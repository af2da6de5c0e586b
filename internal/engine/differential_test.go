package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

var (
	editCount   = flag.Int("edits", 4, "how many edits the differential test makes in each project")
	editSeed    = flag.Uint64("seed", 1, "the seed of the differential test")
	onlyWays    = flag.String("ways", "", "the folders of testdata/ways.txtar to take, with commas, in the place of all")
	realProject = flag.String("project", "", "a copy of a real project, for the differential test to edit")
	realTarget  = flag.String("target", "src", "the target in that project")
)

// TestDifferential makes random edits, and after each compares the engine's answers with plain Vitest's.
func TestDifferential(t *testing.T) {
	t.Parallel()
	testenv.Must(t, testenv.Node)
	total := &tally{made: map[string]int{}, failed: map[string]int{}}
	t.Cleanup(func() { total.report(t) })
	if *realProject != "" {
		editor := newEditor(t, *realProject, rand.New(rand.NewPCG(*editSeed, 0)))
		c := newComparison(t, editor, total, []string{*realTarget})
		c.settle()
		for c.edits < *editCount {
			c.step("", sourceEdits)
		}
		return
	}
	onMostVitests(t, func(t *testing.T, major int, provider string) { //nolint:thelper // This is the test.
		random := rand.New(rand.NewPCG(*editSeed, uint64(major*100+len(provider))))
		editor := newEditor(t, projectFrom(t, "depot", major, provider), random)
		git(t, editor.root, "init")
		c := newComparison(t, editor, total, []string{"", "", "src", "src/parcel.ts", "src/route.js", "src/shelf.ts"})
		order := sets.Filter(waysFor(*editSeed, major, provider), func(w way) bool {
			return *onlyWays == "" || slices.Contains(strings.Split(*onlyWays, ","), w.name)
		})
		if len(order) == 0 {
			t.Skip("this major and provider takes none of the ways that were named")
		}
		for round := 0; c.edits < *editCount; round++ {
			playRound(c, order[round%len(order)])
		}
	})
}

// playRound lays one way over the project as it first was, breaks it once, and makes other edits before or after that.
// A second way would double the cost, and could hide a miss by opening every graph.
func playRound(c *comparison, w way) {
	random := c.editor.random
	c.editor.revertTo(0)
	c.editor.edit([]editKind{{w.name, w.lay}})
	c.settle()
	length := min(pick(random, []int{2, 2, 2, 4}), *editCount-c.edits)
	breakAt := random.IntN(length)
	for i := range length {
		switch {
		case i == breakAt:
			if c.step(w.name+": ", w.breaking) {
				c.t.Errorf("Vitest passes after an edit that is meant to break it: %q", c.history)
			}
		case random.IntN(4) == 0:
			c.step(w.name+": ", w.harmless)
		default:
			c.step("", slices.Concat(depotEdits, sourceEdits))
		}
	}
}

// tally adds up what the comparisons met, to show that they had something to compare.
type tally struct {
	mu sync.Mutex
	// made and failed count the edits, and those after which Vitest failed, by kind.
	made, failed map[string]int
	// skipped counts the test files that a change left out on an empty cache; reused, those that a warm one spared.
	edits, skipped, reused int
}

func (s *tally) add(kind string, passed bool, skipped, reused int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.edits, s.skipped, s.reused = s.edits+1, s.skipped+skipped, s.reused+reused
	s.made[kind]++
	if !passed {
		s.failed[kind]++
	}
}

func (s *tally) report(t *testing.T) {
	t.Helper()
	var table strings.Builder
	for _, kind := range keysOf(s.made) {
		fmt.Fprintf(&table, "\n%4d made %4d failed  %s", s.made[kind], s.failed[kind], kind)
	}
	t.Logf("%d edits; %d test files skipped and %d reused%s", s.edits, s.skipped, s.reused, &table)
	if s.edits >= 5 && s.reused == 0 {
		t.Error("no test file was reused, so no record was put to the test")
	}
	// A real project, or a single way, may have no closed graph, and a few edits may each open them all.
	if s.edits >= 16 && s.skipped == 0 && *realProject == "" && *onlyWays == "" {
		t.Error("no test file was skipped, so no closed graph was put to the test")
	}
}
