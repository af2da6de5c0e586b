package analysis

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// ErrUnknownProject is a name that matches none of the config's projects.
var ErrUnknownProject = errors.New("unknown project")

// listTests loads the config, checks the names of the projects that were asked for, and returns its test files.
func listTests(t *turn.Turn, names []string) (*ledger.Listing, error) {
	if err := t.LoadConfig(); err != nil {
		return nil, err
	}
	// Vitest objects only if none of the names matches.
	for _, name := range names {
		matches := func(p facts.Project) bool {
			return strings.EqualFold(p.Name, name) || strings.HasPrefix(p.Name, name+" (") // a browser's instance
		}
		if !strings.ContainsAny(name, "*!") && !slices.ContainsFunc(t.Config().Projects, matches) {
			return nil, ErrUnknownProject
		}
	}
	return t.ListTests()
}

// filesOf returns the files of sorted specs, each once.
func filesOf(specs []testrun.Spec) []string {
	return slices.Compact(sets.Map(specs, func(spec testrun.Spec) string { return spec.File }))
}

// changeWithin takes the files of a diff that lie within the targets, if there are any.
func changeWithin(root string, diff *gitdiff.Change, targets []string) choose.Change {
	absolute := func(name string) string { return path.Join(root, name) }
	change := choose.Change{Ignored: sets.Of(sets.Map(diff.Ignored, absolute))}
	packageAt := sets.Memoize(installed.NameAbove)
	add := func(name string, added bool) {
		file := absolute(name)
		if len(targets) > 0 && scope.TargetOf(targets, file) == "" {
			return
		}
		info, err := os.Lstat(file)
		change.Files = append(change.Files, choose.ChangedFile{
			Path: file, Added: added, Deleted: err != nil, IsLink: err == nil && info.Mode()&fs.ModeSymlink != 0,
			Package: packageAt(path.Dir(file)),
		})
	}
	for _, f := range diff.Files {
		if add(f.Path, f.Added); f.OldPath != "" {
			add(f.OldPath, false)
		}
	}
	return change
}

// chooseForChange takes the files that the set-up and the tests have written as part of the change.
func chooseForChange(t *turn.Turn, g choose.Graph, specs []testrun.Spec, change choose.Change) []choose.Candidate {
	change.Real, change.Written = t.View().Real, sets.Filter(t.Written(), fspath.Exists)
	setup := t.Ledger.Setup
	inputs := slices.Sorted(maps.Keys(setup.Inputs))
	return choose.ForChange(g, choose.Setup{Config: setup.Config, Inputs: inputs, Opaque: setup.Opaque}, specs, change)
}

func chooseForTarget(t *turn.Turn, g choose.Graph, specs []testrun.Spec, target choose.Target) []choose.Candidate {
	loadsTarget, seenToLoad := suite.LoadsTarget(t.Ledger.Ledger, target), map[testrun.Spec]bool{}
	for _, spec := range specs {
		if records := t.Ledger.Records[spec]; len(records) > 0 && loadsTarget(records[0]) {
			seenToLoad[spec] = true
		}
	}
	return choose.ForTarget(g, t.Config(), specs, target, seenToLoad)
}

// finish runs the type tests and the teardowns, and adds what they gave to the outcome. The type checker is another
// process, so nothing of it can be reused.
func finish(t *turn.Turn, outcome *testrun.Outcome, typeTests []testrun.Spec, request suite.Request) error {
	if len(typeTests) > 0 {
		request.Choose = func() (suite.Choice, error) { return suite.Choice{Candidates: choose.All(typeTests)}, nil }
		request.RunAlways, request.ResultsAlone, request.Options.Types = true, true, true
		results, err := suite.Complete(t, request)
		if err != nil {
			return err
		}
		checked, _ := results.Outcome(t.Ledger.Ledger)
		outcome.Add(checked)
	}
	if err := explain(t, outcome); err != nil {
		return err
	}
	failures, err := t.Finish()
	outcome.Unhandled = append(outcome.Unhandled, failures...)
	return err
}
