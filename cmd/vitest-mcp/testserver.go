package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest"
)

func newTestServerCommand() *cobra.Command {
	var options servertest.Options
	var format string
	var watch bool
	cmd := &cobra.Command{
		Use:   "test-server SUITE.json...",
		Short: "Test any MCP server from a JSON suite",
		Example: "  vitest-mcp test-server greeter.json\n" +
			"  vitest-mcp test-server suites/*.json --format junit > junit.xml",
		RunE: func(cmd *cobra.Command, suites []string) error {
			switch {
			case len(suites) == 0:
				return fmt.Errorf("no suite given; name one, as in: %s suite.json", cmd.CommandPath())
			case !slices.Contains([]string{"summary", "json", "junit"}, format):
				return fmt.Errorf("unknown format %q; use summary, json or junit", format)
			case !watch:
				_, err := testServer(cmd.Context(), suites, format, options)
				return err
			}
			return watchServer(cmd.Context(), suites, format, options)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Filter, "filter", "",
		"run only the tests whose name holds this `PATTERN`, in which * is any text")
	flags.StringVar(&options.Skip, "skip", "", "leave out the tests whose name holds this `PATTERN`")
	addTimeoutFlag(cmd, &options.Timeout, fmt.Sprintf("in place of the suite's or %v, "+
		"the `TIME` that a server has to start and to answer each test", servertest.DefaultTimeout))
	flags.BoolVarP(&options.UpdateSnapshots, "update-snapshots", "u", false,
		"write the snapshots that are missing or differ")
	flags.StringVar(&format, "format", "summary", "`FORMAT` of the report: summary, json or junit")
	flags.BoolVar(&watch, "watch", false, "run again when a suite or its server's code changes")
	return cmd
}

// watchServer reruns failures by whole suites, since a test may need what an earlier one did to the server.
func watchServer(ctx context.Context, suites []string, format string, options servertest.Options) error {
	again := make(chan struct{}, 1)
	ctx, keys, stopListening := listenForKeys(ctx, func() {
		select {
		case again <- struct{}{}:
		default:
		}
	})
	defer stopListening()

	var failed []string
	var answer error
	run := func(ctx context.Context, tests rerun) {
		chosen := suites
		if tests == rerunFailed && len(failed) > 0 {
			chosen = failed
		}
		var report *servertest.Report
		if report, answer = testServer(ctx, chosen, format, options); ctx.Err() == nil {
			failed = failedSuites(report)
		}
	}
	return servertest.Watch(ctx, suites, again, func() { keys.pass(ctx, run) }, func() {
		if ctx.Err() == nil {
			keys.settle(func() error { return answer })
		}
	})
}

func failedSuites(report *servertest.Report) (files []string) {
	if report == nil {
		return nil
	}
	hasFailed := func(test servertest.TestResult) bool { return test.Failure != nil }
	for _, suite := range report.Suites {
		if suite.Error != nil || slices.ContainsFunc(suite.Tests, hasFailed) {
			files = append(files, suite.File)
		}
	}
	return files
}

// testServer prints the report, and returns the exit code as an error. The report is nil if no suite could run.
func testServer(
	ctx context.Context, suites []string, format string, options servertest.Options,
) (*servertest.Report, error) {
	options.Log = os.Stdout
	if format != "summary" {
		options.Log = os.Stderr
	}
	report, err := servertest.Run(ctx, suites, options)
	if err == nil {
		err = writeServerReport(os.Stdout, report, format)
	}
	switch {
	case err != nil || report.Success:
		return report, err
	case report.NotRun > 0:
		return report, exitNoAnswer
	default:
		return report, exitTestsFailed
	}
}

func writeServerReport(out io.Writer, report *servertest.Report, format string) error {
	switch format {
	case "junit":
		return report.WriteJUnit(out)
	case "json":
		_, err := io.WriteString(out, render.IndentedJSON(report))
		return err
	default:
		return nil
	}
}
