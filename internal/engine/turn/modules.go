package turn

import (
	"context"
	"path/filepath"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// RefreshModules brings modules up to date in the ledger. It needs the driver only if the inputs of one have changed.
func (t *Turn) RefreshModules(keys []facts.Key) error {
	var stale []facts.Key
	for _, key := range keys {
		if t.current[key] {
			continue
		}
		t.current[key] = true
		if known := t.Ledger.Setup.Modules[key]; known == nil || !t.Holds("a transform", known.Seen) {
			stale = append(stale, key)
			t.LookAt(key.File())
		}
	}
	if len(stale) == 0 {
		return nil
	}
	_, _, err := Ask(t, func(ctx context.Context, d *vitest.Driver) (*vitest.Done, error) {
		// A test file that is new or edited may well run, and the transforms keep only one core busy.
		d.WantSpares(len(sets.Filter(stale, facts.Key.IsRun)))
		return d.Describe(ctx, stale)
	})
	return err
}

// LookAt looks at a file that the driver is about to read. One that was saved a moment ago is known to be at rest only
// if it is seen both before and after.
func (t *Turn) LookAt(file string) {
	if filepath.IsAbs(file) {
		for _, in := range effects.SourceInputs(file) {
			t.view.Digest(in)
		}
	}
}

// FollowImports returns the modules that the roots lead to, up to date. It returns none if this Vite cannot tell.
func (t *Turn) FollowImports(roots []facts.Key) (map[facts.Key]*ledger.Module, error) {
	found := map[facts.Key]*ledger.Module{}
	for next := roots; len(next) > 0 && t.Config().Abilities.Graphs; {
		if err := t.RefreshModules(next); err != nil {
			return nil, err
		}
		var imported []facts.Key
		for _, key := range next {
			if found[key] == nil {
				found[key] = t.Ledger.Setup.Modules[key]
				imported = append(imported, found[key].Imports...)
			}
		}
		next = sets.Filter(imported, func(key facts.Key) bool { return found[key] == nil })
		t.Report("following imports", 0, 0)
	}
	return found, nil
}

// Outline makes sure that the ledger has the outlines of modules. Those of code that has not run must be compiled.
func (t *Turn) Outline(keys []facts.Key, compile bool) error {
	modules := t.Ledger.Setup.Modules
	keys = sets.Filter(keys, func(key facts.Key) bool {
		if modules[key] == nil || modules[key].Code == "" {
			return false
		}
		_, known := t.Ledger.Outlines[modules[key].Code]
		return !known
	})
	if len(keys) == 0 {
		return nil
	}
	outlines, _, err := Ask(t, func(ctx context.Context, d *vitest.Driver) (*vitest.Outlines, error) {
		return d.Outline(ctx, keys, compile)
	})
	if err != nil {
		return err
	}
	for _, key := range keys {
		t.Ledger.Outlines[modules[key].Code] = (*outlines)[modules[key].Code]
	}
	return nil
}
