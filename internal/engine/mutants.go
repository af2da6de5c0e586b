package engine

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

// Mutate tells which edits to the covered code of a question's subject no test notices. If ctx's deadline passes while
// they are being tried, the report holds what has been decided, and the next question goes on from there.
func (e *Engine) Mutate(ctx context.Context, q analysis.Question, how analysis.Mutants) (*mutation.Report, error) {
	start := time.Now()
	q.Mutants, q.PerTest = &how, true
	ps, err := e.packagesOf(q.Project)
	if err != nil {
		return nil, err
	}
	var answer mutation.Measurement
	if ps != nil {
		answer, err = ps.mutate(ctx, q)
	} else {
		answer, err = e.mutation(ctx, q)
	}
	if err != nil {
		return nil, err
	}
	answer.Elapsed = time.Since(start)
	return mutation.New(answer), nil
}

// mutation answers for one Vitest.
func (e *Engine) mutation(ctx context.Context, q analysis.Question) (answer mutation.Measurement, err error) {
	err = e.measure(ctx, q, turn.Explaining{}, func(t *turn.Turn, q analysis.Question, m *analysis.Measured) (err error) {
		answer = m.Mutated()
		answer.Measurement, err = m.ForReport(t, q)
		return err
	})
	return answer, err
}

// mutate has each package try the mutants of its own files, with its own tests.
func (ps *packages) mutate(ctx context.Context, q analysis.Question) (answer mutation.Measurement, err error) {
	if q.Targets, err = ps.resolve(q.Targets...); err != nil {
		return answer, err
	}
	coverage, err := ps.newMeasurement(ctx, q)
	if err != nil {
		return answer, err
	}
	ps.measurement = func(ctx context.Context, own analysis.Question) (report.Measurement, error) {
		part, err := ps.engine.mutation(ctx, own)
		if errors.Is(err, context.DeadlineExceeded) && len(answer.Mutated) > 0 {
			answer.CutShort = true
			answer.Notes = append(answer.Notes, "The time limit passed before the turn of "+own.Part.Path+".")
			return report.Measurement{Outcome: &testrun.Outcome{}}, nil
		}
		answer.Mutated, answer.Notes = append(answer.Mutated, part.Mutated...), append(answer.Notes, part.Notes...)
		answer.Run, answer.CutShort = answer.Run+part.Run, answer.CutShort || part.CutShort
		return part.Measurement, err
	}
	if err := ps.measureEach(ctx, q, coverage, stamps{ps.repo.Root, map[string]fs.FileInfo{}}); err != nil {
		return answer, err
	}
	slices.SortFunc(answer.Mutated, func(a, b mutation.Mutated) int { return strings.Compare(a.Path, b.Path) })
	answer.Measurement = *coverage
	return answer, nil
}
