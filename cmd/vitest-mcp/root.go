package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   buildinfo.Name,
		Short: "What in a Vitest project is not tested, and whether it passes the gate",
		Long: `Tells what in a Vitest project is not tested, and whether it passes the gate.
With no command, it serves MCP on stdin and stdout, and takes the flags of "serve".`,
		Example: `  vitest-mcp coverage src/cart.ts                       the gaps in a file, with their code
  vitest-mcp coverage --changed --patch-threshold 80    gate the lines that a branch changes
  vitest-mcp mutate src/cart.ts                         the covered code that no test checks
  vitest-mcp run --watch                                run the tests that each save affects
  vitest-mcp init claude-code                           give a coding agent the tools`,
		Args:          refuseCommand,
		Version:       buildinfo.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	serveFrom(root)
	root.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true }) // the help of serve has them
	root.AddCommand(
		newCoverageCommand(),
		newMutateCommand(),
		newRunCommand(),
		newListCommand(),
		newDoctorCommand(),
		newServeCommand(),
		newInitCommand(),
		newHookCommand(),
		newReportCommand(),
		newTestServerCommand(),
	)
	explainMistakes(root)
	fitHelpToWindow(root)
	return root
}
