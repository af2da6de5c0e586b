package scope

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/suggest"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/graph"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// whyNoSource says why none of the code files under a target is measured, and what to do about it.
func (m *Matcher) whyNoSource(target string, code []string) string {
	t, coverage := m.turn, m.turn.Config().Coverage
	if len(code) == 0 {
		return "it has no JavaScript, TypeScript or component file; name a path that has"
	}
	// Of several reasons, that of the file most like source is the most useful.
	file := code[max(0, slices.IndexFunc(code, func(file string) bool { return !m.isTest(file) }))]
	name := t.Relative(file)
	if glob := m.globFor(file); glob != "" {
		return fmt.Sprintf("the exclude pattern %q leaves out %s; drop or narrow it", glob, name)
	}
	if rule := m.defaultFor(file, target); rule != "" {
		return fmt.Sprintf("%s are left out by default, %s among them; name the code that they test, or pass "+
			"--no-default-excludes", rule, name)
	}
	if !m.ownExclude && admitsWithoutExclude(t, file) {
		return fmt.Sprintf("coverage.exclude in %s leaves out %s; edit it, or replace it for this run with --exclude. "+
			"It is %s", t.ConfigName(), name, QuoteGlobs(coverage.Exclude))
	}
	if at := strings.IndexAny(name, "#?"); at >= 0 {
		return fmt.Sprintf("Vitest takes the path %s to end at %q; rename it", name, name[at:at+1])
	}
	top, _, _ := strings.Cut(path.Dir(name), "/")
	return fmt.Sprintf("coverage.include in %s is %s, which on Vitest %d does not admit %s; add a pattern that does, "+
		"such as '%s/**/*%s'", t.ConfigName(), QuoteGlobs(coverage.Include), t.Install.Major, name, top, path.Ext(name))
}

func admitsWithoutExclude(t *turn.Turn, file string) bool {
	m, err := NewMatcher(t, Request{Exclude: []string{}})
	return err == nil && m.Ask([]string{file}) == nil && m.known.Admissions[file].Admitted
}

// QuoteGlobs writes globs as a config does.
func QuoteGlobs(globs []string) string { return "['" + strings.Join(globs, "', '") + "']" }

func (m *Matcher) refuseTestAsTarget(test string) error {
	t := m.turn
	stem := func(file string) string {
		name, _, _ := strings.Cut(path.Base(file), ".")
		return strings.ToLower(name)
	}
	code := sets.Filter(t.View().Files(t.Root), func(file string) bool {
		return filekind.IsCode(file) && stem(file) == stem(test) && !m.isTest(file) && filekind.Mark(file) != ".d"
	})
	if len(code) == 0 {
		code = importsOf(t, test)
	}
	name := t.Relative(test)
	advice := suggest.Or(
		suggest.Closest(name, sets.Map(code, t.Relative)),
		"name the source file or directory that it tests",
	)
	return fmt.Errorf("%s is a test file, and coverage is of the source that tests run: %s", name, advice)
}

// importsOf returns the project's files that a test file imports itself, as far as they can be found.
func importsOf(t *turn.Turn, test string) []string {
	specs := sets.Filter(t.Ledger.Setup.Listing.Specs, func(spec testrun.Spec) bool { return spec.File == test })
	if _, err := graph.OfRuns(t, specs); err != nil || len(specs) == 0 {
		return nil
	}
	return sets.Filter(graph.DirectImports(t.Ledger.Setup, specs[0]), func(file string) bool {
		dir, _ := inputs.PackageOf(file)
		return filekind.IsCode(file) && dir == ""
	})
}
