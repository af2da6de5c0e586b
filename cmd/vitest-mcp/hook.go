package main

import (
	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/face/hook"
)

func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Redirect Claude Code's shell runs of Vitest to the MCP tools",
		Long: `A PreToolUse hook for Claude Code, which "vitest-mcp init --hook" sets up. It reads an event on stdin.
If the event's command runs Vitest in a way that vitest-mcp offers, it refuses the command and names
the one call to make. BYPASS_VITEST_HOOK=1, in the environment or in front of a command, turns it off.`,
		Example: `  echo '{"tool_name":"Bash","tool_input":{"command":"npx vitest run src"}}' | vitest-mcp hook`,
		// To Claude Code, exit code 2 means "block the command". Bad usage, an error and a panic would all
		// end with it, so none of them gets out of here.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, _ []string) {
			defer func() {
				if fault := recover(); fault != nil {
					cmd.PrintErrln("vitest-mcp: internal error in the hook:", fault)
				}
			}()
			if err := hook.Run(cmd.InOrStdin(), cmd.OutOrStdout()); err != nil {
				cmd.PrintErrln("vitest-mcp:", err)
			}
		},
	}
}
