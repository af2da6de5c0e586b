package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/checkout"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/monorepo"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// packages puts one question, asked at the top of a monorepo, to each package that it concerns, and joins the answers.
// The packages take turns: each Vitest uses every core, and the tests of two may share a port or a database.
type packages struct {
	engine *Engine
	repo   *monorepo.Repo
	top    analysis.Project
	// chosen are the packages that the question's names leave, and tested those of them that have a Vitest to ask.
	chosen, tested []*monorepo.Package
	// measurement answers one package's part of a question about coverage.
	measurement func(context.Context, analysis.Question) (report.Measurement, error)
}

// packagesOf returns nil for a project that one Vitest answers for.
func (e *Engine) packagesOf(project analysis.Project) (*packages, error) {
	project, err := project.Resolved()
	if err != nil || project.Config != "" {
		return nil, err
	}
	repo, err := monorepo.Find(project.Root)
	if repo == nil {
		return nil, err
	}
	chosen, err := repo.Select(project.Names)
	if err != nil {
		return nil, err
	}
	return &packages{
		engine: e, repo: repo, top: project, chosen: chosen, tested: monorepo.Tested(chosen), measurement: e.measurement,
	}, nil
}

// project returns a package as a project of its own.
func (ps *packages) project(p *monorepo.Package) analysis.Project {
	project := ps.top
	project.Root, project.Config, project.Names = p.Dir, p.Config, nil
	project.Part = &analysis.Part{Package: p, Top: ps.repo.Root}
	return project
}

func (ps *packages) resolve(targets ...string) ([]string, error) {
	return scope.ResolveTargets(ps.repo.Root, inputs.NewView(checkout.Checkout{Root: ps.repo.Root}, nil, nil), targets)
}

func (ps *packages) name(file string) string { return fspath.Relative(ps.repo.Root, file) }

// in says which package an error is from, since the paths in it start there.
func in(p *monorepo.Package, err error) error {
	if err == nil || p.Path == "." {
		return err
	}
	return fmt.Errorf("in %s: %w", p.Path, err)
}

// progressIn names the package in each phase.
func progressIn(p *monorepo.Package, onProgress func(analysis.Progress)) func(analysis.Progress) {
	if onProgress == nil {
		return nil
	}
	return func(progress analysis.Progress) {
		progress.Phase = p.Path + ": " + progress.Phase
		onProgress(progress)
	}
}

// whyNoneAnswers refuses a target that no package's Vitest has any part of.
func (ps *packages) whyNoneAnswers(target string) error {
	name := ps.name(target)
	switch holder := ps.repo.Holder(target); {
	case len(monorepo.Sharing(monorepo.Tested(ps.repo.Packages), target)) > 0:
		return fmt.Errorf("%s lies in no chosen package that has Vitest tests: choose another project, or none", name)
	case holder.Dir == ps.repo.Root:
		return fmt.Errorf("%s lies in no package that has Vitest tests: name a path in one, or put a Vitest config "+
			"at the root", name)
	default:
		if _, err := ps.project(holder).Resolved(); err != nil {
			return in(holder, err)
		}
		return fmt.Errorf("no Vitest tests %s: give %s a Vitest config and a test, or name a path in another package",
			name, holder.Path)
	}
}

// footprints gathers those of several packages.
type footprints []analysis.Footprint

// collector returns what to give each package in the place of tell.
func (all *footprints) collector(tell func(analysis.Footprint)) func(analysis.Footprint) {
	if tell == nil {
		return nil
	}
	return func(f analysis.Footprint) {
		*all = append(*all, f)
		tell(all.joined())
	}
}

// joined is never complete, since no package's footprint shows what makes another folder a package.
func (all footprints) joined() (joined analysis.Footprint) {
	for _, f := range all {
		joined.Read = append(joined.Read, f.Read...)
		joined.Written = append(joined.Written, f.Written...)
		joined.WritesUnseen, joined.Perishable = joined.WritesUnseen || f.WritesUnseen, joined.Perishable || f.Perishable
	}
	joined.Holds = func() bool { return !slices.ContainsFunc(all, func(f analysis.Footprint) bool { return !f.Holds() }) }
	return joined
}

func (ps *packages) list(ctx context.Context, request analysis.ListRequest) (*analysis.Listing, error) {
	under, err := ps.resolve(request.Path)
	if err != nil {
		return nil, err
	}
	if request.Covers != "" {
		return ps.listCovering(ctx, request.Covers, under[0])
	}
	listing := &analysis.Listing{}
	for _, p := range ps.tested {
		specs, err := ps.testsUnder(ctx, p, under[0])
		if err != nil {
			return nil, err
		}
		listing.Specs = append(listing.Specs, specs...)
	}
	return listing, nil
}

// testsUnder returns the test files that a package has under a path.
func (ps *packages) testsUnder(ctx context.Context, p *monorepo.Package, path string) ([]testrun.Spec, error) {
	if p.Share(path) == "" {
		return nil, nil
	}
	listing, err := ps.engine.list(ctx, analysis.ListRequest{Project: ps.project(p), Path: path})
	if err != nil {
		return nil, in(p, err)
	}
	return listing.Specs, nil
}

// listCovering asks the file's own package alone, since only its tests count towards the file's coverage.
func (ps *packages) listCovering(ctx context.Context, covers, under string) (*analysis.Listing, error) {
	file, _ := fspath.SplitLine(covers)
	resolved, err := ps.resolve(file)
	if err != nil {
		return nil, err
	}
	owner := ps.repo.Owner(resolved[0])
	if !slices.Contains(ps.tested, owner) {
		return nil, ps.whyNoneAnswers(resolved[0])
	}
	request := analysis.ListRequest{Project: ps.project(owner), Path: under, Covers: resolved[0] + covers[len(file):]}
	listing, err := ps.engine.list(ctx, request)
	return listing, in(owner, err)
}

func (ps *packages) check(ctx context.Context, nodeVersion string) []analysis.Check {
	var checks []analysis.Check
	for _, p := range ps.chosen {
		if p.Untested {
			checks = append(checks, analysis.Check{Name: p.Path, Detail: "not measured, since it has no Vitest tests"})
		}
		if !p.Tested {
			continue
		}
		for _, check := range ps.engine.checkVitest(ctx, ps.project(p), nodeVersion) {
			if check.Name = p.Path + ": " + check.Name; errors.Is(check.Fault, turn.ErrNoTests) {
				check.Fault = nil // The other packages answer without it.
			}
			checks = append(checks, check)
		}
	}
	return checks
}
