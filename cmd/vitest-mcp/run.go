package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/export"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

type runFlags struct {
	projectFlags
	outputs
	testName                        string
	failed, showLogs, update, watch bool
	repeat                          int
	inspect                         []string
	// failedFiles are those of the last answer, while watching.
	failedFiles []string
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [TARGET...]",
		Short: "Run tests, and explain each failure",
		Long: `Run the tests in the targets, or all tests. A target is a test file, FILE:LINE for the
test around that line, a directory, a glob of test files, or a source file for the tests
that reach it. New snapshots are written, as Vitest writes them. Under a failure stand
the uncommitted lines that the test ran.

With --watch, only the files that a save affects run again, and no snapshot is written.

Exit code: 0 the tests passed, 1 a test failed, 2 no answer.`,
		Example: `  vitest-mcp run test/cart.test.ts
  vitest-mcp run src/cart.ts --test-name coupon --show-logs
  vitest-mcp run test/cart.test.ts:14 --inspect 'src/cart.ts:18 total, items.length'
  vitest-mcp run --failed
  vitest-mcp run 'test/**/*.unit.test.ts' -- --mode unit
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
	flags.BoolVarP(&f.update, "update", "u", false, "replace the snapshots that differ")
	flags.IntVar(&f.repeat, "repeat", 0, "run the tests `N` times, and name those that vary")
	flags.StringArrayVar(&f.inspect, "inspect", nil, "show the values of `'FILE:LINE EXPR, …'`; may be repeated")
	flags.BoolVar(&f.watch, "watch", false, "run the affected files again after each save")
	return cmd
}

func (f *runFlags) run(ctx context.Context, args []string) error {
	f.folding = f.foldingFor(f.format, f.watch)
	s, err := f.open(f.watch)
	if err != nil {
		return err
	}
	defer s.engine.Close()
	request, err := f.request(s, args)
	if err != nil {
		return err
	}
	if err := f.prepare(cmp.Or(f.format, s.Settings.TestFormat), s.Dir); err != nil {
		return err
	}
	s.written = f.paths()

	return s.answer(ctx, f.watch, func(ctx context.Context) (func() error, error) {
		start := time.Now()
		outcome, err := f.outcome(ctx, s, request)
		if err != nil {
			if !errors.Is(ctx.Err(), context.Canceled) {
				f.failedFiles = nil // They may be gone.
			}
			return nil, err
		}
		elapsed := time.Since(start)
		return func() error {
			f.failedFiles = failedFiles(outcome)
			return f.writeRun(s.Root, outcome, elapsed)
		}, nil
	})
}

func (f *runFlags) request(s *session, args []string) (request analysis.RunRequest, err error) {
	request = analysis.RunRequest{
		Project: s.selection, TestName: f.testName, Failed: f.failed, Logs: f.showLogs, Update: f.update, Repeat: f.repeat,
		InFull: s.Settings.TestFormat == "detailed", OnProgress: s.showProgress,
	}
	if request.Targets, request.Lines, err = s.RunTargets(args); err != nil {
		return request, err
	}
	isNarrowed := f.testName != "" || f.failed || len(request.Lines) > 0
	if f.watch && (isNarrowed || f.showLogs || f.update || f.repeat > 0 || f.inspect != nil) {
		return request, errors.New("--watch keeps the results of whole files, without their logs; leave out " +
			"--test-name, --failed, --show-logs, --update, --repeat, --inspect and :LINE, or --watch")
	}
	request.Inspect, err = s.Inspect(f.inspect, false)
	return request, err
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

func (f *runFlags) outcome(ctx context.Context, s *session, request analysis.RunRequest) (*testrun.Outcome, error) {
	if !f.watch {
		return s.engine.Run(ctx, request)
	}
	onFootprint := s.noteFootprint
	if s.rerun == rerunFailed && len(f.failedFiles) > 0 {
		request.Targets = f.failedFiles
		// What these few files read must not pass for all that is worth watching.
		onFootprint = func(few analysis.Footprint) {
			s.noteFootprint(analysis.Footprint{Written: few.Written, WritesUnseen: few.WritesUnseen, Holds: few.Holds})
		}
	}
	progress := analysis.Progress{Phase: "running tests"}
	return s.engine.Suite(ctx, analysis.SuiteRequest{
		Project: s.selection, Targets: request.Targets, RunAlways: s.rerun != rerunAffected, OnFootprint: onFootprint,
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

// failedFiles returns the test files that failed or left an error unhandled, or none if an error lies outside them.
func failedFiles(outcome *testrun.Outcome) []string {
	files := sets.Map(outcome.Unhandled, func(e testrun.Error) string { return e.File })
	if slices.Contains(files, "") {
		return nil
	}
	for _, file := range sets.Filter(outcome.Files, (*testrun.FileResult).Failed) {
		files = append(files, file.File)
	}
	return files
}
