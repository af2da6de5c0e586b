package analysis

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/mutate"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

// Mutants is the part of a [Question] that has mutants tried once the coverage is known.
type Mutants struct {
	// ConfirmAll confirms every survivor in fresh workers, and not only the one that each finding shows.
	ConfirmAll bool
}

// tryMutants comes before the teardowns, since the trials need the same global set-ups.
func (m *Measured) tryMutants(t *turn.Turn, q Question, results *suite.Results) (err error) {
	request := mutate.Request{Results: results, ConfirmAll: q.Mutants.ConfirmAll, Name: q.nameOf(t)}
	var change *gitdiff.Change
	if m.diff != nil {
		change = (&report.Measurement{Root: filepath.FromSlash(q.Top()), Change: m.diff}).WithoutRespacedLines()
	}
	for _, file := range slices.Sorted(maps.Keys(m.files)) {
		if q.Part != nil && !q.Part.Owns(file) {
			continue
		}
		isAsked := func(*mutant.Mutant) bool { return true }
		if change != nil {
			changed := change.Find(request.Name(file))
			if changed == nil {
				continue
			}
			isAsked = func(each *mutant.Mutant) bool { return touches(changed, each) }
		}
		request.Files = append(request.Files,
			mutate.File{Coverage: m.files[file], Loaders: m.loaders[file], IsAsked: isAsked})
	}
	m.mutated, err = mutate.Decide(t, request)
	return err
}

func touches(change *gitdiff.File, m *mutant.Mutant) bool {
	return change.Whole || slices.ContainsFunc(change.Lines, func(lines [2]int) bool {
		return lines[0] <= m.End.Line && m.Start.Line <= lines[1]
	})
}

// Mutated returns the verdicts of a question with Mutants, without its coverage.
func (m *Measured) Mutated() mutation.Measurement { return m.mutated }
