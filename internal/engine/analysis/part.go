package analysis

import (
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/monorepo"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// Part is one package's part in a question that was asked at the top of a monorepo. Its targets have been resolved.
type Part struct {
	*monorepo.Package
	// Top is the monorepo's root, at which the paths of the answer, of the excludes and of Diff start.
	Top  string
	Diff *gitdiff.Change
	// Sources are targets of a run, anywhere in the monorepo, that a test of this package may or may not reach.
	Sources []string
}

// Top returns the folder at which the paths of an answer start.
func (p Project) Top() string {
	if p.Part != nil {
		return p.Part.Top
	}
	return p.Root
}

// nameOf returns a file's path as an answer gives it.
func (p Project) nameOf(t *turn.Turn) func(file string) string {
	if p.Part == nil {
		return t.Relative
	}
	return func(file string) string { return fspath.Relative(p.Part.Top, file) }
}

// isForeign reports whether a file lies in another package inside this one.
func (p Project) isForeign(file string) bool { return p.Part != nil && p.Part.IsForeign(file) }

func (p Project) resolveTargets(t *turn.Turn, given []string) ([]string, error) {
	if p.Part != nil {
		return given, nil
	}
	return scope.ResolveTargets(t.Root, t.View(), given)
}

// ownTests is [listTests] without the test files of other packages.
func (p Project) ownTests(t *turn.Turn) (*ledger.Listing, error) {
	all, err := listTests(t, p.Names)
	if err != nil || p.Part == nil {
		return all, err
	}
	isOwn := func(spec testrun.Spec) bool { return !p.isForeign(spec.File) }
	return &ledger.Listing{Specs: sets.Filter(all.Specs, isOwn), TypeSpecs: sets.Filter(all.TypeSpecs, isOwn)}, nil
}
