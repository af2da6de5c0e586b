package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// projectFlags are the flags of every command that asks Vitest.
type projectFlags struct {
	cwd, config, format string
	names               []string
	timeout             time.Duration
	verbose             bool
	cacheDir            *string // nil unless given
	settings            settings.Loader
	// folding is how the report shows the failures that the last one had too.
	folding testrun.Folding
}

// add takes a command that has its RunE.
func (f *projectFlags) add(cmd *cobra.Command, formats ...string) {
	takeVitestFlags(cmd, &f.settings)
	flags := cmd.Flags()
	addChoiceFlag(cmd, &f.format, "format", "`FORMAT` of the report", formats...)
	flags.StringArrayVar(&f.names, "project", nil, "only the Vitest project of this `NAME`; may be repeated")
	flags.StringVar(&f.cwd, "cwd", "", "work as if started in `DIR`")
	flags.StringVar(&f.config, "vitest-config", "", "use this Vitest config `FILE`")
	addTimeoutFlag(cmd, &f.timeout, "give up after this `TIME`")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "log the work on stderr, with the reason why each test file ran")
	flags.Func("cache-dir", "keep results in `DIR`, and reuse them even in CI", func(given string) error {
		f.cacheDir = &given
		return nil
	})
	_, _ = cmd.MarkFlagDirname("cwd"), cmd.MarkFlagDirname("cache-dir") // the flags exist
}

// A session is one command's use of the engine.
type session struct {
	project.Project
	selection analysis.Project
	engine    *engine.Engine
	timeout   time.Duration
	bar       progressBar
	// written are the files that answers go to. Writing them is no save.
	written []string
	// footprint is that of the latest question, while watching, and rerun the tests that it is to run.
	footprint analysis.Footprint
	rerun     rerun
}

// open finds the project. warm keeps Vitest running between questions. The caller must close the engine.
func (f *projectFlags) open(warm bool) (*session, error) {
	p, err := project.Open(&f.settings, cmp.Or(f.cwd, "."))
	if err != nil {
		return nil, err
	}
	config, err := p.Locate(f.config)
	if err != nil {
		return nil, err
	}
	if f.cacheDir != nil {
		if p.Settings.CacheDir, err = settings.ParseDirectory("--cache-dir", *f.cacheDir, p.Dir); err != nil {
			return nil, err
		}
	}
	selection := p.Selection()
	selection.Config, selection.Names, selection.SkipOwnConfig = config, f.names, inCI()
	verbose := f.verbose || p.Settings.Verbose
	options := engine.Options{Warm: warm, Log: newLog(verbose), CacheDir: p.Settings.CacheDir, Folding: f.folding}
	return &session{
		Project:   p,
		selection: selection,
		engine:    engine.New(options),
		bar:       progressBar{visible: canDraw(os.Stderr) && !verbose}, // the log would break into it
		timeout:   cmp.Or(f.timeout, p.Settings.Timeout),
	}, nil
}

func (s *session) locateTargets(args []string) ([]string, error) {
	var targets []string
	for _, arg := range args {
		if arg == "" {
			return nil, project.ErrEmptyTarget
		}
		target, err := s.Locate(arg)
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func (s *session) showProgress(p analysis.Progress) { s.bar.show(p.Phase, p.Done, p.Total) }

func (s *session) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, s.timeout)
}

// A question asks the engine, and returns how to print the answer. That returns an exitCode unless the answer
// is a pass.
type question func(context.Context) (printAnswer func() error, err error)

// ask asks within the time limit, and returns how to print the answer or the lack of one.
func (s *session) ask(ctx context.Context, q question) func() error {
	ctx, cancel := s.limit(ctx)
	defer cancel()
	defer s.bar.clear()
	printAnswer, err := q(ctx)
	switch {
	case err == nil:
		return printAnswer
	case errors.Is(ctx.Err(), context.Canceled):
		err = errors.New("interrupted")
	}
	return func() error { return err }
}
