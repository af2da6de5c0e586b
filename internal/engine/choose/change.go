package choose

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/installed"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// ChangedFile is a file that a change adds, edits or deletes. A rename is one of each.
type ChangedFile struct {
	Path                   string
	Added, Deleted, IsLink bool
	// Package is the name of the package that it lies in.
	Package string
}

// Change is a set of changed files, with what is needed to tell where they lead.
type Change struct {
	Files []ChangedFile
	// Written are the paths that the set-up and the tests have written, which git has not seen yet.
	Written []string
	// Ignored holds the files and directories in which git sees no change.
	Ignored map[string]bool
	// Real follows the links in a path.
	Real func(string) string
}

// Setup is what is known of the config and its plugins, which belong to every graph.
type Setup struct {
	Config *facts.Config
	Inputs []inputs.Input
	// Opaque says where they went that no probe follows.
	Opaque string
}

func isProse(file string) bool {
	name := strings.ToUpper(path.Base(file))
	return path.Ext(name) == ".MD" ||
		(strings.HasPrefix(name, "LICEN") && (path.Ext(name) == "" || path.Ext(name) == ".TXT"))
}

func isSnapshot(file string) bool { return path.Ext(file) == ".snap" }

// NeedsTypeTests reports whether the type checker could read a changed file, or something that is made from one.
func (c Change) NeedsTypeTests() bool {
	return slices.ContainsFunc(c.Files, func(f ChangedFile) bool { return !isProse(f.Path) && !isSnapshot(f.Path) })
}

// ForChange returns the test files that the change could break.
func ForChange(g Graph, setup Setup, specs []testrun.Spec, change Change) []Candidate {
	if len(change.Files) == 0 {
		return nil
	}
	concerns := sets.Memoize(change.concerns)
	changed, packages := change.subject(specs)
	everywhere := cmp.Or(change.whyFilesOpenAll(g, setup.Config, specs), change.whySetupOpensAll(setup, concerns))
	candidates := rules{
		holds: func(node Node) bool {
			return changed.Holds(node.Module) ||
				slices.ContainsFunc(node.Seen, func(s inputs.Seen) bool { return concerns(s.Input) })
		},
		whyOpen: func(node Node) string {
			return cmp.Or(whyImportsOpen(node), whyReachesOutside(node), change.whyInputsOpen(node), whyCopied(node, packages))
		},
		whyProjectOpen: func(p facts.Project) string {
			if p.Browser {
				return "it runs in a browser"
			}
			return cmp.Or(everywhere, whyNotFollowed(p))
		},
		rootOf: facts.RunKey,
	}.apply(g, setup.Config, specs)
	return withWorkmates(candidates, setup.Config, specs)
}

// withWorkmates adds the test files that may share a worker with a candidate, and so see what it leaves behind.
func withWorkmates(candidates []Candidate, config *facts.Config, specs []testrun.Spec) []Candidate {
	chosen := sets.Of(Specs(candidates))
	projects := sets.Of(sets.Map(candidates, func(c Candidate) string { return c.Project }))
	for _, spec := range specs {
		if !chosen[spec] && projects[spec.Project] && !config.Project(spec.Project).Isolated {
			candidates = append(candidates, Candidate{Spec: spec, Doubt: "it is not isolated from the others"})
		}
	}
	return candidates
}

// subject returns the changed files with the test files that own the changed snapshots, and the changed packages.
func (c Change) subject(specs []testrun.Spec) (files Target, packages map[string]bool) {
	files, packages = Target{}, map[string]bool{}
	snapshots := map[string]bool{}
	for _, f := range c.Files {
		files[f.Path], packages[f.Package] = true, f.Package != ""
		if isSnapshot(f.Path) {
			snapshots[strings.TrimSuffix(path.Base(f.Path), ".snap")] = true
		}
	}
	sets.Add(files, c.Written)
	for _, spec := range specs {
		files[spec.File] = files[spec.File] || snapshots[path.Base(spec.File)]
	}
	return files, packages
}

