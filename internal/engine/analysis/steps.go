package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// findSources settles which files are reported, and which files the tests are chosen for.
func (s *session) findSources(q Question) (m *measured, sub subject, err error) {
	m = &measured{}
	if m.targets, err = s.resolveTargets(q.Targets); err != nil {
		return nil, sub, err
	}
	if q.Changed {
		if m.change, err = gitdiff.Load(s.ctx, s.root, q.Base); err != nil {
			return nil, sub, err
		}
	}
	listing, err := s.specs()
	if err != nil {
		return nil, sub, err
	}
	if err := s.install.CheckProvider(s.ledger.Facts.Provider); err != nil {
		return nil, sub, err
	}
	m.tests = filesOf(listing.Specs)
	if m.sources, err = s.newSources(q, m.tests); err != nil {
		return nil, sub, err
	}
	switch {
	case q.Changed:
		change := s.newChangeSet(m.change, m.targets)
		sub, err = change.subject(m.tests), m.takeChanged(change, m.targets)
	case len(m.targets) > 0:
		sub, err = subject{files: m.sources.files}, m.takeTargets(m.targets)
	default:
		err = m.takeWholeProject()
	}
	s.setMeasuring(vitest.Selection{Files: slices.Collect(maps.Keys(m.sources.files)), All: m.whole, OwnExclude: m.ownExclude})
	return m, sub, err
}

func (m *measured) chooseTests(sub subject) ([]candidate, map[string]*module, error) {
	specs := m.ledger.Specs.Specs
	if m.whole && len(specs) == 0 {
		return nil, nil, m.noTests()
	}
	if m.whole {
		return everySpec(specs), nil, nil
	}
	if len(sub.files) == 0 {
		return nil, nil, nil
	}
	graph, err := m.graphOf(specs)
	if err != nil {
		return nil, nil, err
	}
	return m.choose(specs, graph, sub), graph, nil
}

// runTests runs or reuses the candidates. A change to an input of the set-up makes every test one of them, and what a
// global set-up reads is known only once it has run.
func (m *measured) runTests(candidates []candidate, sub subject, isScript func(string) bool) ([]candidate, *results, error) {
	all := &results{specs: map[testrun.Spec]*result{}}
	for range 2 {
		if sub.change.concernsSetup(m.ledger.Setup) {
			candidates = everySpec(m.ledger.Specs.Specs)
		}
		plan, err := m.plan(filter(specsOf(candidates), func(spec testrun.Spec) bool { return all.specs[spec] == nil }), isScript)
		if err != nil {
			return nil, nil, err
		}
		if err := m.execute(plan, nil); err != nil {
			return nil, nil, err
		}
		maps.Copy(all.specs, plan.specs)
		all.unhandled, all.plain = append(all.unhandled, plan.unhandled...), append(all.plain, plan.plain...)
	}
	return candidates, all, nil
}

// findScripts returns a test for the files whose hits count: the sources, and the built files that map to them.
func (m *measured) findScripts(graph map[string]*module) (func(file string) bool, error) {
	if m.whole {
		return m.admitted, m.admitLoaded()
	}
	var built []string
	for _, each := range graph {
		if !m.sources.files[each.File] && slices.ContainsFunc(each.Sources, func(file string) bool { return m.sources.files[file] }) {
			built = append(built, each.File)
		}
	}
	if err := m.admit(built); err != nil {
		return nil, err
	}
	scripts := maps.Clone(m.sources.files)
	if built = filter(built, m.admitted); len(built) > 0 {
		addAll(scripts, built)
		m.setMeasuring(vitest.Selection{Files: slices.Collect(maps.Keys(scripts))})
	}
	return func(file string) bool { return scripts[file] }, nil
}

// admitLoaded has the config judge every file on record, for a question about the whole project.
func (m *measured) admitLoaded() error {
	if !m.whole {
		return nil
	}
	files := map[string]bool{}
	for _, load := range m.ledger.Loads {
		files[load.File] = !strings.HasPrefix(load.File, "\x00")
	}
	return m.admit(filter(slices.Collect(maps.Keys(files)), func(file string) bool { return files[file] }))
}

// checkAtRest makes sure that the source which the report shows is the source that was measured.
func (m *measured) checkAtRest() error {
	now := m.view.Later()
	for _, in := range []inputs.Input{inputs.Scope.Of(m.root), inputs.File.Of(m.ledger.Facts.Config)} {
		if m.ranTests && m.view.Digest(in) != now.Digest(in) {
			m.overtaken[m.root] = true
		}
	}
	for file := range m.files {
		if in := inputs.File.Of(file); m.overtaken[file] || m.view.Digest(in) != now.Digest(in) {
			m.overtaken[file] = true
			return fmt.Errorf("%s keeps changing while its tests run: ask again once it is at rest", m.relative(file))
		}
	}
	return nil
}

func specsOf(candidates []candidate) []testrun.Spec {
	specs := make([]testrun.Spec, len(candidates))
	for i, c := range candidates {
		specs[i] = c.Spec
	}
	return specs
}

// filesOf returns the files of sorted specs, each once.
func filesOf(specs []testrun.Spec) []string {
	files := make([]string, len(specs))
	for i, spec := range specs {
		files[i] = spec.File
	}
	return slices.Compact(files)
}
