package main

import (
	"fmt"
	"io"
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
				return testServer(cmd, suites, format, options)
			}
			run := func() { printUnlessAnswered(testServer(cmd, suites, format, options)) }
			return servertest.Watch(cmd.Context(), suites, run, printWatching)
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

func testServer(cmd *cobra.Command, suites []string, format string, options servertest.Options) error {
	out := cmd.OutOrStdout()
	options.Log = out
	if format != "summary" {
		options.Log = cmd.ErrOrStderr()
	}
	report, err := servertest.Run(cmd.Context(), suites, options)
	if err == nil {
		err = writeServerReport(out, report, format)
	}
	switch {
	case err != nil || report.Success:
		return err
	case report.NotRun > 0:
		return exitNoAnswer
	default:
		return exitTestsFailed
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
