package main

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv/generated"
)

func TestTheManualListsEveryCommandAndFlag(t *testing.T) {
	const page = "../../docs/commands.md"
	var commands [][]string
	flags := map[string][][]string{}
	for _, cmd := range sets.Filter(newRootCommand().Commands(), (*cobra.Command).IsAvailableCommand) {
		commands = append(commands, []string{"`" + cmd.Use + "`", cmd.Short})
		flags[cmd.Name()] = flagRows(cmd)
	}
	generated.Table(t, page, "# Commands", commands)

	shared := flags["doctor"]
	generated.Table(t, page, "## Shared flags", shared)
	for _, name := range []string{"coverage", "mutate", "run", "list"} {
		generated.Table(t, page, "## `"+name+"`", slices.DeleteFunc(flags[name], func(row []string) bool {
			return slices.ContainsFunc(shared, func(other []string) bool { return slices.Equal(row, other) })
		}))
	}
}

func flagRows(cmd *cobra.Command) (rows [][]string) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		name := "`--" + flag.Name + "`"
		if value != "" {
			name = "`--" + flag.Name + " " + value + "`"
		}
		if flag.Shorthand != "" {
			name += ", `-" + flag.Shorthand + "`"
		}
		rows = append(rows, []string{name, usage})
	})
	return rows
}
