package inputs

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const mostInTSConfig = 4 << 20

func isTSConfig(name string) bool {
	return strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig"))
}

// IsScopeFile reports whether a file steers how the files beside and below it resolve or compile, or which Node a
// version manager's shim starts there.
func IsScopeFile(name string) bool {
	switch name {
	case "package.json", ".nvmrc", ".node-version", ".tool-versions", "mise.toml", ".mise.toml":
		return true
	default:
		return isTSConfig(name)
	}
}

// isInstallRecord reports whether a file in node_modules is a package manager's record of what it put there.
func isInstallRecord(name string) bool {
	return slices.Contains([]string{".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"}, name)
}

func (v *View) scope(dir string) observation {
	l := v.list(dir)
	o := observation{since: l.absentSince}
	if parent, _, ok := parentOf(dir); ok {
		o = o.and(v.observe(Scope.Of(parent)))
	}
	for _, e := range l.entries {
		name := join(dir, e.name)
		switch {
		case e.name == "node_modules":
			o = v.withInstalled(o, name)
		case isTSConfig(e.name):
			o = o.and(v.tsconfig(name, map[string]bool{}))
		case IsScopeFile(e.name):
			o = o.and(observation{digest: e.digest()}).and(v.file(name))
		}
	}
	return o
}

// withInstalled adds the packages in a node_modules directory to o. One that holds only Vite's scratch files adds
// nothing, since Vite makes it by itself.
func (v *View) withInstalled(o observation, dir string) observation {
	l := v.list(dir)
	for _, e := range l.entries {
		switch {
		case isInstallRecord(e.name):
			o = o.and(v.file(join(dir, e.name)))
		case strings.HasPrefix(e.name, "@"):
			o = o.and(v.observe(Dir.Of(join(dir, e.name))))
		case !strings.HasPrefix(e.name, "."):
			o = o.and(observation{digest: e.digest(), since: l.since})
		}
	}
	return o
}

// tsconfig observes a tsconfig file with those that it extends or refers to.
func (v *View) tsconfig(name string, visited map[string]bool) observation {
	o := observation{digest: Sum(name)}.and(v.file(name))
	if visited[name] {
		return o
	}
	visited[name] = true
	var config struct {
		Extends    any
		References []struct{ Path string }
	}
	// One that is missing or broken leads nowhere, and its own digest tells when it is mended.
	if text, err := textfile.ReadJSON(name, mostInTSConfig); err != nil || json.Unmarshal(text, &config) != nil {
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
			places = append(places, placesOf(specifier, dir)...)
		}
	}
	for _, place := range places {
		for _, suffix := range []string{"", ".json", "/tsconfig.json"} {
			o = o.and(v.tsconfig(place+suffix, visited))
		}
	}
	return o
}

// placesOf returns where the specifier of a base config may lead from dir.
func placesOf(specifier, dir string) []string {
	if filepath.IsAbs(specifier) {
		return []string{specifier}
	}
	if strings.HasPrefix(specifier, ".") {
		return []string{join(dir, specifier)}
	}
	var places []string
	for _, ancestor := range Ancestors(dir) {
		places = append(places, join(ancestor, "node_modules", specifier))
	}
	return places
}

// Ancestors returns dir and the directories above it.
func Ancestors(dir string) []string {
	var dirs []string
	for ok := true; ok; dir, _, ok = parentOf(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
