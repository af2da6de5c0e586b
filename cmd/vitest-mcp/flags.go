package main

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/ci"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

func inCI() bool { return ci.Detect(os.Getenv) }

// freshByDefault keeps a CI job from trusting a cache that nobody has named.
func freshByDefault(cacheDir string) bool { return inCI() && cacheDir == "" }

// takesVitestFlags is the annotation of a command that does.
const takesVitestFlags = "takesVitestFlags"

// takeVitestFlags gives a loader what follows --, which the command then does not see among its arguments.
func takeVitestFlags(cmd *cobra.Command, loader *settings.Loader) {
	own := func(args []string) []string {
		if at := cmd.ArgsLenAtDash(); at >= 0 {
			return args[:at]
		}
		return args
	}
	check, run := cmd.Args, cmd.RunE
	if check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error { return check(cmd, own(args)) }
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		loader.SetVitestFlags(args[len(own(args)):])
		return run(cmd, own(args))
	}
	if cmd.Name() != buildinfo.Name {
		cmd.Annotations = map[string]string{takesVitestFlags: "true"}
		cmd.Long += "\n\nWhat follows -- goes to Vitest, as in: -- --mode unit"
	}
}

// addChoiceFlag adds a flag that takes one of a few words, and completes them.
func addChoiceFlag(cmd *cobra.Command, value *string, name, usage string, choices ...string) {
	last := len(choices) - 1
	listed := strings.Join(choices[:last], ", ") + " or " + choices[last]
	cmd.Flags().Func(name, usage+": "+listed, func(given string) error {
		if !slices.Contains(choices, given) {
			return errors.New("use " + listed)
		}
		*value = given
		return nil
	})
	complete := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, complete) // the flag exists
}

func addTimeoutFlag(cmd *cobra.Command, timeout *time.Duration, usage string) {
	cmd.Flags().Func("timeout", usage+", such as 90s; a bare number is milliseconds", func(given string) (err error) {
		*timeout, err = settings.ParseTimeout(given)
		return err
	})
}
