package analysis

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// sources are the files that a question reports on.
type sources struct {
	*session
	excludes
	ownExclude bool
	// whole is set for a question about the whole project, whose files are those that Vitest would report.
	whole bool
	// files are the source files of a target or a change.
	files map[string]bool
	// untested are reported even if no test loads them.
	untested        []string
	defaultExcluded []string
	// mappedTo are the files that the source maps of other files have led to.
	mappedTo map[string]bool
}

func (s *session) newSources(q Question, tests []string) (*sources, error) {
	if err := checkGlobs(q.Exclude); err != nil {
		return nil, err
	}
	rules := excludes{q.Exclude, !q.NoDefaultExcludes, setOf(tests), setOf(s.ledger.Facts.Support)}
	return &sources{session: s, excludes: rules, ownExclude: q.Exclude != nil, files: map[string]bool{}, mappedTo: map[string]bool{}}, nil
}

func (src *sources) admission() *admission {
	known := src.ledger.Admissions[src.ownExclude]
	if known == nil {
		known = &admission{}
		src.ledger.Admissions[src.ownExclude] = known
	}
	return known
}

// admit makes sure that the config's verdict on each file is known.
func (src *sources) admit(files []string) error {
	known := src.admission()
	missing := filter(files, func(file string) bool { _, ok := known.Verdicts[file]; return !ok })
	if len(missing) == 0 && known.Verdicts != nil {
		return nil
	}
	driver, err := src.driver()
	if err != nil {
		return err
	}
	// The root stands in for none, so that even an empty answer leaves a trace in the ledger.
	missing = append(missing, src.root)
	answer, err := driver.Admit(src.ctx, vitest.Selection{Files: missing, OwnExclude: src.ownExclude})
	if err != nil {
		return err
	}
	if known.Verdicts == nil {
		known.Verdicts = map[string]vitest.Verdict{}
	}
	known.Rules = answer.Rules
	for i, file := range missing {
		known.Verdicts[file] = answer.Verdicts[i]
	}
	return nil
}

// admitted reports whether the config, or the exclude that replaces its own, takes a file for source.
func (src *sources) admitted(file string) bool {
	return src.admission().Verdicts[file].Admitted && !src.replacedOut(file)
}

// replacedOut applies the question's exclude, and what Vitest adds to any exclude.
func (src *sources) replacedOut(file string) bool {
	return src.ownExclude && (filekind.GlobFor(src.globs, src.relative(file)) != "" || src.support[file] || (src.listed[file] && src.isTest(file)))
}

// globbed returns the files that Vitest reports even if no test loads them.
func (src *sources) globbed() ([]string, error) {
	known := src.admission()
	if known.Searched && src.view.FirstChange(known.Seen) == "" {
		return known.Globbed, nil
	}
	driver, err := src.driver()
	if err != nil {
		return nil, err
	}
	found, err := driver.ListSources(src.ctx, src.ownExclude)
	if err != nil {
		return nil, err
	}
	slices.Sort(found.Files)
	known.Searched, known.Globbed, known.Seen = true, slices.Compact(found.Files), src.settle(found.Inputs)
	return known.Globbed, nil
}

func (src *sources) takeWholeProject() error {
	src.whole = true
	if !src.ledger.Facts.ReportsUntested {
		return src.admit(nil)
	}
	globbed, err := src.globbed()
	if err != nil {
		return err
	}
	src.untested = filter(globbed, func(file string) bool { return !src.replacedOut(file) })
	return src.admit(src.untested)
}

// take adds those of the files that are source. Named files count even if Vitest's search would pass them by.
func (src *sources) take(files, targets []string, named func(file string) bool) error {
	if err := src.admit(files); err != nil {
		return err
	}
	files = filter(files, src.admitted)
	var globbed map[string]bool
	if len(src.ledger.Facts.Include) > 0 && slices.ContainsFunc(files, func(file string) bool { return !named(file) || !filekind.IsCode(file) }) {
		found, err := src.globbed()
		if err != nil {
			return err
		}
		globbed = setOf(found)
	}
	// On Vitest 4 an include admits more than its search finds. Where it finds nothing at all, admission decides.
	searchDecides := slices.ContainsFunc(files, func(file string) bool { return globbed[file] })
	for _, file := range files {
		switch {
		case !filekind.IsCode(file) && !globbed[file]:
		case src.defaultFor(file, cmp.Or(targetOf(targets, file), src.root)) != "":
			src.defaultExcluded = append(src.defaultExcluded, file)
		default:
			src.files[file] = true
			if globbed[file] || named(file) || !searchDecides {
				src.untested = append(src.untested, file)
			}
		}
	}
	return nil
}

