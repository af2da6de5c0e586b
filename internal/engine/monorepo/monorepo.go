// Package monorepo finds the packages of a workspace whose root has no Vitest config, and tells which of them a path or
// a name concerns. It runs nothing. Paths are absolute, with forward slashes.
package monorepo

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// Repo is a workspace that is tested package by package.
type Repo struct {
	Root string
	// Packages are sorted by folder. The first is the root's own, which holds all that lies in no other.
	Packages []*Package
}

// Package is one of a workspace's packages.
type Package struct {
	Dir string
	// Path is Dir from the root, and Name is that in its package.json.
	Path, Name string
	// Tested is set if it has a Vitest of its own to ask. Untested is set if it has code, and nothing measures that.
	Tested, Untested bool
	// Config is the config that its test script names, if Vitest would find none by itself.
	Config string
	// Foreign are the folders in it whose tests and source are not its own.
	Foreign []string

	manifest manifest
	signs    signs
}

// Find returns the monorepo at root. It returns nil if root is one project: it has a config, is no workspace's root, or
// is tested by a plain `vitest run` there.
func Find(root string) (*Repo, error) {
	if vitest.ConfigIn(root, facts.ConfigStems...) != "" || listsProjects(root) {
		return nil, nil
	}
	r, err := readWorkspace(root)
	if err != nil || len(r.Packages) == 1 {
		return nil, err
	}
	all := sets.Map(r.Packages, func(p *Package) signs { return p.signs })
	if !runsByPackage(all[0], vitest.IsInstalled(root), all[1:]) {
		return nil, nil
	}
	for _, p := range r.Packages {
		r.examine(p)
	}
	tested := Tested(r.Packages[1:])
	if len(tested) == 0 {
		return nil, nil
	}
	for _, p := range tested {
		for _, inner := range tested {
			if inner != p && fspath.Within(p.Dir, inner.Dir) {
				p.Foreign = append(p.Foreign, inner.Dir)
			}
		}
	}
	r.addStrays()
	return r, nil
}

// addStrays adds the packages with Vitest tests that the workspace does not list, so that reports name them. They are
// mostly examples and templates, whose dependencies are not installed.
func (r *Repo) addStrays() {
	for _, dir := range r.Packages[0].Foreign {
		if r.Holder(dir) == r.Packages[0] && contentsOf(dir).hasVitestTests {
			r.Packages = append(r.Packages, &Package{Dir: dir, Path: fspath.Relative(r.Root, dir), Untested: true})
		}
	}
	slices.SortStableFunc(r.Packages[1:], func(a, b *Package) int { return strings.Compare(a.Dir, b.Dir) })
}

func readWorkspace(root string) (*Repo, error) {
	top, _ := readManifest(root) // Vitest reports one that is broken.
	globs, err := packageGlobs(root, top)
	if err != nil {
		return nil, err
	}
	dirs, err := packageDirs(root, globs)
	if err != nil {
		return nil, err
	}
	r := &Repo{Root: root, Packages: []*Package{newPackage(root, ".", top)}}
	for _, dir := range dirs {
		m, err := readManifest(path.Join(root, dir))
		if err != nil {
			return nil, fmt.Errorf("a package of the workspace cannot be read: %w; mend its package.json", err)
		}
		r.Packages = append(r.Packages, newPackage(root, dir, m))
	}
	return r, nil
}

func newPackage(root, name string, m manifest) *Package {
	dir := path.Join(root, name)
	return &Package{Dir: dir, Path: name, Name: m.Name, manifest: m, signs: signsOf(dir, m)}
}

// examine decides whether a package is tested. Those above it must have been examined.
func (r *Repo) examine(p *Package) {
	isRoot, config := p.Dir == r.Root, vitest.ConfigIn(p.Dir, facts.ConfigStems...)
	switch {
	case vitest.RefuseAngularCLI(p.Dir, config) != nil:
		p.Untested = true
	case !isRoot && (p.signs.testConfig || p.signs.script):
		p.Tested = true
		script, _ := p.manifest.Scripts["test"].(string)
		if named := configOfScript(script); named != "" && !p.signs.testConfig {
			p.Config = filepath.ToSlash(fspath.From(p.Dir, named))
		}
	case r.Owner(p.Dir) == nil: // Or else it is a part of the package around it.
		found := contentsOf(p.Dir)
		p.Tested = found.hasVitestTests && vitest.IsInstalled(p.Dir)
		p.Untested = !p.Tested && found.hasCode && !isRoot
		if isRoot {
			p.Foreign = slices.Concat(found.inner, sets.Map(r.Packages[1:], func(p *Package) string { return p.Dir }))
		}
	}
}

// Tested returns those of the packages that are.
func Tested(packages []*Package) []*Package {
	return sets.Filter(packages, func(p *Package) bool { return p.Tested })
}

// Owns reports whether a path is the package's to test and to measure.
func (p *Package) Owns(file string) bool { return fspath.Within(p.Dir, file) && !p.IsForeign(file) }

// IsForeign reports whether a path lies in one of the Foreign folders.
func (p *Package) IsForeign(file string) bool {
	return slices.ContainsFunc(p.Foreign, func(dir string) bool { return fspath.Within(dir, file) })
}

// Owner returns the tested package that owns a path, or nil.
func (r *Repo) Owner(file string) *Package {
	for _, p := range slices.Backward(r.Packages) {
		if p.Tested && p.Owns(file) {
			return p
		}
	}
	return nil
}

// Holder returns the innermost package that a path lies in, tested or not. Outside the root there is none.
func (r *Repo) Holder(file string) *Package {
	for _, p := range slices.Backward(r.Packages) {
		if fspath.Within(p.Dir, file) {
			return p
		}
	}
	return nil
}

// Share returns the package's part of a target: the target if it owns that, its own folder if the target holds it, and
// else "".
func (p *Package) Share(target string) string {
	switch {
	case fspath.Within(target, p.Dir):
		return p.Dir
	case p.Owns(target) && !p.onlyLeadsElsewhere(target):
		return target
	}
	return ""
}

// onlyLeadsElsewhere reports whether a folder, such as packages/, holds other packages and no code besides.
func (p *Package) onlyLeadsElsewhere(dir string) bool {
	leadsTo := func(foreign string) bool { return fspath.Within(dir, foreign) }
	return slices.ContainsFunc(p.Foreign, leadsTo) && !contentsOf(dir).hasCode
}

// Sharing returns those of the packages that have a share in a target.
func Sharing(packages []*Package, target string) []*Package {
	return sets.Filter(packages, func(p *Package) bool { return p.Share(target) != "" })
}

// Users returns the packages whose tests may import a target: those that it lies in or holds, those that depend on
// them at any remove, and the root's. What lies in no package, any may import.
func (r *Repo) Users(target string) map[*Package]bool {
	holder := r.Holder(target)
	if holder == r.Packages[0] {
		return sets.Of(r.Packages)
	}
	queue := sets.Filter(r.Packages, func(p *Package) bool { return p == holder || p.Share(target) != "" })
	users := sets.Of(queue)
	for ; len(queue) > 0; queue = queue[1:] {
		for _, p := range r.Packages {
			if !users[p] && p.dependsOn(queue[0].Name) {
				users[p], queue = true, append(queue, p)
			}
		}
	}
	users[r.Packages[0]] = true
	return users
}

func (p *Package) dependsOn(name string) bool {
	m := p.manifest
	lists := []map[string]any{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies}
	return slices.ContainsFunc(lists, func(list map[string]any) bool { return list[name] != nil })
}
