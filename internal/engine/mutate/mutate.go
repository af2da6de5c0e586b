// Package mutate gets a verdict on each mutant of some source files: from the records that hold, or else by trials.
package mutate

import (
	"context"
	"errors"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/measure"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Request names the files to mutate.
type Request struct {
	Files []File
	// Results are those of the test files that their coverage came from.
	Results *suite.Results
	// ConfirmAll confirms every survivor in fresh workers, and not only those that a report shows.
	ConfirmAll bool
	// Name returns a file's path as the answer gives it.
	Name func(file string) string
}

// File is a source file that has been measured. Its loaders have their own coverage.
type File struct {
	Coverage *istanbul.File
	Loaders  []*measure.Loader
	// IsAsked tells the mutants that the question is about.
	IsAsked func(*mutant.Mutant) bool
}

// question is a request under way.
type question struct {
	Request
	turn        *turn.Turn
	sources     []*source
	tests       map[testrun.Spec]*trial.TestFile
	loadsByNode map[string][]testrun.Spec
	// switches counts the mutants of all sources, asked about or not.
	switches int
	began    time.Time
}

// Decide returns the files with their verdicts. If the time limit passes, those are what has been decided by then.
func Decide(t *turn.Turn, request Request) (mutation.Measurement, error) {
	q := &question{Request: request, turn: t, tests: map[testrun.Spec]*trial.TestFile{}, began: time.Now()}
	if err := q.loadSources(); err != nil {
		return mutation.Measurement{}, err
	}
	q.loadsByNode = q.findLoadsByNode()
	var mutants []*trial.Mutant
	for _, s := range q.sources {
		q.pairUp(s)
		mutants = append(mutants, s.trials...)
	}
	if err := q.checkCanTry(); err != nil {
		return mutation.Measurement{}, err
	}
	err := q.carryOut(trial.NewPlan(mutants, q.toConfirm), len(mutants))
	q.keepVerdicts()
	answer := q.answer()
	if answer.CutShort = errors.Is(err, context.DeadlineExceeded); answer.CutShort {
		return answer, nil
	}
	return answer, err
}

func (q *question) carryOut(plan *trial.Plan, total int) error {
	for {
		overlay, hasMore := plan.NextOverlay()
		if !hasMore {
			return nil
		}
		specs := sets.Map(plan.Waiting(), func(test *trial.TestFile) testrun.Spec { return test.Spec })
		if err := suite.SetUpFor(q.turn, specs); err != nil || q.turn.SetupFailed() {
			return err
		}
		if err := runSession(q.turn, plan, q.describe(overlay), total); err != nil {
			return err
		}
	}
}
