// Command bench measures vitest-mcp beside the tools that it is compared with. Each subcommand has a file of its own.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
)

// runs is how often each contender is timed.
var runs int

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := newRootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "bench",
		Short:         "Measure vitest-mcp beside the tools that it is compared with",
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			if runs < 1 {
				return fmt.Errorf("--runs is %d; give 1 or more", runs)
			}
			return nil
		},
	}
	root.PersistentFlags().IntVar(&runs, "runs", 5, "how often to time each contender; the median is reported")
	root.AddCommand(
		newCoverageCommand(),
		newGrowthCommand(),
		newHookCommand(),
		newMutantsCommand(),
		newOptionsCommand(),
		newReplayCommand(),
		newRepliesCommand(),
		newRunTestsCommand(),
		newSaveCommand(),
		newStartUpCommand(),
		newTestServerCommand(),
		newReportCommand(),
	)
	return root
}
