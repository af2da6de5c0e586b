package main

import (
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/face/mcpserver"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on stdin and stdout (the default)",
		Long: `Serve the Model Context Protocol on stdin and stdout. An MCP client starts this
command; "vitest-mcp init" adds it to one.`,
		Example: `  vitest-mcp serve --cwd ~/work/shop --timeout 10m
  vitest-mcp serve --watch -- --mode unit`,
		Args: cobra.NoArgs,
	}
	serveFrom(cmd)
	return cmd
}

// serveFrom makes a command start the server.
func serveFrom(cmd *cobra.Command) {
	options := mcpserver.Options{Settings: new(settings.Loader)}
	options.Settings.AddFlags(cmd.Flags())
	cmd.Flags().BoolVar(&options.Watch, "watch", false,
		"Run the whole suite from the start, and again after each save.")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		startUp, err := options.Settings.Load("")
		if err != nil {
			return err
		}
		if isTerminal(os.Stdin) {
			cmd.PrintErrln(`Waiting for an MCP client on stdin. ` +
				`For the commands, press Ctrl-C and run "vitest-mcp --help".`)
		}
		options.Log = newLog(startUp.Verbose)
		options.CacheDir, options.Fresh = startUp.CacheDir, freshByDefault(startUp.CacheDir)
		return mcpserver.Serve(cmd.Context(), options, os.Stdin, os.Stdout)
	}
	takeVitestFlags(cmd, options.Settings)
}

func newLog(verbose bool) *slog.Logger {
	if !verbose {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
}
