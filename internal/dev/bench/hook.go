package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook PROJECT FILTER",
		Short: "Time the Claude Code hook on commands that it passes and that it redirects",
		Long: "Time the Claude Code hook. " +
			"FILTER is a part of a test file's name, which makes the hook search PROJECT.",
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			binary, err := testenv.Binary()
			if err != nil {
				return err
			}
			var rows [][]string
			for _, line := range []string{"git status", "npm test", "npx vitest run " + args[1]} {
				hook := command{
					args: []string{binary, "hook"}, dir: args[0],
					stdin: fmt.Sprintf(`{"tool_name": "Bash", "tool_input": {"command": %q}}`, line),
				}
				answer, err := hook.run(cmd.Context())
				if err != nil {
					return err
				}
				times, err := medians(cmd.Context(), hook.time)
				if err != nil {
					return err
				}
				verdict := "passed"
				if len(answer.stdout) > 0 {
					verdict = "redirected"
				}
				rows = append(rows, []string{line, verdict, formatTime(times[0])})
			}
			return printTable(cmd.OutOrStdout(), []string{"command", "verdict", "time"}, rows)
		},
	}
}
