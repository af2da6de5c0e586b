package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
)

func newRunTestsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "run-tests [PROJECT TEST_FILE]",
		Short: "Time a warm run_tests on one file, beside vitest run FILE",
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openAgentProject(args)
			if err != nil {
				return err
			}
			defer p.removeScratch()
			server, err := p.ours.serve(cmd.Context())
			if err != nil {
				return err
			}
			defer server.Close()
			ours := func(ctx context.Context) (time.Duration, error) {
				reply, err := server.call(ctx, "run_tests", map[string]any{"target": p.test})
				return reply.took, err
			}
			first, err := ours(cmd.Context())
			if err != nil {
				return err
			}
			times, err := medians(cmd.Context(), p.vitestWith("run", p.test).time, ours)
			if err != nil {
				return err
			}
			header := []string{"file", "first run_tests", "warm run_tests", "vitest run", "speed-up"}
			return printTable(cmd.OutOrStdout(), header, [][]string{
				{
					p.test, formatTime(first), formatTime(times[1]), formatTime(times[0]),
					formatSpeedup(times[1], times[0]),
				},
			})
		},
	}
}
