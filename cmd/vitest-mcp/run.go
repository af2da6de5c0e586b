package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/export"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

type runFlags struct {
	projectFlags
	outputs
	testName                string
	failed, showLogs, watch bool
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [TARGET...]",
		Short: "Run tests, and explain each failure",
		Long: `Run the tests in the targets, or all tests. A source file as target runs the tests
that reach it. New snapshots are written, as Vitest writes them.

With --watch, only the files that a save affects run again, and no snapshot is written.

Exit code: 0 the tests passed, 1 a test failed, 2 no answer.`,
		Example: `  vitest-mcp run test/cart.test.ts
  vitest-mcp run src/cart.ts --test-name coupon --show-logs
  vitest-mcp run --failed
  vitest-mcp run --output junit=junit.xml
  vitest-mcp run --watch`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.add(cmd, runFormats...)
	f.addFlag(cmd, runFormats)
	flags := cmd.Flags()
	flags.StringVarP(&f.testName, "test-name", "t", "", "only the tests whose full name matches this `PATTERN`")
	flags.BoolVar(&f.failed, "failed", false, "only what failed last time")
	flags.BoolVar(&f.showLogs, "show-logs", false, "show what each test printed")
	flags.BoolVar(&f.watch, "watch", false, "run the affected files again after each save")
	return cmd
}

func (f *runFlags) run(ctx context.Context, args []string) error {
	if f.watch && (f.testName != "" || f.failed || f.showLogs) {
		return errors.New("--watch keeps the results of whole files, without their logs; " +
			"leave out --test-name, --failed and --show-logs, or --watch")
	}
	s, err := f.open(f.watch)
	if err != nil {
		return err
	}
	defer s.engine.Close()
	targets, err := s.locateTargets(args)
	if err != nil {
		return err
	}
	if err := f.prepare(cmp.Or(f.format, s.Settings.TestFormat), s.Dir); err != nil {
		return err
	}
	s.written = f.paths()

	return s.answer(ctx, f.watch, func(ctx context.Context) (func() error, error) {
		start := time.Now()
		outcome, err := f.outcome(ctx, s, targets)
		if err != nil {
			return nil, err
		}
		elapsed := time.Since(start)
		return func() error { return f.writeRun(s.Root, outcome, elapsed) }, nil
	})
}

// writeRun writes the report everywhere, even if one place fails, and returns the exit code as an error.
func (o *outputs) writeRun(root string, outcome *testrun.Outcome, elapsed time.Duration) error {
	reportIn := func(format string) *testreport.Run {
		return testreport.NewRun(root, outcome, testreport.RunDetailOf(format), elapsed)
	}
	var printErr error
	if o.stdout == "junit" {
		printErr = printText(junitForStdout(root, outcome))
	} else {
		printErr = printReport(reportIn(o.stdout), o.stdout, render.Run, 0)
	}
	err := errors.Join(printErr, o.writeFiles(func(out *bufio.Writer, format string) {
		switch format {
		case "junit":
			export.JUnit(out, root, outcome)
		case "json":
			out.WriteString(render.IndentedJSON(reportIn(format)))
		default:
			out.WriteString(render.Run(reportIn(format), render.Style{}))
		}
	}))
	if err != nil || !outcome.Failed() {
		return err
	}
	return exitTestsFailed
}

func (f *runFlags) outcome(ctx context.Context, s *session, targets []string) (*testrun.Outcome, error) {
	if !f.watch {
		return s.engine.Run(ctx, analysis.RunRequest{
			Project: s.selection, Targets: targets, TestName: f.testName, Failed: f.failed, Logs: f.showLogs,
			OnProgress: s.showProgress,
		})
	}
	progress := analysis.Progress{Phase: "running tests"}
	return s.engine.Suite(ctx, analysis.SuiteRequest{
		Project: s.selection, Targets: targets, OnFootprint: s.noteFootprint,
		OnPlan: func(_ []*testrun.FileResult, pending []testrun.Spec) {
			progress.Done, progress.Total = 0, len(pending)
			s.showProgress(progress)
		},
		OnFile: func(*testrun.FileResult) {
			progress.Done++
			s.showProgress(progress)
		},
	})
}
