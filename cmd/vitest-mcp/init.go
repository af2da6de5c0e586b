package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/face/clients"
)

func newInitCommand() *cobra.Command {
	var setup clients.Setup
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "init [CLIENT]",
		Short: "Add the MCP server to a client's config",
		Long: "Add the MCP server to a client's config, and keep the rest of that file.\n\n" +
			"CLIENT is one of:\n" + strings.Join(clients.Names(), ", ") + ".\n" +
			"By default it is each client whose files the project holds, or else claude-code.",
		Example: `  vitest-mcp init
  vitest-mcp init claude-code --hook --instructions
  vitest-mcp init codex --dry-run`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: clients.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !fspath.IsDir(setup.Project) {
				return fmt.Errorf("--cwd %s is not a directory; give the project's root", setup.Project)
			}
			if err := chooseClients(&setup, args); err != nil {
				return err
			}
			return runInit(cmd.OutOrStdout(), setup, dryRun)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&setup.Hook, "hook", false,
		"also add the Claude Code hook that redirects shell runs of Vitest to the server")
	flags.BoolVar(&setup.Instructions, "instructions", false,
		"also add a short block on using the tools to the client's instructions, such as AGENTS.md")
	flags.BoolVar(&dryRun, "dry-run", false, "show the changes, and make none")
	flags.StringVar(&setup.Command, "command", "", "the `program` that the client starts (default: this one)")
	flags.StringVar(&setup.Project, "cwd", ".", "the project's `directory`")
	return cmd
}

func chooseClients(setup *clients.Setup, args []string) error {
	if len(args) == 0 {
		setup.Clients = clients.UsedIn(setup.Project)
		if setup.Hook && !slices.Contains(setup.Clients, clients.ClaudeCode) {
			setup.Clients = append(setup.Clients, clients.ClaudeCode)
		}
		return nil
	}
	client, err := clients.Named(args[0])
	if err == nil && setup.Hook && client != clients.ClaudeCode {
		return fmt.Errorf("the hook is for Claude Code, not %s; leave out --hook", client.Title)
	}
	setup.Clients = []*clients.Client{client}
	return err
}

func runInit(out io.Writer, setup clients.Setup, dryRun bool) error {
	edits, err := setup.Plan()
	if err != nil {
		return err
	}
	for _, edit := range edits {
		path := filepath.ToSlash(edit.Path)
		switch {
		case !edit.Needed():
			fmt.Fprintf(out, "%s already has %s.\n", path, edit.Subject)
		case dryRun:
			fmt.Fprintf(out, "Would write %s to %s:\n  %s\n", edit.Subject, path,
				strings.ReplaceAll(edit.Content, "\n", "\n  "))
		default:
			if err := edit.Apply(); err != nil {
				return err
			}
			fmt.Fprintf(out, "Wrote %s to %s.\n", edit.Subject, path)
		}
	}
	if !dryRun && slices.ContainsFunc(edits, clients.Edit.Needed) {
		for _, client := range setup.Clients {
			fmt.Fprintln(out, client.Next)
		}
	}
	return nil
}
