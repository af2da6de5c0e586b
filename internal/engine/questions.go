package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/cache"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// mostAttempts is how often a question is begun, if files are saved while it is being answered.
const mostAttempts = 3

// Coverage answers a question about coverage.
func (e *Engine) Coverage(ctx context.Context, q analysis.Question) (coverage *report.Coverage, err error) {
	start := time.Now()
	switch ps, err := e.packagesOf(q.Project); {
	case err != nil:
		return nil, err
	case ps != nil:
		return ps.coverage(ctx, q)
	}
	err = e.measure(ctx, q, e.forReader(), func(t *turn.Turn, q analysis.Question, m *analysis.Measured) error {
		measurement, err := m.ForReport(t, q)
		if err != nil {
			return err
		}
		measurement.Elapsed = time.Since(start)
		coverage, err = report.NewCoverage(measurement)
		return err
	})
	return coverage, err
}

// measurement answers a package's part of a question.
func (e *Engine) measurement(ctx context.Context, q analysis.Question) (part report.Measurement, err error) {
	err = e.measure(ctx, q, e.forReader(), func(t *turn.Turn, q analysis.Question, m *analysis.Measured) (err error) {
		part, err = m.ForReport(t, q)
		return err
	})
	return part, err
}

// measure runs the pipeline and hands its result to use. It begins again if a file was saved meanwhile.
func (e *Engine) measure(
	ctx context.Context,
	q analysis.Question,
	explaining turn.Explaining,
	use func(*turn.Turn, analysis.Question, *analysis.Measured) error,
) error {
	for attempt := 1; ; attempt++ {
		wasSaved := false
		how := asking{
			fresh: q.Fresh && attempt == 1, explaining: explaining, onProgress: q.OnProgress, onFootprint: q.OnFootprint,
		}
		err := e.ask(ctx, q.Project, how, func(t *turn.Turn, project analysis.Project) error {
			q.Project = project
			first, told := t.View(), t.Told
			m, err := analysis.Measure(t, q)
			if err != nil {
				wasSaved = len(t.Saved()) > 0
				return err
			}
			useErr := use(t, q, m)
			if wasSaved, err = m.CheckAtRest(t, first); wasSaved { // Nobody may read this answer.
				t.Told = told
			}
			return errors.Join(useErr, err)
		})
		if !wasSaved || ctx.Err() != nil || attempt == mostAttempts {
			return err
		}
	}
}

// Run runs tests, whatever the cache holds.
func (e *Engine) Run(ctx context.Context, request analysis.RunRequest) (*testrun.Outcome, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	ps, err := e.packagesOf(request.Project)
	if err != nil {
		return nil, err
	}
	if request.Targets, err = e.expandGlobs(ctx, request.Project, request.Targets); err != nil {
		return nil, err
	}
	run := e.run
	if ps != nil {
		run = ps.run
	}
	ran, err := run(ctx, request)
	if err != nil {
		return nil, err
	}
	ran.Probes = request.Inspect.Probes
	return ran.Outcome, request.CheckMatched(ran.Outcome)
}

func (e *Engine) run(ctx context.Context, request analysis.RunRequest) (ran *analysis.Ran, err error) {
	how := asking{onProgress: request.OnProgress, explaining: request.Explaining(e.forReader())}
	err = e.ask(ctx, request.Project, how, func(t *turn.Turn, _ analysis.Project) (err error) {
		ran, err = analysis.Run(t, request)
		return err
	})
	return ran, err
}

// expandGlobs replaces each target that is a glob by the test files that it matches.
func (e *Engine) expandGlobs(ctx context.Context, project analysis.Project, targets []string) ([]string, error) {
	if !slices.ContainsFunc(targets, scope.IsGlob) {
		return targets, nil
	}
	listing, err := e.List(ctx, analysis.ListRequest{Project: project})
	if err != nil {
		return nil, err
	}
	return scope.ExpandGlobs(project.Root, targets, sets.Map(listing.Specs, func(s testrun.Spec) string { return s.File }))
}

// Suite runs what the cache cannot answer for. It is background work: it pauses for any other question.
func (e *Engine) Suite(ctx context.Context, request analysis.SuiteRequest) (*testrun.Outcome, error) {
	ps, err := e.packagesOf(request.Project)
	if err != nil {
		return nil, err
	}
	if request.Targets, err = e.expandGlobs(ctx, request.Project, request.Targets); err != nil {
		return nil, err
	}
	suite := e.suite
	if ps != nil {
		suite = ps.suite
	}
	ran, err := suite(ctx, request)
	if err != nil {
		return nil, err
	}
	return ran.Outcome, nil
}

