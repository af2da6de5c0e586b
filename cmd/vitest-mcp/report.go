package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/settings"
	"github.com/vitest-mcp/vitest-mcp/internal/shards"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

type reportFlags struct {
	outputs
	cwd, format, base, baseline                     string
	changed, failOnDecrease, noDefaultExcludes      bool
	exclude, writtenIn, thresholds, patchThresholds []string
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Merge, show and gate existing coverage-final.json files, without Node",
		Long: `Give the reports and gates of "coverage" from istanbul JSON that is already there.
Several files are merged as the shards of one run; a folder stands for each
coverage-final.json in it. Files from another checkout are mapped onto this one.

Exit code: 0 all is well, 2 no answer, 3 a threshold is missed.`,
		Example: `  vitest-mcp report coverage/coverage-final.json --output html=coverage.html
  vitest-mcp report shards --changed --patch-threshold 80
  vitest-mcp report coverage/coverage-final.json --baseline main.json --fail-on-decrease`,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	flags := cmd.Flags()
	addChoiceFlag(cmd, &f.format, "format", "`FORMAT` of the report", coverageFormats...)
	f.outputs.addFlag(cmd)
	flags.StringVar(&f.cwd, "cwd", "", "work as if started in `DIR`")
	flags.BoolVar(&f.changed, "changed", false, "also measure the lines changed since the base, uncommitted ones too")
	flags.StringVar(&f.base, "base", "", "the git `REF` that --changed and --baseline compare with (default: the pull request's base, or the main branch)")
	flags.StringArrayVar(&f.patchThresholds, "patch-threshold", nil, "gate the changed lines at `[METRIC=]PCT`; lines if no metric is given")
	flags.StringArrayVar(&f.thresholds, "threshold", nil, "gate the totals at `[METRIC=]PCT`; all metrics if none is given")
	flags.StringVar(&f.baseline, "baseline", "", "compare with the coverage in this `FILE`, made at the base")
	flags.BoolVar(&f.failOnDecrease, "fail-on-decrease", false, "gate each total at the baseline's")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out the files that match this `GLOB`; may be repeated")
	flags.BoolVar(&f.noDefaultExcludes, "no-default-excludes", false, "also count changes to stories, mocks, test helpers and the like")
	flags.StringArrayVar(&f.writtenIn, "written-in", nil, "the project's `DIR` where the files were written, if their paths do not tell; may be repeated")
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
	for _, glob := range f.exclude {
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
	dir, err := filepath.Abs(f.cwd)
	if err != nil {
		return err
	}
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return err
	}
	options, err := settings.Load(root)
	if err != nil {
		return err
	}
	if f.exclude == nil {
		f.exclude = options.CoverageExclude
	}
	if err := f.outputs.prepare(cmp.Or(f.format, options.CoverageFormat), dir); err != nil {
		return err
	}
	m := report.Measurement{Root: root}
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
	if m.Files, err = f.load(ctx, m.Root, dir, args); err != nil {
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
		f.sortChangedSource(m)
	}
	if f.baseline != "" {
		m.Earlier = &report.Earlier{Change: change, FailOnDecrease: f.failOnDecrease}
		if m.Earlier.Files, err = f.load(ctx, m.Root, dir, []string{f.baseline}); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
	}
	return nil
}

func (f *reportFlags) load(ctx context.Context, root, dir string, args []string) ([]*istanbul.File, error) {
	files, err := shards.Checkout{Root: root, WrittenIn: f.writtenIn}.Load(ctx, dir, args)
	if err != nil {
		return nil, err
	}
	if files = slices.DeleteFunc(files, func(file *istanbul.File) bool { return f.excludes(file.Path) }); len(files) == 0 {
		return nil, fmt.Errorf("the excludes %q leave no file; narrow them", f.exclude)
	}
	return files, nil
}

// excludes also matches the files below a folder that a glob names.
func (f *reportFlags) excludes(path string) bool {
	return slices.ContainsFunc(f.exclude, func(glob string) bool {
		glob = filepath.ToSlash(filepath.Clean(glob))
		return glob == path || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}

func (f *reportFlags) sortChangedSource(m *report.Measurement) {
	measured, unmeasured := shards.ChangedSource(m.Change, m.Files)
	unmeasured = slices.DeleteFunc(unmeasured, f.excludes)
	if !f.noDefaultExcludes {
		isSource := func(path string) bool { return !shards.IsTestSupport(path) }
		m.DefaultExcluded = slices.DeleteFunc(slices.Concat(measured, unmeasured), isSource)
		unmeasured = slices.DeleteFunc(unmeasured, shards.IsTestSupport)
	}
	m.Unmeasured = slices.DeleteFunc(unmeasured, shards.IsTest)
}