func (c Change) concerns(in inputs.Input) bool {
	spellings := []inputs.Input{in}
	if kind, _ := in.Split(); in.Path() != "" && in.Dependency() == "" && kind != inputs.Scope &&
		kind != inputs.Install {
		spellings = slices.Compact(append(spellings, kind.Of(c.Real(in.Path()))))
	}
	return slices.ContainsFunc(spellings, func(spelled inputs.Input) bool {
		return slices.ContainsFunc(
			c.Files,
			func(f ChangedFile) bool { return spelled.Concerns(f.Path, f.Added || f.Deleted) },
		)
	})
}

// whyFilesOpenAll names a changed file of which it is not known which graphs it could affect.
func (c Change) whyFilesOpenAll(g Graph, config *facts.Config, specs []testrun.Spec) string {
	modules, testNames := map[string]bool{}, map[string]bool{}
	for _, node := range g {
		modules[node.File] = true
	}
	for _, spec := range specs {
		testNames[path.Base(spec.File)+".snap"] = true
	}
	for _, f := range c.Files {
		name := fspath.Relative(config.Root, f.Path)
		isModule := (filekind.IsCode(f.Path) || modules[f.Path]) && !inputs.IsScopeFile(path.Base(f.Path))
		switch {
		case isTrigger(config.RerunTriggers, f.Path, name):
			return name + " is among forceRerunTriggers"
		case f.IsLink:
			return "the link " + name + " changed"
		case isProse(f.Path), testNames[path.Base(f.Path)] && !slices.Contains(config.Hooks, "resolveSnapshotPath"):
		case f.Deleted && !filekind.IsTest(f.Path):
			return name + " is gone, and an import may have found it"
		case !isModule:
			return name + " changed, and is no module"
		}
	}
	return ""
}

// isTrigger takes a pattern with a group, which only Vitest's own matcher understands, to match every file.
func isTrigger(patterns []string, file, fromRoot string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		hasGroup := strings.Contains(pattern, "(") && strings.ContainsAny(pattern, "*|")
		return pattern == file || hasGroup || doublestar.MatchUnvalidated(pattern, file) ||
			doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "./"), fromRoot)
	})
}

func (c Change) whySetupOpensAll(setup Setup, concerns func(inputs.Input) bool) string {
	if setup.Opaque != "" {
		return "the config or a plugin " + setup.Opaque
	}
	for _, in := range setup.Inputs {
		switch kind, name := in.Split(); {
		// What it took a stat of may be a directory that comes or goes with a changed file.
		case concerns(in), kind == inputs.File && concerns(inputs.Exists.Of(name)):
			return "the set-up depends on " + fspath.Relative(setup.Config.Root, name)
		case c.readsOutput(in) && !strings.HasPrefix(path.Base(name), ".env"):
			return "the set-up reads " + fspath.Relative(setup.Config.Root, name) + ", which git ignores"
		}
	}
	return ""
}

// readsOutput reports whether an input is the content of git-ignored output, which the change may have gone into.
func (c Change) readsOutput(in inputs.Input) bool {
	kind, name := in.Split()
	if kind != inputs.File && kind != inputs.Tree && kind != inputs.Dir {
		return false
	}
	name = c.Real(name)
	return !strings.Contains(name+"/", "/node_modules/") &&
		slices.ContainsFunc(inputs.Ancestors(name), func(dir string) bool { return c.Ignored[dir] })
}

func (c Change) whyInputsOpen(node Node) string {
	if _, name := inputs.PackageOf(node.File); strings.HasPrefix(name, ".") {
		return "is generated"
	}
	for _, seen := range node.Seen {
		switch kind, _ := seen.Input.Split(); {
		case c.readsOutput(seen.Input):
			return "is or is made from output that git ignores"
		case kind == inputs.Dir || kind == inputs.Tree:
			return "depends on what a directory holds"
		}
	}
	return ""
}

// whyCopied finds an installed copy of a changed package, as a package manager makes of a file: dependency.
func whyCopied(node Node, changedPackages map[string]bool) string {
	if _, name := inputs.PackageOf(node.File); changedPackages[name] {
		return "is of an installed copy of the changed package " + name
	}
	return packageReason(node, func(reach installed.Reach) string {
		if at := slices.IndexFunc(reach.Packages, func(name string) bool { return changedPackages[name] }); at >= 0 {
			return reach.Packages[at] + " is an installed copy of a changed package"
		}
		return ""
	})
}
