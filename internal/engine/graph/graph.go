// Package graph gathers the import graph that the choose package decides on.
package graph

import (
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// OfRuns returns the modules that running the specs could load.
func OfRuns(t *turn.Turn, specs []testrun.Spec) (choose.Graph, error) {
	return from(t, sets.Map(specs, facts.RunKey))
}

// OfTypes returns the project's files that the type checker reads for the specs.
func OfTypes(t *turn.Turn, specs []testrun.Spec) (choose.Graph, error) {
	return from(t, sets.Map(specs, facts.TypesKey))
}

func from(t *turn.Turn, roots []facts.Key) (choose.Graph, error) {
	modules, err := t.FollowImports(roots)
	if err != nil {
		return nil, err
	}
	entries := map[string]bool{}
	for _, m := range modules {
		sets.Add(entries, m.Packages)
	}
	refreshPackages(t, slices.Collect(maps.Keys(entries)))
	reachOf := func(entry string) installed.Reach { return t.Ledger.Setup.Packages[entry].Reach }
	g := make(choose.Graph, len(modules))
	for key, m := range modules {
		g[key] = choose.Node{Module: &m.Module, Seen: m.Seen, Reaches: sets.Map(m.Packages, reachOf)}
	}
	return g, nil
}

// refreshPackages reads the installed files that are new, or behind which something has changed.
func refreshPackages(t *turn.Turn, entries []string) {
	known, view := t.Ledger.Setup.Packages, t.View()
	stale := sets.Filter(entries, func(entry string) bool {
		return known[entry] == nil || view.FirstChange(known[entry].Seen) != ""
	})
	reaches, read := make([]installed.Reach, len(stale)), make([][]inputs.Input, len(stale))
	began := time.Now()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range stale {
		group.Go(func() error {
			reaches[i], read[i] = installed.Scan(entry)
			return nil
		})
	}
	_ = group.Wait() // No scan fails.
	for i, entry := range stale {
		known[entry], t.Ledger.Dirty = &ledger.Package{Reach: reaches[i], Seen: view.Settle(read[i], began, view)}, true
	}
}

// DirectImports returns the files that a test file imports itself, as far as the ledger knows.
func DirectImports(setup *ledger.Setup, spec testrun.Spec) []string {
	var files []string
	for _, key := range facts.TestKeys(spec) {
		if m := setup.Modules[key]; m != nil {
			files = append(files, sets.Map(m.Imports, facts.Key.File)...)
		}
	}
	return files
}
