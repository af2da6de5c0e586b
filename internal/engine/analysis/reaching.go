package analysis

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/related"
)

// visit is a test file's having loaded a source file.
type visit struct {
	spec testrun.Spec
	// loads are those that hold its hits. A spec that was not recorded has none.
	loads    map[inputs.Digest]int
	coverage *istanbul.File
}

// visitsOf returns, for each of the files, the specs that loaded it. For a spec that was not recorded, imports decide.
func (src *sources) visitsOf(files map[string]*istanbul.File, candidates []candidate, results *results, graph map[string]*module) map[string][]*visit {
	visits := map[string][]*visit{}
	edges := related.Graph{}
	for key, m := range graph {
		edges[key] = related.Module{Imports: m.Imports}
	}
	for _, c := range candidates {
		own := map[string]*visit{}
		visitTo := func(file string) *visit {
			if own[file] == nil && files[file] != nil {
				own[file] = &visit{spec: c.Spec, loads: map[inputs.Digest]int{}}
				visits[file] = append(visits[file], own[file])
			}
			return own[file]
		}
		r := results.specs[c.Spec]
		if r.entry == nil {
			src.visitByImports(c.Spec, edges, graph, results.plain, visitTo)
			continue
		}
		for _, id := range r.entry.Loads {
			load := src.ledger.Loads[id]
			reached := []string{load.File}
			if m := src.ledger.Modules[load.Module]; m != nil {
				reached = append(reached, m.Sources...)
			}
			for _, file := range reached {
				if v := visitTo(file); v != nil && load.Covers {
					v.loads[id] = 1
				}
			}
		}
	}
	return visits
}

func (s *session) visitByImports(spec testrun.Spec, edges related.Graph, graph map[string]*module, measured []*istanbul.File, visitTo func(string) *visit) {
	if graph[vitest.RunKey(spec)] == nil {
		for _, file := range measured {
			visitTo(file.Path)
		}
		return
	}
	related.Walk(edges, []string{vitest.RunKey(spec)}, func(key string) { visitTo(graph[key].File) })
}

// addOwnCoverage gives each recorded visit the coverage of that test file alone.
func (src *sources) addOwnCoverage(visits map[string][]*visit) error {
	var distinct []hits
	indexes, indexOf := map[inputs.Digest]int{}, map[*visit]int{}
	for _, list := range visits {
		for _, v := range list {
			for id := range v.loads {
				h := hits{src.ledger.Loads[id].File, v.loads}
				if _, known := indexes[h.key()]; !known {
					indexes[h.key()], distinct = len(distinct), append(distinct, h)
				}
				indexOf[v] = indexes[h.key()]
			}
		}
	}
	converted, err := src.convert(distinct)
	if err != nil {
		return err
	}
	for file, list := range visits {
		for _, v := range list {
			if i, ok := indexOf[v]; ok {
				if at := slices.IndexFunc(converted[i], func(f *istanbul.File) bool { return f.Path == file }); at >= 0 {
					v.coverage = converted[i][at]
				}
			}
		}
	}
	return nil
}

func (s *session) reaching(visits map[string][]*visit) map[string][]report.Reach {
	direct := memoize(func(spec testrun.Spec) map[string]bool { return setOf(s.directImports(spec)) })
	reaching := make(map[string][]report.Reach, len(visits))
	for file, list := range visits {
		name := s.relative(file)
		for _, v := range list {
			reaching[name] = append(reaching[name], report.Reach{Test: s.relative(v.spec.File), Direct: direct(v.spec)[file], Coverage: v.coverage})
		}
	}
	return reaching
}

// directImports returns the files that a test file imports itself, as far as the ledger knows.
func (s *session) directImports(spec testrun.Spec) []string {
	var files []string
	for _, key := range vitest.ModuleKeys(spec) {
		if m := s.ledger.Modules[key]; m != nil {
			for _, imported := range m.Imports {
				files = append(files, vitest.FileOfKey(imported))
			}
		}
	}
	return files
}
