// Package choose decides which test files a question needs, and which of their failures count.
//
// A test file is left out only if its graph is closed and does not hold the subject. A graph is closed if nothing in it
// could lead to the subject by a way that the graph does not show.
package choose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/related"
)

// Node is a module in the graph.
type Node struct {
	*facts.Module
	// Seen are the inputs of its transform.
	Seen []inputs.Seen
	// Reaches has an entry for each of its Packages.
	Reaches []installed.Reach
}

// Graph holds the modules that some test files lead to. A test file that it lacks is in doubt.
type Graph map[facts.Key]Node

// Edges returns the graph's imports.
func (g Graph) Edges() related.Graph {
	edges := make(related.Graph, len(g))
	for key, node := range g {
		imports := sets.Map(node.Imports, func(imported facts.Key) string { return string(imported) })
		edges[string(key)] = related.Module{Imports: imports}
	}
	return edges
}

// Candidate is a test file that cannot be ruled out.
type Candidate struct {
	testrun.Spec
	// Doubt is empty if its graph holds the subject, and else says why the graph is not closed.
	Doubt string
	// Blocked is set if the only doubt is a module that does not transform, and so loads nothing.
	Blocked bool
}

// All returns every spec as a candidate that is needed for certain.
func All(specs []testrun.Spec) []Candidate {
	return sets.Map(specs, func(spec testrun.Spec) Candidate { return Candidate{Spec: spec} })
}

// Specs returns the specs of the candidates.
func Specs(candidates []Candidate) []testrun.Spec {
	return sets.Map(candidates, func(c Candidate) testrun.Spec { return c.Spec })
}

// rules say what holds the subject, and what opens a graph. Each reason is empty where nothing does.
type rules struct {
	holds          func(Node) bool
	whyOpen        func(Node) string
	whyProjectOpen func(facts.Project) string
	rootOf         func(testrun.Spec) facts.Key
}

func (r rules) apply(g Graph, config *facts.Config, specs []testrun.Spec) []Candidate {
	roots := sets.Map(specs, func(spec testrun.Spec) string { return string(r.rootOf(spec)) })
	holds := func(key string) bool { node, ok := g[facts.Key(key)]; return ok && r.holds(node) }
	reach := related.Tests(g.Edges(), roots, holds)
	open := g.spread(r.whyOpen)
	broken := g.spread(func(node Node) string {
		if node.Fault == "" {
			return ""
		}
		return "does not transform"
	})
	var candidates []Candidate
	for i, spec := range specs {
		root := r.rootOf(spec)
		doubt := cmp.Or(r.whyProjectOpen(config.Project(spec.Project)), open[root].words(config.Root))
		switch {
		case reach[i] == related.Yes:
			candidates = append(candidates, Candidate{Spec: spec})
		case reach[i] == related.InDoubt:
			candidates = append(candidates, Candidate{Spec: spec, Doubt: "its imports cannot be followed"})
		case doubt != "":
			candidates = append(candidates, Candidate{Spec: spec, Doubt: doubt})
		case broken[root].reason != "":
			candidates = append(candidates, Candidate{Spec: spec, Doubt: broken[root].words(config.Root), Blocked: true})
		}
	}
	return candidates
}

// whyNotFollowed says why a project's modules may load in ways that Vite's graph does not show.
func whyNotFollowed(p facts.Project) string {
	switch {
	case p.HasOwnPool():
		return "it runs in the pool " + p.Pool
	case p.Preloads():
		return "Node preloads a module for it"
	case p.NativeImports:
		return "it runs without Vite's module runner"
	}
	return ""
}

// whyImportsOpen holds for a target and for a change.
func whyImportsOpen(node Node) string {
	switch _, name := inputs.PackageOf(node.File); {
	case name == installed.WebWorkers:
		return "loads the files of workers"
	case node.Computed:
		return "imports a computed name"
	}
	if at := slices.IndexFunc(node.Unresolved, couldLoad); at >= 0 {
		return "imports " + node.Unresolved[at] + ", which does not resolve"
	}
	return ""
}

// couldLoad reports whether Node might find something under a name that no plugin answers. It refuses the modules of
// other runtimes by their scheme.
func couldLoad(name string) bool {
	scheme, _, found := strings.Cut(name, ":")
	return !found || !slices.Contains([]string{"bun", "cloudflare", "fastly", "jsr", "npm"}, scheme)
}

// whyReachesOutside names a module's way to a file, a process, a thread, a socket or native code.
func whyReachesOutside(node Node) string {
	if at := slices.IndexFunc(node.Builtins, func(name string) bool { return !installed.IsPureBuiltin(name) }); at >= 0 {
		return "imports node:" + node.Builtins[at]
	}
	if node.OutsideCall != "" {
		return "uses " + node.OutsideCall
	}
	return packageReason(node, func(reach installed.Reach) string { return reach.Outside })
}

func packageReason(node Node, reasonOf func(installed.Reach) string) string {
	for _, reach := range node.Reaches {
		if reason := reasonOf(reach); reason != "" {
			return "imports a package, and " + reason
		}
	}
	return ""
}
