package main

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func newStartUpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "startup",
		Short: "Time from a server's start to its list of tools, beside @djankies/vitest-mcp",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			binary, binaryErr := testenv.Binary()
			install, installErr := testenv.Install("djankies")
			if err := errors.Join(binaryErr, installErr); err != nil {
				return err
			}
			ours := command{args: []string{binary}, dir: install}
			theirs := command{
				args: []string{"node", filepath.Join(install, "node_modules/@djankies/vitest-mcp/dist/index.js")},
				dir:  install,
			}
			times, err := medians(cmd.Context(), ours.timeToolList, theirs.timeToolList)
			if err != nil {
				return err
			}
			header := []string{"", "vitest-mcp", "@djankies/vitest-mcp 0.5.1", "speed-up"}
			return printTable(cmd.OutOrStdout(), header, [][]string{
				{
					"start, initialize, tools/list", formatTime(times[0]), formatTime(times[1]),
					formatSpeedup(times[0], times[1]),
				},
			})
		},
	}
}

func (c command) timeToolList(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	server, err := c.serve(ctx)
	if err != nil {
		return 0, err
	}
	defer server.Close()
	_, err = server.ListTools(ctx, mcp.ListToolsRequest{})
	return time.Since(start), err
}
