package main

import (
	"bufio"
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/report/export"
	"github.com/vitest-mcp/vitest-mcp/internal/report/htmlreport"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

type mutateFlags struct {
	projectFlags
	subjectFlags
	outputs
	maxUnchecked *int // nil unless given
}

func newMutateCommand() *cobra.Command {
	var f mutateFlags
	cmd := &cobra.Command{
		Use:   "mutate [TARGET...]",
		Short: "Show the covered code that no test checks",
		Long: `Make small edits to the covered code of the targets, which are source files or
directories, and show those that no test notices. With no target, mutate all that
the Vitest config measures. Verdicts that no edit has affected are reused.
No file is written, but the edited code runs with your rights.

Exit code: 0 all is well, 1 a test fails with no mutant, 2 no whole answer,
3 more is unchecked than --max-unchecked allows.`,
		Example: `  vitest-mcp mutate src/cart.ts
  vitest-mcp mutate --changed --base origin/main --max-unchecked 0
  vitest-mcp mutate src --timeout 5m --output html=mutants.html`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.add(cmd, mutateFormats...)
	f.addFlag(cmd, mutateFormats)
	f.addSubject(cmd, "mutate")
	cmd.Flags().Func("max-unchecked", "fail if more than `N` places are unchecked", func(given string) error {
		most, err := strconv.Atoi(given)
		if err != nil || most < 0 {
			return errors.New("give a number of places, such as 0")
		}
		f.maxUnchecked = &most
		return nil
	})
	return cmd
}

func (f *mutateFlags) run(ctx context.Context, args []string) error {
	if f.base != "" && !f.changed {
		return errors.New("--base is about changed lines; add --changed")
	}
	s, err := f.open(false)
	if err != nil {
		return err
	}
	defer s.engine.Close()
	q, err := f.subject(s, args)
	if err != nil {
		return err
	}
	if err := f.prepare(f.format, s.Dir); err != nil {
		return err
	}
	return s.ask(ctx, func(limited context.Context) (func() error, error) {
		r, err := s.engine.Mutate(limited, q, analysis.Mutants{ConfirmAll: f.has("stryker")})
		return func() error {
			if f.maxUnchecked != nil {
				r.Limit(*f.maxUnchecked)
			}
			return f.writeAll(mutantsWriter(ctx, r), r.Verdict())
		}, err
	})()
}

func mutantsWriter(ctx context.Context, r *mutation.Report) formatWriter {
	return func(out *bufio.Writer, format string, style render.Style) {
		switch format {
		case "markdown":
			out.WriteString(render.MutantsMarkdown(r))
		case "github":
			out.WriteString(render.MutantsAnnotations(r, checkoutOf(ctx, r.Measurement.Root)))
		case "html":
			htmlreport.WriteMutants(out, r)
		case "stryker":
			export.Stryker(out, r)
		default:
			out.WriteString(render.Mutants(r, render.Format(format), style))
		}
	}
}
