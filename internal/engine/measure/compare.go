package measure

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Difference is a place that one of two runs covered, and the other did not. Line is zero for a whole file.
type Difference struct {
	File string
	Line int
}

// Compare returns the first difference between what two sets of records cover, or nil. How often code ran may vary.
func Compare(t *turn.Turn, before, after []*ledger.Record, isScript func(string) bool) (*Difference, error) {
	sides := [2]map[string]hits{hitsOf(t, before, isScript), hitsOf(t, after, isScript)}
	files := slices.AppendSeq(slices.Collect(maps.Keys(sides[0])), maps.Keys(sides[1]))
	var pairs []hits
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		switch a, b := sides[0][file], sides[1][file]; {
		case a.loads == nil || b.loads == nil:
			return &Difference{File: file}, nil
		case a.key() != b.key():
			pairs = append(pairs, a, b)
		}
	}
	results, err := convert(t, pairs)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(results, 2) {
		if difference := firstDifference(uncovered(pair[0].files), uncovered(pair[1].files)); difference != nil {
			return difference, nil
		}
	}
	return nil, nil
}

// place is a statement, a function or the arm of a branch.
type place struct {
	file string
	istanbul.Range
	metric istanbul.Metric
	arm    int
}

func uncovered(files []*istanbul.File) map[place]bool {
	places := map[place]bool{}
	add := func(isCovered bool, p place) {
		if !isCovered {
			places[p] = true
		}
	}
	for _, file := range files {
		for _, s := range file.Statements {
			add(s.Covered(), place{file.Path, s.Range, istanbul.Statements, 0})
		}
		for _, f := range file.Functions {
			add(f.Covered(), place{file.Path, f.Loc, istanbul.Functions, 0})
		}
		for _, b := range file.Branches {
			for i, arm := range b.Arms {
				add(arm.Covered(), place{file.Path, b.Loc, istanbul.Branches, i})
			}
		}
	}
	return places
}

func firstDifference(a, b map[place]bool) *Difference {
	var found []Difference
	for _, p := range slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)) {
		if a[p] != b[p] {
			found = append(found, Difference{p.file, p.Start.Line})
		}
	}
	if found == nil {
		return nil
	}
	return new(
		slices.MinFunc(found, func(x, y Difference) int { return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line) }),
	)
}
