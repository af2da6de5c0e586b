package inputs

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const mostInConfig = 4 << 20

func isTSConfig(name string) bool {
	return strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig"))
}

// IsScopeFile reports whether a file steers how the files beside and below it resolve or compile, or which Node a
// version manager's shim starts there.
func IsScopeFile(name string) bool {
	return name == "package.json" || slices.Contains(versionFiles, name) || isTSConfig(name)
}

// above starts the observation of a directory with that of its parent, so that the digest does not tell how deep the
// checkout lies.
func (v *View) above(kind Kind, dir string) observation {
	var o observation
	if parent, _, ok := parentOf(dir); ok {
		o = v.observe(kind.Of(parent))
	}
	if since := v.list(dir).absentSince; since.After(o.since) {
		o.since = since
	}
	o.digest = cmp.Or(o.digest, Sum(kind))
	return o
}

// unshadowed returns a directory's entries. Above a repository it leaves out those that its top has too, where a search
// ends: a worktree may lie inside another checkout.
func (v *View) unshadowed(dir string) []entry {
	entries, top := v.list(dir).entries, v.checkout.Top
	if !v.checkout.IsRepository || dir == top || !fspath.Within(dir, top) {
		return entries
	}
	return sets.Filter(entries, func(e entry) bool {
		if e.name == "node_modules" {
			return !v.holdsPackages(join(top, e.name))
		}
		return !slices.ContainsFunc(v.list(top).withStem(e.name), func(own entry) bool { return own.name == e.name })
	})
}

// named observes a path itself.
func (v *View) named(name string) observation { return observation{digest: Sum(v.portable(name))} }

func (v *View) scope(dir string) observation {
	o := v.above(Scope, dir)
	for _, e := range v.unshadowed(dir) {
		switch name := join(dir, e.name); {
		case isTSConfig(e.name):
			o = o.and(v.tsconfig(name, map[string]bool{}))
		case e.name == "package.json":
			o = o.and(v.named(name)).and(v.resolutionFields(name))
		}
	}
	return o
}

// resolutionFields observes what Node and Vite read of a package.json to resolve an import.
func (v *View) resolutionFields(name string) observation {
	o := v.file(name)
	var fields map[string]json.RawMessage
	if text, err := textfile.Read(name, mostInConfig); err != nil || json.Unmarshal(text, &fields) != nil {
		return o
	}
	o.digest = Sum("fields")
	for _, field := range []string{
		"name", "type", "main", "module", "browser", "exports", "imports", "jsnext:main", "jsnext", "svelte", "source",
	} {
		o.digest = o.digest.And(Sum([]byte(fields[field])))
	}
	return o
}

// tsconfig observes a tsconfig file with those that it extends or refers to.
func (v *View) tsconfig(name string, visited map[string]bool) observation {
	o := v.named(v.Real(name)).and(v.file(name))
	if visited[name] {
		return o
	}
	visited[name] = true
	var config struct {
		Extends    any
		References []struct{ Path string }
	}
	// One that is missing or broken leads nowhere, and its own digest tells when it is mended.
	if text, err := textfile.ReadJSON(name, mostInConfig); err != nil || json.Unmarshal(text, &config) != nil {
		return o
	}
	dir, _, _ := parentOf(name)
	var places []string
	for _, reference := range config.References {
		places = append(places, join(dir, reference.Path))
	}
	bases, _ := config.Extends.([]any)
	for _, base := range append(bases, config.Extends) {
		if specifier, ok := base.(string); ok {
			places = append(places, v.placeOf(specifier, dir))
		}
	}
	for _, place := range places {
		for _, suffix := range []string{"", ".json", "/tsconfig.json"} {
			if v.file(place + suffix).isFile() {
				o = o.and(v.tsconfig(place+suffix, visited))
			}
		}
	}
	return o
}

// placeOf returns where the specifier of a base config leads from dir.
func (v *View) placeOf(specifier, dir string) string {
	if filepath.IsAbs(specifier) {
		return specifier
	}
	if !strings.HasPrefix(specifier, ".") {
		name, _ := SplitSpecifier(specifier)
		for _, ancestor := range Ancestors(v.Real(dir)) {
			if v.list(join(ancestor, "node_modules", name)).exists {
				return join(ancestor, "node_modules", specifier)
			}
		}
	}
	return join(dir, specifier)
}

// Ancestors returns dir and the directories above it.
func Ancestors(dir string) []string {
	var dirs []string
	for ok := true; ok; dir, _, ok = parentOf(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
