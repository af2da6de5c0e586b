package measure

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/related"
)

// Loader is a test file that loaded a given source file.
type Loader struct {
	testrun.Spec
	// Coverage is what this test file covers of it by itself, once [AddOwnCoverage] has run and if it was recorded.
	Coverage *istanbul.File
	hits     hits
}

// Loaders returns the test files that loaded each of the files. For one that was not recorded, its imports decide.
func Loaders(
	l *ledger.Ledger,
	files map[string]*istanbul.File,
	results *suite.Results,
	g choose.Graph,
) map[string][]*Loader {
	loaders := map[string][]*Loader{}
	var edges related.Graph
	for _, c := range results.Candidates {
		own := map[string]*Loader{}
		loaderOf := func(file string) *Loader {
			if own[file] == nil && files[file] != nil {
				own[file] = &Loader{Spec: c.Spec, hits: hits{loads: map[inputs.Digest]int{}}}
				loaders[file] = append(loaders[file], own[file])
			}
			return own[file]
		}
		root := facts.RunKey(c.Spec)
		project := l.Setup.Config.Project(c.Project)
		switch result := results.BySpec[c.Spec]; {
		case result == nil:
		// The record of a test file that is not isolated also holds what the files before it loaded.
		case result.Record != nil && (project.Isolated || g[root].Module == nil):
			addRecorded(l, result.Record, loaderOf)
		case g[root].Module != nil && !project.HasOwnPool():
			if edges == nil {
				edges = g.Edges()
			}
			related.Walk(edges, []string{string(root)}, func(key string) { loaderOf(facts.Key(key).File()) })
		default:
			for _, file := range results.Unrecorded {
				loaderOf(file.Path)
			}
		}
	}
	return loaders
}

func addRecorded(l *ledger.Ledger, record *ledger.Record, loaderOf func(file string) *Loader) {
	for _, id := range record.Loads {
		load := l.Loads[id]
		reached := []string{load.File}
		if m := l.Setup.Modules[load.Module]; m != nil {
			reached = append(reached, m.Sources...)
		}
		for _, file := range reached {
			if loader := loaderOf(file); loader != nil && load.Covers {
				loader.hits.file, loader.hits.loads[id] = load.File, 1
			}
		}
	}
}

// AddOwnCoverage gives each recorded loader the coverage of that test file alone.
func AddOwnCoverage(t *turn.Turn, loaders map[string][]*Loader) error {
	var distinct []hits
	indexes := map[inputs.Digest]int{}
	for _, list := range loaders {
		for _, loader := range list {
			if _, known := indexes[loader.hits.key()]; !known && len(loader.hits.loads) > 0 {
				indexes[loader.hits.key()], distinct = len(distinct), append(distinct, loader.hits)
			}
		}
	}
	own, err := convert(t, distinct)
	if err != nil {
		return err
	}
	for file, list := range loaders {
		for _, loader := range list {
			if i, ok := indexes[loader.hits.key()]; ok {
				if at := slices.IndexFunc(own[i].files, func(f *istanbul.File) bool { return f.Path == file }); at >= 0 {
					loader.Coverage = own[i].files[at]
				}
			}
		}
	}
	return nil
}