func (src *sources) takeTargets(targets []string) error {
	for _, target := range targets {
		if !fspath.IsDir(target) && src.isTest(target) {
			return src.testAsTarget(target)
		}
	}
	files := src.filesUnder(targets)
	if err := src.take(files, targets, func(file string) bool { return slices.Contains(targets, file) }); err != nil {
		return err
	}
	for _, target := range targets {
		under := filter(files, func(file string) bool { return inputs.Within(target, file) })
		if !slices.ContainsFunc(under, func(file string) bool { return src.files[file] }) {
			return fmt.Errorf("%s holds no source to measure: %s", src.relative(target), src.whyNoSource(target, filter(under, filekind.IsCode)))
		}
	}
	return nil
}

func (src *sources) takeChanged(change *changeSet, targets []string) error {
	files := filter(change.files, func(file string) bool {
		return inputs.Within(src.root, file) && !strings.Contains(src.relative(file), "node_modules/") && fspath.IsFile(file)
	})
	slices.Sort(files)
	return src.take(slices.Compact(files), targets, func(string) bool { return true })
}

func (src *sources) whyNoSource(target string, code []string) string {
	facts := src.ledger.Facts
	if len(code) == 0 {
		return "it has no JavaScript, TypeScript or component file; name a path that has"
	}
	// Of several reasons, that of the file most like source is the most useful.
	file := code[max(0, slices.IndexFunc(code, func(file string) bool { return !src.isTest(file) }))]
	name := src.relative(file)
	if glob := filekind.GlobFor(src.globs, name); glob != "" {
		return fmt.Sprintf("the exclude pattern %q leaves out %s; drop or narrow it", glob, name)
	}
	if rule := src.defaultFor(file, target); rule != "" {
		return fmt.Sprintf("%s are left out by default, %s among them; name the code that they test, or pass --no-default-excludes", rule, name)
	}
	config := src.configName()
	unexcluded := &sources{session: src.session, ownExclude: true}
	if !src.ownExclude && unexcluded.admit([]string{file}) == nil && unexcluded.admitted(file) {
		return fmt.Sprintf("coverage.exclude in %s leaves out %s; edit it, or replace it for this run with --exclude. It is %s", config, name, quoteList(facts.Exclude))
	}
	return fmt.Sprintf("coverage.include in %s is %s, which on Vitest %d does not admit %s; add a pattern that does, such as '%s/**/*%s'",
		config, quoteList(facts.Include), src.install.Major, name, strings.SplitN(path.Dir(name), "/", 2)[0], path.Ext(name))
}

func quoteList(patterns []string) string { return "['" + strings.Join(patterns, "', '") + "']" }

func (src *sources) testAsTarget(test string) error {
	stem := func(file string) string {
		name, _, _ := strings.Cut(path.Base(file), ".")
		return strings.ToLower(name)
	}
	code := filter(src.view.Files(src.root), func(file string) bool {
		return filekind.IsCode(file) && stem(file) == stem(test) && !src.isTest(file) && filekind.Mark(file) != ".d"
	})
	if len(code) == 0 {
		code = src.importsOf(test)
	}
	name := src.relative(test)
	near := nearest(src.relativeAll(code), func(other string) (int, bool) { return editDistance(name, other), true })
	return fmt.Errorf("%s is a test file, and coverage is of the source that tests run: %s", name, suggest(near, "name the source file or directory that it tests"))
}

// importsOf returns the project's files that a test file imports itself, as far as they can be found.
func (src *sources) importsOf(test string) []string {
	specs := filter(src.ledger.Specs.Specs, func(spec testrun.Spec) bool { return spec.File == test })
	if _, err := src.graphOf(specs); err != nil || len(specs) == 0 {
		return nil
	}
	return filter(src.directImports(specs[0]), func(file string) bool { return filekind.IsCode(file) && packageDir(file) == "" })
}
