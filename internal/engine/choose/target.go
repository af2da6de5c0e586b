package choose

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Target is the files that a question is about.
type Target map[string]bool

// Holds reports whether a module is of one of the files, or was built from one.
func (t Target) Holds(m *facts.Module) bool {
	return t[m.File] || slices.ContainsFunc(m.Sources, func(file string) bool { return t[file] })
}

// ForTarget returns the test files that could load the target. seenToLoad tells those that did so when they last ran.
func ForTarget(
	g Graph,
	config *facts.Config,
	specs []testrun.Spec,
	target Target,
	seenToLoad map[testrun.Spec]bool,
) []Candidate {
	candidates := rules{
		holds: func(node Node) bool { return target.Holds(node.Module) },
		whyOpen: func(node Node) string {
			reason := cmp.Or(whyImportsOpen(node), packageReason(node, func(r installed.Reach) string { return r.Loads }))
			if config.Coverage.CoversChildren {
				return cmp.Or(reason, whyReachesOutside(node))
			}
			return reason
		},
		whyProjectOpen: whyNotFollowed,
		rootOf:         facts.RunKey,
	}.apply(g, config, specs)
	chosen := map[testrun.Spec]bool{}
	for _, c := range candidates {
		chosen[c.Spec] = true
	}
	for _, spec := range specs {
		if seenToLoad[spec] && !chosen[spec] {
			candidates = append(candidates, Candidate{Spec: spec, Doubt: "it loaded the target when it last ran"})
		}
	}
	return candidates
}

// TypeTestsFor returns the type test files that could import the target.
func TypeTestsFor(g Graph, config *facts.Config, specs []testrun.Spec, target Target) []testrun.Spec {
	return Specs(rules{
		holds:          func(node Node) bool { return target.Holds(node.Module) },
		whyOpen:        whyImportsOpen,
		whyProjectOpen: func(facts.Project) string { return "" },
		rootOf:         facts.TypesKey,
	}.apply(g, config, specs))
}
