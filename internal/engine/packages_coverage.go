package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/monorepo"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// coverage begins again if a file of one package was saved while a later one was being seen.
func (ps *packages) coverage(ctx context.Context, q analysis.Question) (coverage *report.Coverage, err error) {
	start := time.Now()
	if q.Changed && !q.WholeProject && len(q.Thresholds) > 0 {
		return nil, analysis.ErrThresholdOnChange
	}
	if q.Targets, err = ps.resolve(q.Targets...); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		seen := stamps{root: ps.repo.Root, byName: map[string]fs.FileInfo{}}
		m, err := ps.newMeasurement(ctx, q)
		if err != nil {
			return nil, err
		}
		// A set-up that rewrites a changed file each time must not leave the question without an answer.
		if change := m.Changed().Change; change != nil && attempt < mostAttempts {
			seen.take(sets.Map(change.Files, func(f gitdiff.File) string { return f.Path }))
		}
		if err := ps.measureEach(ctx, q, m, seen); err != nil {
			return nil, err
		}
		m.Elapsed = time.Since(start)
		coverage, err = report.NewCoverage(*m)
		switch saved := seen.firstSaved(append(m.Paths(), m.Changed().Paths()...)); {
		case saved == "":
			return coverage, err
		case attempt == mostAttempts:
			return nil, fmt.Errorf("%s keeps changing while the tests run: ask again once it is at rest", saved)
		}
		q.Fresh = false
	}
}

// newMeasurement returns what the answer holds before any package has been asked.
func (ps *packages) newMeasurement(ctx context.Context, q analysis.Question) (m *report.Measurement, err error) {
	if q.WholeProject {
		if m, err = ps.newMeasurement(ctx, q.Whole()); err == nil {
			m.OfChange, err = ps.newMeasurement(ctx, q.OfChange())
		}
		return m, err
	}
	m = &report.Measurement{
		Root: filepath.FromSlash(ps.repo.Root), Targets: sets.Map(q.Targets, ps.name), Outcome: &testrun.Outcome{},
		PatchLimits: q.PatchThresholds,
	}
	if len(q.Thresholds) > 0 {
		m.Rules = []thresholds.Rule{{Limits: q.Thresholds}}
	}
	if q.Changed {
		m.Change, err = gitdiff.Load(ctx, ps.repo.Root, q.Base)
	}
	return m, err
}

// measureEach passes over a package that has no tests or no source, as long as another answers for each target.
func (ps *packages) measureEach(ctx context.Context, q analysis.Question, m *report.Measurement, seen stamps) error {
	q.OnFootprint = new(footprints).collector(q.OnFootprint)
	questions, err := ps.shareOut(q, m.Changed().Change)
	if err != nil {
		return err
	}
	var answered []*monorepo.Package
	passedOver := map[*monorepo.Package]error{}
	for _, own := range questions {
		p := own.Part.Package
		err := ps.measureInto(ctx, m, own, seen)
		if own.WholeProject && errors.Is(err, turn.ErrNoTests) { // Its changed lines count all the same.
			if err := ps.measureInto(ctx, m.OfChange, own.OfChange(), seen); err != nil {
				return in(p, err)
			}
		}
		switch {
		case errors.Is(err, turn.ErrNoTests):
			passedOver[p], m.UntestedPackages = in(p, err), append(m.UntestedPackages, p.Path)
		case errors.Is(err, scope.ErrNoSource):
			passedOver[p] = in(p, err)
			if err := ps.testWithoutSource(ctx, m, own, seen, len(questions)); err != nil {
				return in(p, err)
			}
		case err != nil:
			return in(p, err)
		default:
			answered = append(answered, p)
		}
	}
	m.WithoutGaps = q.WithoutGaps && len(m.Files) > 1
	if q.Changed {
		if ps.addUnmeasured(q, m.Changed()); !q.WholeProject {
			return nil
		}
		q = q.Whole()
	}
	ps.addUntested(q, m)
	return ps.checkAnswered(q.Targets, answered, passedOver)
}

// testWithoutSource runs a package of tests alone that lies within a target, since they may test the rest of it.
func (ps *packages) testWithoutSource(
	ctx context.Context,
	m *report.Measurement,
	q analysis.Question,
	seen stamps,
	packagesAsked int,
) error {
	if packagesAsked == 1 || q.Changed || !slices.Contains(q.Targets, q.Part.Dir) {
		return nil
	}
	q.Targets, q.TestsAlone = nil, true
	if err := ps.measureInto(ctx, m, q, seen); !errors.Is(err, turn.ErrNoTests) {
		return err
	}
	return nil
}

