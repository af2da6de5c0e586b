package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

type coverageFlags struct {
	projectFlags
	subjectFlags
	outputs
	watch, wholeProject         bool
	verify                      float64
	thresholds, patchThresholds []string
}

func newCoverageCommand() *cobra.Command {
	var f coverageFlags
	cmd := &cobra.Command{
		Use:   "coverage [TARGET...]",
		Short: "Show what is not tested, and judge the thresholds",
		Long: `Run the tests that reach the targets, which are source files or directories, and
show what they leave untested. With no target, measure what the Vitest config does.
Results that no edit has affected are reused.

Exit code: 0 all is well, 1 a test failed, 2 no answer, 3 a threshold is missed.`,
		Example: `  vitest-mcp coverage src/cart.ts
  vitest-mcp coverage src --threshold lines=90
  vitest-mcp coverage src/cart.ts --watch
  vitest-mcp coverage --changed --base origin/main --patch-threshold 80
  vitest-mcp coverage --changed --whole-project --cache-dir .cache/vitest-mcp`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.add(cmd, coverageFormats...)
	f.addFlag(cmd, coverageFormats)
	f.addSubject(cmd, "measure")
	flags := cmd.Flags()
	flags.BoolVar(&f.wholeProject, "whole-project", false,
		"with --changed, also report and judge the whole project, from the same run")
	flags.StringArrayVar(&f.patchThresholds, "patch-threshold", nil,
		"gate the changed lines at `[METRIC=]PCT`; lines if no metric is given")
	flags.StringArrayVar(&f.thresholds, "threshold", nil,
		"gate at `[METRIC=]PCT` in place of the config's; all metrics if none is given")
	flags.Float64Var(&f.verify, "verify", 0,
		"run `PCT` percent of the reusable test files all the same, and fail if one differs from its record")
	flags.BoolVar(&f.watch, "watch", false, "report again after each save")
	return cmd
}

func (f *coverageFlags) run(ctx context.Context, args []string) error {
	f.folding = f.foldingFor(f.format, f.watch)
	s, err := f.open(f.watch)
	if err != nil {
		return err
	}
	defer s.engine.Close()
	question, err := f.question(s, args)
	if err != nil {
		return err
	}
	if err := f.prepare(cmp.Or(f.format, s.Settings.CoverageFormat), s.Dir); err != nil {
		return err
	}
	question.WithoutGaps = !f.watch && !f.showGaps()
	question.PerTest = f.has("html")
	s.written = f.paths()

	if f.watch {
		question.OnFootprint = s.noteFootprint
	}
	var previous *report.Coverage
	return s.answer(ctx, f.watch, func(limited context.Context) (func() error, error) {
		// Coverage needs every test's result, and those that failed are never reused, so f asks what a save does.
		question.RunAlways = s.rerun == rerunAll
		coverage, err := s.engine.Coverage(limited, question)
		return func() error {
			coverage.Progress, previous = report.Compare(previous, coverage), coverage
			return f.write(ctx, coverage)
		}, err
	})
}

func (f *coverageFlags) question(s *session, args []string) (analysis.Question, error) {
	q, err := f.subject(s, args)
	if err != nil {
		return q, err
	}
	q.WholeProject = f.wholeProject
	switch q.VerifyPercent = f.verify; {
	case !(f.verify >= 0 && f.verify <= 100):
		return q, fmt.Errorf("--verify takes a percentage from 0 to 100, not %v", f.verify)
	case f.verify > 0 && q.Fresh:
		return q, errors.New("--verify checks reused results, and none are reused with --fresh, which is on in CI: " +
			"give --cache-dir, without --fresh")
	}
	if q.Thresholds, err = thresholds.Parse(f.thresholds, istanbul.Metrics()...); err != nil {
		return q, fmt.Errorf("--threshold: %w", err)
	}
	if !f.changed {
		if f.wholeProject {
			return q, errors.New("--whole-project adds the whole project to a change; add --changed, " +
				"or leave it out: with no target, coverage is of the whole project")
		}
		if f.base != "" || f.patchThresholds != nil {
			return q, errors.New("--base and --patch-threshold are about changed lines; add --changed")
		}
		return q, nil
	}
	q.PatchThresholds, err = patchLimits(s.Settings, f.patchThresholds)
	return q, err
}
