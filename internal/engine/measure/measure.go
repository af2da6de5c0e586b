// Package measure turns the hits of test files, reused and new, into the coverage that one run of them all would
// report.
package measure

import (
	"maps"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Scripts returns a test for the files whose hits count: the scope's, and the built files that map to them. It tells
// the provider to measure those.
func Scripts(t *turn.Turn, sc *scope.Scope, g choose.Graph) (func(file string) bool, error) {
	if sc.Whole {
		t.Measure(sc.Selection(nil))
		return sc.Admits, askAboutLoaded(t, sc)
	}
	var built []string
	for _, node := range g {
		if !sc.Files[node.File] && choose.Target(sc.Files).Holds(node.Module) {
			built = append(built, node.File)
		}
	}
	if err := sc.Ask(built); err != nil {
		return nil, err
	}
	scripts := sets.Of(sets.Filter(built, sc.Admits))
	if len(scripts) > 0 {
		t.Measure(sc.Selection(slices.Collect(maps.Keys(scripts))))
	}
	return func(file string) bool { return sc.Files[file] || scripts[file] }, nil
}

// askAboutLoaded has the config judge every file on record.
func askAboutLoaded(t *turn.Turn, sc *scope.Scope) error {
	files := map[string]bool{}
	for _, load := range t.Ledger.Loads {
		if !strings.HasPrefix(load.File, "\x00") {
			files[load.File] = true
		}
	}
	return sc.Ask(slices.Collect(maps.Keys(files)))
}

// Coverage is that of a scope. Its paths are absolute.
type Coverage struct {
	Files map[string]*istanbul.File
	// Unreported are sound files that no test loads and Vitest leaves out: the config cannot transform them, or it reads
	// their paths as URLs.
	Unreported []string
}

// Files returns the coverage of the scope. isScript is what [Scripts] returned.
func Files(t *turn.Turn, sc *scope.Scope, results *suite.Results, isScript func(string) bool) (*Coverage, error) {
	if sc.Whole {
		if err := askAboutLoaded(t, sc); err != nil {
			return nil, err
		}
	}
	m := newMerged(t)
	if err := m.addHits(t, hitsByFile(t, results, isScript)); err != nil {
		return nil, err
	}
	m.add(results.Unrecorded)
	return m.complete(t, sc)
}

// Narrow returns the coverage of a scope that is not the whole project, given the whole project's.
func Narrow(t *turn.Turn, whole map[string]*istanbul.File, sc *scope.Scope) (*Coverage, error) {
	m := newMerged(t)
	maps.Copy(m.files, whole)
	return m.complete(t, sc)
}

// complete adds the scope's files that no test loaded, and drops what lies outside it.
func (m *merged) complete(t *turn.Turn, sc *scope.Scope) (*Coverage, error) {
	untested := sets.Filter(sc.Untested, func(file string) bool { return m.files[file] == nil })
	if err := m.addHits(t, sets.Map(untested, func(file string) hits { return hits{file: file} })); err != nil {
		return nil, err
	}
	if err := sc.Ask(slices.Collect(maps.Keys(m.files))); err != nil {
		return nil, err
	}
	maps.DeleteFunc(m.files, func(file string, _ *istanbul.File) bool {
		if !sc.Whole {
			return !sc.Files[file]
		}
		// As in Vitest, what a source map leads to is reported unless the config says otherwise.
		return !sc.Admits(file) && (!m.mappedTo[file] || t.Config().Coverage.ExcludeAfterRemap)
	})
	return &Coverage{m.files, m.unreported}, nil
}

func hitsByFile(t *turn.Turn, results *suite.Results, isScript func(string) bool) []hits {
	var records []*ledger.Record
	for _, c := range results.Candidates {
		if result := results.BySpec[c.Spec]; result != nil && result.Record != nil {
			records = append(records, result.Record)
		}
	}
	byFile := hitsOf(t, records, isScript)
	return slices.SortedFunc(maps.Values(byFile), func(a, b hits) int { return strings.Compare(a.file, b.file) })
}

func hitsOf(t *turn.Turn, records []*ledger.Record, isScript func(string) bool) map[string]hits {
	byFile := map[string]hits{}
	for _, record := range records {
		for _, id := range record.Loads {
			if load := t.Ledger.Loads[id]; load.Covers && isScript(load.File) {
				if byFile[load.File].loads == nil {
					byFile[load.File] = hits{load.File, map[inputs.Digest]int{}}
				}
				byFile[load.File].loads[id]++
			}
		}
	}
	return byFile
}

// merged is the coverage so far.
type merged struct {
	files map[string]*istanbul.File
	// mappedTo are the files that the source maps of other files have led to.
	mappedTo   map[string]bool
	unreported []string
	merge      func(a, b *istanbul.File) *istanbul.File
}

func newMerged(t *turn.Turn) *merged {
	m := &merged{files: map[string]*istanbul.File{}, mappedTo: map[string]bool{}, merge: istanbul.Merge}
	if t.Config().Abilities.MergesAligned {
		m.merge = istanbul.MergeAligned
	}
	return m
}

func (m *merged) add(list []*istanbul.File) {
	for _, file := range list {
		if known := m.files[file.Path]; known != nil {
			file = m.merge(known, file)
		}
		m.files[file.Path] = file
	}
}

func (m *merged) addHits(t *turn.Turn, all []hits) error {
	results, err := convert(t, all)
	for i, result := range results {
		m.add(result.files)
		if result.unreported {
			m.unreported = append(m.unreported, all[i].file)
		}
		for _, file := range result.files {
			m.mappedTo[file.Path] = m.mappedTo[file.Path] || file.Path != all[i].file
		}
	}
	return err
}
