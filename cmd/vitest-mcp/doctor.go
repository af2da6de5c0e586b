package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func newDoctorCommand() *cobra.Command {
	var f projectFlags
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check a project's set-up, and print the fix for each fault",
		Long: `Check Node, Vitest, the coverage provider, the config and the cache, and print the
fix for each fault. No test runs.

Exit code: 0 no fault, 2 a fault.`,
		Example: `  vitest-mcp doctor
  vitest-mcp doctor --cwd packages/mail --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			checkUp := examine(cmd.Context(), &f)
			var code exitCode
			if !checkUp.Success {
				code = exitNoAnswer
			}
			return printReport(checkUp, f.format, render.CheckUp, code)
		},
	}
	f.add(cmd, "summary", "detailed", "json")
	return cmd
}

func examine(ctx context.Context, f *projectFlags) *report.CheckUp {
	checkUp := new(report.CheckUp)
	s, err := f.open(false)
	if err != nil {
		checkUp.Add("Project", "", err)
		return checkUp
	}
	defer s.engine.Close()
	checkUp.Add("Project", s.Root, nil)
	ctx, cancel := s.limit(ctx)
	defer cancel()
	for _, check := range s.engine.Doctor(ctx, s.selection) {
		checkUp.Add(check.Name, check.Detail, check.Fault)
	}
	return checkUp
}
