package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

type listFlags struct {
	projectFlags
	covers string
}

func newListCommand() *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list [PATH]",
		Short: "List test files, or those that execute a line",
		Long:  `List the test files that the Vitest config includes, or those under PATH.`,
		Example: `  vitest-mcp list
  vitest-mcp list packages/mail --format json
  vitest-mcp list --covers src/cart.ts:18`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), append(args, "")[0]) },
	}
	f.add(cmd, "summary", "detailed", "json")
	cmd.Flags().StringVar(&f.covers, "covers", "",
		"only those that execute `FILE[:LINE]`, with the tests that execute the line")
	return cmd
}

func (f *listFlags) run(ctx context.Context, path string) error {
	s, err := f.open(false)
	if err != nil {
		return err
	}
	defer s.engine.Close()
	request, err := s.ListRequest(s.selection, path, f.covers)
	if err != nil {
		return err
	}
	return s.answer(ctx, false, func(ctx context.Context) (func() error, error) {
		found, err := s.engine.List(ctx, request)
		if err != nil {
			return nil, err
		}
		list := testreport.NewList(testreport.Listing{
			Root: s.Root, Under: request.Path, Covers: request.Covers, Specs: found.Specs, OnlyImport: found.OnlyImport,
			Tests: found.Tests,
		})
		return func() error { return printReport(list, f.format, render.List, 0) }, nil
	})
}