func (e *Engine) suite(ctx context.Context, request analysis.SuiteRequest) (ran *analysis.Ran, err error) {
	how := asking{background: true, onFootprint: request.OnFootprint, explaining: turn.Explaining{Edits: true}}
	for {
		err = e.ask(ctx, request.Project, how, func(t *turn.Turn, _ analysis.Project) (err error) {
			ran, err = analysis.Suite(t, request)
			return err
		})
		if !errors.Is(err, errYielded) {
			return ran, err
		}
	}
}

// List returns the test files that the config includes, or those that execute a file or a line.
func (e *Engine) List(ctx context.Context, request analysis.ListRequest) (*analysis.Listing, error) {
	switch ps, err := e.packagesOf(request.Project); {
	case err != nil:
		return nil, err
	case ps != nil:
		return ps.list(ctx, request)
	}
	return e.list(ctx, request)
}

func (e *Engine) list(ctx context.Context, request analysis.ListRequest) (listing *analysis.Listing, err error) {
	if request.Covers == "" {
		err = e.ask(ctx, request.Project, asking{}, func(t *turn.Turn, _ analysis.Project) (err error) {
			listing, err = analysis.List(t, request)
			return err
		})
		return listing, err
	}
	file, line := fspath.SplitLine(request.Covers)
	question := analysis.Question{Project: request.Project, Targets: []string{file}, PerTest: true}
	find := func(t *turn.Turn, _ analysis.Question, m *analysis.Measured) (err error) {
		listing, err = m.Covering(t, line, request)
		return err
	}
	err = e.measure(ctx, question, turn.Explaining{}, find)
	return listing, err
}

// Doctor checks Node, Vitest, the config, the provider and the cache. It leaves out a check that depends on one that
// failed.
func (e *Engine) Doctor(ctx context.Context, project analysis.Project) []analysis.Check {
	node, version, err := vitest.FindNode()
	checks := []analysis.Check{{Name: "Node", Fault: err}}
	if err == nil {
		checks[0].Detail = version + " at " + node
		checks = append(checks, e.checkProject(ctx, project, version)...)
	}
	storage := analysis.Check{Name: "Cache", Detail: e.store.Dir()}
	if err := e.store.Check(); err != nil {
		storage.Fault = fmt.Errorf("results cannot be kept (%w), so every question runs its tests: give --cache-dir "+
			"or %s a directory that you can write to", err, cache.DirVariable)
	}
	return append(checks, storage)
}

func (e *Engine) checkProject(ctx context.Context, project analysis.Project, nodeVersion string) []analysis.Check {
	switch ps, err := e.packagesOf(project); {
	case err != nil:
		return []analysis.Check{{Name: "Config", Fault: err}}
	case ps != nil:
		return ps.check(ctx, nodeVersion)
	}
	return e.checkVitest(ctx, project, nodeVersion)
}

func (e *Engine) checkVitest(ctx context.Context, project analysis.Project, nodeVersion string) []analysis.Check {
	install, err := vitest.Find(project.Root)
	if err != nil {
		return []analysis.Check{{Name: "Vitest", Fault: err}}
	}
	checks := []analysis.Check{
		{Name: "Vitest", Detail: install.Version + " at " + install.Dir, Fault: install.CheckNode(nodeVersion)},
	}
	if checks[0].Fault != nil {
		return checks
	}
	err = e.ask(ctx, project, asking{}, func(t *turn.Turn, project analysis.Project) error {
		found, err := analysis.CheckConfig(t, project)
		checks = append(checks, found...)
		return err
	})
	if err != nil {
		checks = append(checks, analysis.Check{Name: "Config", Fault: err})
	}
	return checks
}

// explainProjects adds the known projects to the error about an unknown one.
func (e *Engine) explainProjects(ctx context.Context, project analysis.Project, err error) error {
	start, failedToStart := errors.AsType[*vitest.StartError](err)
	isUnknown := errors.Is(err, analysis.ErrUnknownProject) || (failedToStart && start.NoSuchProject())
	if len(project.Names) == 0 || !isUnknown {
		return err
	}
	asked := project.Names
	project.Names = nil
	return e.takeTurn(ctx, project, asking{}, func(t *turn.Turn, _ analysis.Project) error {
		if err := t.LoadConfig(); err != nil {
			return err
		}
		var known []string
		for _, p := range t.Config().Projects {
			if p.Name != "" {
				known = append(known, p.Name)
			}
		}
		unknown := strings.Join(sets.Filter(asked, func(name string) bool { return !slices.Contains(known, name) }), ", ")
		if len(known) == 0 {
			return fmt.Errorf("there is no project %q: the config names no projects, so leave the project out", unknown)
		}
		return fmt.Errorf("there is no project %q: choose from %s", unknown, strings.Join(known, ", "))
	})
}
