package main

import (
	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/buildinfo"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           buildinfo.Name,
		Short:         "What in a Vitest project is not tested, and whether it passes the gate",
		Version:       buildinfo.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	serveFrom(root)
	root.AddCommand(
		newCoverageCommand(),
		newRunCommand(),
		newListCommand(),
		newDoctorCommand(),
		newServeCommand(),
		newInitCommand(),
		newHookCommand(),
		newReportCommand(),
		newTestServerCommand(),
	)
	return root
}
