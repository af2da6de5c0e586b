package installed

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

const mostInManifest = 16 << 20

// manifest holds the fields of a package.json that tell what it imports.
type manifest struct {
	Name             string
	Main             any
	Exports, Imports any

	Dependencies, OptionalDependencies, PeerDependencies map[string]any
}

func readManifest(dir string) *manifest {
	m := &manifest{}
	if text, err := textfile.Read(dir+"/package.json", mostInManifest); err == nil {
		_ = json.Unmarshal(text, m) // Node can import nothing through a broken one.
	}
	return m
}

// Find returns the directory of a package in the nearest node_modules in or above dir, or "".
func Find(dir, name string) string {
	for _, ancestor := range inputs.Ancestors(dir) {
		if found := path.Join(ancestor, "node_modules", name); fspath.IsDir(found) {
			return found
		}
	}
	return ""
}

// NameAbove returns the name in the nearest package.json in or above dir that has one.
func NameAbove(dir string) string {
	for _, ancestor := range inputs.Ancestors(dir) {
		if name := readManifest(ancestor).Name; name != "" {
			return name
		}
	}
	return ""
}

// findsWorkspacePackage reports whether any name without a scope leads from dir to a package that is linked from
// outside node_modules.
func (s *scan) findsWorkspacePackage(dir string) bool {
	s.inputs = append(s.inputs, inputs.Packages.Of(dir))
	return slices.ContainsFunc(inputs.Ancestors(dir), func(ancestor string) bool {
		modules := path.Join(ancestor, "node_modules")
		entries, _ := os.ReadDir(modules) // Most folders have none.
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
			if e.Type()&(os.ModeSymlink|os.ModeIrregular) == 0 {
				return false
			}
			target, err := fspath.Follow(path.Join(modules, e.Name()))
			return err == nil && !strings.Contains(filepath.ToSlash(target), "/node_modules/")
		})
	})
}

func (s *scan) manifestIn(dir string) *manifest {
	if s.manifests[dir] == nil {
		s.manifests[dir], s.inputs = readManifest(dir), append(s.inputs, inputs.Manifest.Of(dir+"/package.json"))
	}
	return s.manifests[dir]
}

// resolve returns every file that Node could take a specifier for, under any conditions.
func (s *scan) resolve(specifier, importer string) []string {
	own, _ := inputs.PackageOf(importer)
	switch {
	case strings.HasPrefix(specifier, "."):
		return s.filesAt(path.Join(path.Dir(importer), specifier))
	case strings.HasPrefix(specifier, "#"):
		return s.resolveTargets(targetsFor(s.manifestIn(own).Imports, specifier), own)
	}
	name, subpath := inputs.SplitSpecifier(specifier)
	if name == "" || strings.ContainsAny(name, " \n") {
		return nil
	}
	s.inputs = append(s.inputs, inputs.Dependency(cmp.Or(own, path.Dir(importer)), name))
	found := Find(path.Dir(importer), name)
	dir, err := fspath.Follow(found)
	if dir = filepath.ToSlash(dir); err != nil || found == "" {
		return nil
	}
	if exports := s.manifestIn(dir).Exports; exports != nil {
		return s.resolveTargets(targetsFor(exports, "."+subpath), dir)
	}
	return s.filesAt(dir + subpath)
}

func (s *scan) resolveTargets(targets []string, dir string) []string {
	var files []string
	for _, target := range targets {
		if !strings.HasPrefix(target, "#") {
			builtin := strings.TrimPrefix(target, "node:")
			if !IsPureBuiltin(builtin) && (builtin != target || slices.Contains(otherBuiltins, builtin)) {
				s.Outside = path.Base(dir) + " imports node:" + builtin
			}
			files = append(files, s.resolve(target, dir+"/package.json")...)
		}
	}
	return files
}

func (s *scan) filesAt(place string) []string {
	for _, extension := range []string{"", ".js", ".json", ".node"} {
		if fspath.IsFile(place + extension) {
			return []string{place + extension}
		}
	}
	if !fspath.IsDir(place) {
		return nil
	}
	if main, _ := s.manifestIn(place).Main.(string); fspath.Within(place, path.Dir(path.Join(place, main))) {
		if files := s.filesAt(path.Join(place, main)); files != nil {
			return files
		}
	}
	return s.filesAt(place + "/index.js")
}

// targetsFor returns what the exports or the imports of a manifest give for a subpath.
func targetsFor(field any, subpath string) []string {
	entries, _ := field.(map[string]any)
	var targets []string
	isByPath := false
	for key, value := range entries {
		isByPath = isByPath || strings.HasPrefix(key, ".") || strings.HasPrefix(key, "#")
		prefix, suffix, isPattern := strings.Cut(key, "*")
		rest, starts := strings.CutPrefix(subpath, prefix)
		if middle, ends := strings.CutSuffix(rest, suffix); key == subpath || (isPattern && starts && ends) {
			for _, target := range underAnyCondition(value) {
				targets = append(targets, strings.ReplaceAll(target, "*", middle))
			}
		}
	}
	if !isByPath && subpath == "." {
		targets = underAnyCondition(field)
	}
	slices.Sort(targets)
	return targets
}

var otherRuntimes = []string{"types", "typings", "deno", "bun", "react-native", "workerd", "worker", "edge-light"}

func underAnyCondition(value any) []string {
	var targets []string
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, each := range value {
			targets = append(targets, underAnyCondition(each)...)
		}
	case map[string]any:
		for condition, each := range value {
			if !slices.Contains(otherRuntimes, condition) {
				targets = append(targets, underAnyCondition(each)...)
			}
		}
	}
	return targets
}