// measureInto asks one package, and adds its answer to m.
func (ps *packages) measureInto(ctx context.Context, m *report.Measurement, q analysis.Question, seen stamps) error {
	part, err := ps.measurement(ctx, q)
	if err != nil {
		return err
	}
	m.AddPackage(q.Part.Path, part, func(name string) bool {
		owner := ps.repo.Owner(path.Join(ps.repo.Root, name))
		return owner == nil || owner == q.Part.Package
	})
	seen.take(append(part.Paths(), part.Changed().Paths()...))
	return nil
}

// shareOut returns the question of each package to ask. A change goes to all, since it could break a test in any.
func (ps *packages) shareOut(q analysis.Question, change *gitdiff.Change) ([]analysis.Question, error) {
	if change == nil {
		if err := ps.checkAnswered(q.Targets, ps.tested, nil); err != nil {
			return nil, err
		}
	} else if len(change.Files) == 0 && !q.WholeProject {
		return nil, nil
	}
	var questions []analysis.Question
	for _, p := range ps.tested {
		own := q
		own.Project, own.OnProgress = ps.project(p), progressIn(p, q.OnProgress)
		if own.Part.Diff = change; change == nil {
			own.Targets = slices.Compact(sets.Filter(sets.Map(q.Targets, p.Share), func(s string) bool { return s != "" }))
		}
		if len(own.Targets) > 0 || len(q.Targets) == 0 {
			questions = append(questions, own)
		}
	}
	return questions, nil
}

// checkAnswered refuses a question if, for one of its targets or for the whole, none of the packages has a share.
func (ps *packages) checkAnswered(
	targets []string,
	answered []*monorepo.Package,
	passedOver map[*monorepo.Package]error,
) error {
	if len(targets) == 0 {
		targets = []string{ps.repo.Root}
	}
	for _, target := range targets {
		if len(monorepo.Sharing(answered, target)) > 0 {
			continue
		}
		if asked := monorepo.Sharing(ps.tested, target); len(asked) > 0 {
			return passedOver[asked[0]]
		}
		return ps.whyNoneAnswers(target)
	}
	return nil
}

// addUnmeasured counts the changed source that no package's Vitest has judged, so that it cannot pass a gate unseen.
func (ps *packages) addUnmeasured(q analysis.Question, m *report.Measurement) {
	unowned := sets.Filter(m.Change.Files, func(f gitdiff.File) bool {
		file := path.Join(ps.repo.Root, f.Path)
		return ps.repo.Owner(file) == nil && slices.Contains(ps.chosen, ps.repo.Holder(file)) &&
			(len(q.Targets) == 0 || scope.TargetOf(q.Targets, file) != "")
	})
	m.ClassifyUnmeasured(unowned, report.Excludes{Globs: q.Exclude, NoDefaults: q.NoDefaultExcludes})
	for _, name := range m.Unmeasured {
		m.UntestedPackages = append(m.UntestedPackages, ps.repo.Holder(path.Join(ps.repo.Root, name)).Path)
	}
}

// addUntested names the packages in the question's subject that have code, and of which no Vitest reports any.
func (ps *packages) addUntested(q analysis.Question, m *report.Measurement) {
	for _, p := range ps.chosen {
		holds := func(target string) bool { return fspath.Within(target, p.Dir) }
		inPackage := func(name string) bool { return fspath.Within(p.Path, name) }
		isSubject := len(q.Targets) == 0 || slices.ContainsFunc(q.Targets, holds)
		if p.Untested && isSubject && !slices.ContainsFunc(m.Paths(), inPackage) {
			m.UntestedPackages = append(m.UntestedPackages, p.Path)
		}
	}
	slices.Sort(m.UntestedPackages)
}

// stamps hold the size and time that files had when they were first looked at, by their paths from root.
type stamps struct {
	root   string
	byName map[string]fs.FileInfo
}

func (s stamps) take(names []string) {
	for _, name := range names {
		if s.byName[name] == nil {
			s.byName[name], _ = os.Stat(path.Join(s.root, name)) // One that is missing is not compared.
		}
	}
}

// firstSaved returns one of the files that has been written since, or "".
func (s stamps) firstSaved(names []string) string {
	for _, name := range names {
		before := s.byName[name]
		now, err := os.Stat(path.Join(s.root, name))
		if before != nil && (err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())) {
			return name
		}
	}
	return ""
}
