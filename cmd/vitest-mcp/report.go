package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/shards"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

type reportFlags struct {
	outputs                     outputs
	timeout                     time.Duration
	checkout                    shards.Checkout
	cwd, format, base, baseline string
	changed, failOnDecrease     bool
	noDefaultExcludes           bool
	thresholds, patchThresholds []string
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge, show and gate existing coverage-final.json files, without Node",
		Long: `Give the reports and gates of "coverage" from istanbul JSON that is already there.
Several files are merged as the shards of one run; a folder stands for each
coverage-final.json in it, and .nyc_output for each JSON file. Files from another
checkout are mapped onto this one, and generated code onto its sources.

Exit code: 0 all is well, 2 no answer, 3 a threshold is missed.`,
		Example: `  vitest-mcp report coverage/coverage-final.json --output html=coverage.html
  vitest-mcp report shards --changed --patch-threshold 80
  vitest-mcp report coverage/coverage-final.json --baseline main.json --fail-on-decrease`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	flags := cmd.Flags()
	addChoiceFlag(cmd, &f.format, "format", "`FORMAT` of the report", reportFormats...)
	f.outputs.addFlag(cmd, reportFormats)
	flags.StringVar(&f.cwd, "cwd", "", "work as if started in `DIR`")
	addTimeoutFlag(cmd, &f.timeout, "give up after this `TIME`")
	flags.BoolVar(&f.changed, "changed", false, "also measure the lines changed since the base, uncommitted ones too")
	flags.StringVar(&f.base, "base", "", "the git `REF` that --changed and --baseline compare with "+
		"(default: the CI event's base, or the main branch)")
	flags.StringArrayVar(&f.patchThresholds, "patch-threshold", nil,
		"gate the changed lines at `[METRIC=]PCT`; lines if no metric is given")
	flags.StringArrayVar(&f.thresholds, "threshold", nil,
		"gate the totals at `[METRIC=]PCT`; all metrics if none is given")
	flags.StringVar(&f.baseline, "baseline", "", "compare with the coverage in this `FILE`, made at the base")
	flags.BoolVar(&f.failOnDecrease, "fail-on-decrease", false, "gate each total at the baseline's")
	flags.StringArrayVar(&f.checkout.Exclude, "exclude", nil,
		"leave out the files that match this `GLOB`; may be repeated")
	flags.BoolVar(&f.noDefaultExcludes, "no-default-excludes", false,
		"also count changes to stories, mocks, test helpers and the like")
	flags.StringArrayVar(&f.checkout.WrittenIn, "written-in", nil,
		"the project's `DIR` where the files were written, if their paths do not tell; may be repeated")
	_ = cmd.MarkFlagDirname("cwd") // the flag exists
	return cmd
}

func (f *reportFlags) check(args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("report needs coverage to read; write: vitest-mcp report coverage/coverage-final.json")
	case slices.Contains(args, ""):
		return errors.New("a file's name is empty; name each coverage-final.json")
	case !f.changed && (f.patchThresholds != nil || f.base != "" && f.baseline == ""):
		return errors.New("--base and --patch-threshold are about changed lines; add --changed")
	case f.failOnDecrease && f.baseline == "":
		return errors.New("--fail-on-decrease needs earlier coverage to compare with; add --baseline FILE")
	}
	for _, glob := range f.checkout.Exclude {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("--exclude %q is not a glob; close its brackets, or escape them with a backslash", glob)
		}
	}
	return nil
}

func (f *reportFlags) run(ctx context.Context, args []string) error {
	if err := f.check(args); err != nil {
		return err
	}
	// Nearly all that is read stays in use and holds few pointers, so collecting often saves much memory and
	// costs little.
	debug.SetGCPercent(25)

	dir, options, err := f.open()
	if err != nil {
		return err
	}
	if err := f.outputs.prepare(cmp.Or(f.format, options.CoverageFormat), dir); err != nil {
		return err
	}
	if limit := cmp.Or(f.timeout, options.Timeout); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit,
			fmt.Errorf("the time limit of %s has passed; --timeout raises it", limit))
		defer cancel()
	}
	m := report.Measurement{Root: f.checkout.Root}
	if err := f.setLimits(&m, options); err != nil {
		return err
	}
	if err := f.measure(ctx, &m, dir, args); err != nil {
		return err
	}
	coverage, err := report.NewCoverage(m)
	if err != nil {
		return err
	}
	return f.outputs.write(ctx, coverage)
}

// open returns the directory that relative paths start at. Outside a project, that is the root too.
func (f *reportFlags) open() (dir string, options settings.Settings, err error) {
	if dir, err = filepath.Abs(f.cwd); err == nil {
		dir, err = fspath.Follow(dir)
	}
	if err != nil {
		return "", options, fmt.Errorf("%w; give --cwd a directory", err)
	}
	root, _ := analysis.FindRoot(dir)
	f.checkout.Root = cmp.Or(root, dir)
	options, err = settings.Load(f.checkout.Root)
	if f.checkout.Exclude == nil {
		f.checkout.Exclude = options.CoverageExclude
	}
	return dir, options, err
}

func (f *reportFlags) setLimits(m *report.Measurement, options settings.Settings) error {
	limits, err := thresholds.Parse(f.thresholds, istanbul.Metrics()...)
	if err != nil {
		return fmt.Errorf("--threshold: %w", err)
	}
	m.Rules = []thresholds.Rule{{Limits: overlay(options.ReportThresholds, limits)}}
	if f.changed {
		m.PatchLimits, err = patchLimits(options, f.patchThresholds)
	}
	return err
}

func (f *reportFlags) measure(ctx context.Context, m *report.Measurement, dir string, args []string) (err error) {
	if m.Files, err = f.checkout.Load(ctx, dir, args); err != nil {
		if errors.Is(err, shards.ErrNoReport) && f.changed && f.base == "" {
			return fmt.Errorf("%w. To compare with a branch or commit, write --changed --base REF", err)
		}
		return err
	}
	m.WithoutGaps = len(m.Files) > 1 && !f.outputs.showGaps()
	var change *gitdiff.Change
	if f.changed || f.baseline != "" {
		// A baseline can do without git: it then compares the lines of those files only that still have the same ones.
		if change, err = gitdiff.Load(ctx, m.Root, f.base); err != nil && (f.changed || f.base != "") {
			return err
		}
	}
	if f.changed {
		m.Change = change
		m.ClassifyUnmeasured(change.Files, report.Excludes{Globs: f.checkout.Exclude, NoDefaults: f.noDefaultExcludes})
	}
	if f.baseline != "" {
		m.Earlier = &report.Earlier{Change: change, FailOnDecrease: f.failOnDecrease}
		if m.Earlier.Files, err = f.checkout.Load(ctx, dir, []string{f.baseline}); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
	}
	return nil
}
