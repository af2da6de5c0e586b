package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
)

// otherCommands are the words that Vitest and its kin have for our commands.
var otherCommands = map[string]string{
	"test": "run", "tests": "run", "t": "run", "vitest": "run", "watch": "run --watch", "dev": "run --watch",
	"related": "run SOURCE_FILE", "update": "run --update", "typecheck": "run -- --typecheck",
	"cov": "coverage", "cover": "coverage", "check": "coverage", "changed": "coverage --changed",
	"mutants": "mutate", "mutation": "mutate", "stryker": "mutate",
	"ls": "list", "merge": "report", "setup": "init", "install": "init",
	"server": "serve", "start": "serve", "mcp": "serve", "version": "--version",
}

// otherFlags are the names that Vitest and Jest have for our flags.
var otherFlags = map[string]string{
	"w": "watch", "watchAll": "watch", "reporter": "format", "json": "format", "outputFile": "output",
	"testNamePattern": "test-name", "grep": "test-name", "onlyFailures": "failed", "updateSnapshot": "update",
	"c": "vitest-config", "config": "vitest-config", "r": "cwd", "root": "cwd", "no-cache": "fresh",
	"u": "update", "t": "test-name",
}

// explainMistakes makes a mistyped command or flag name the one that was probably meant.
func explainMistakes(root *cobra.Command) {
	root.SetFlagErrorFunc(explainFlagError)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"}) // It has just been added.
	help.Args = func(_ *cobra.Command, topic []string) error {
		if cmd, _, _ := root.Find(topic); cmd == root {
			return refuseCommand(root, topic)
		}
		return nil
	}
}

// refuseCommand checks the root's arguments. There are any only if the first names no command.
func refuseCommand(root *cobra.Command, args []string) error {
	// A client's config may well hold an empty argument.
	if args = sets.Filter(args, func(arg string) bool { return arg != "" }); len(args) == 0 {
		return nil
	}
	advice := suggest.Or(sets.Map(commandsLike(root, args[0]), commandLine), "")
	return usageError(root, fmt.Errorf("unknown command %q", args[0]), advice)
}

func commandLine(words string) string { return "`" + buildinfo.Name + " " + words + "`" }

func commandsLike(root *cobra.Command, word string) []string {
	if meant, ok := otherCommands[word]; ok {
		return []string{meant}
	}
	if strings.ContainsAny(word, `/\.`) { // Vitest takes a path with no command.
		return []string{"run " + word, "coverage " + word}
	}
	if near := suggest.Words(word, sets.Map(root.Commands(), (*cobra.Command).Name)); len(near) > 0 {
		return near
	}
	near := suggest.Words(word, slices.Collect(maps.Keys(otherCommands)))
	return slices.Compact(sets.Map(near, func(other string) string { return otherCommands[other] }))
}

func usageError(cmd *cobra.Command, err error, advice string) error {
	if advice != "" {
		err = fmt.Errorf("%w; %s", err, advice)
	}
	return fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if before := cmd.Flags().Args(); !cmd.HasParent() && len(before) > 0 {
		return refuseCommand(cmd, before) // The flag is unknown because the command is.
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return usageError(cmd, err, "")
	}
	// A long flag with a single dash is read as a row of short ones.
	name, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
	return usageError(cmd, err, adviceOnFlag(cmd, name))
}

func adviceOnFlag(cmd *cobra.Command, name string) string {
	var own []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { own = append(own, flag.Name) })
	meant := cmp.Or(otherFlags[name], name)
	near := suggest.Words(name, own)
	if slices.Contains(own, meant) {
		near = []string{meant}
	}
	owners := ownersOf(cmd.Root(), meant)
	command, _, _ := strings.Cut(name, ".") // as in --coverage.enabled
	switch {
	case name == cmd.Name(), name == "run" && cmd.HasParent():
		return "leave it out"
	case name == "run", command == "coverage" && cmd.Name() != command:
		return suggest.Or([]string{commandLine(command)}, "")
	case len(near) > 0:
		return suggest.Or(sets.Map(near, func(flag string) string { return "--" + flag }), "")
	case len(owners) > 0:
		return fmt.Sprintf("--%s is a flag of %s", meant, strings.Join(owners, ", "))
	case cmd.Annotations[takesVitestFlags] != "":
		return "Vitest's own flags go after --"
	}
	return ""
}

// ownersOf returns the names of the commands that have a flag.
func ownersOf(root *cobra.Command, flag string) []string {
	owners := sets.Filter(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Flags().Lookup(flag) != nil })
	return sets.Map(owners, (*cobra.Command).Name)
}
