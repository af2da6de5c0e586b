package effects

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// isAbsolute takes a path with forward slashes. On Windows, Vite also writes a path from the root with a leading one.
func isAbsolute(name string) bool { return strings.HasPrefix(name, "/") || filepath.IsAbs(name) }

func isRelative(name string) bool {
	return name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}

func isPackageName(specifier string) bool { return !isRelative(specifier) && !isAbsolute(specifier) }

// asPath takes off the prefixes under which Vite and Node ask for an absolute path.
func asPath(specifier string) string {
	rest, ok := strings.CutPrefix(specifier, "/@fs")
	if address, err := url.Parse(specifier); strings.HasPrefix(specifier, "file:") && err == nil {
		rest, ok = address.Path, true
	}
	switch {
	case !ok:
		return specifier
	case len(rest) > 2 && rest[2] == ':': // /C:/project
		return rest[1:]
	}
	return rest
}

// stemsOf returns the inputs that decide which file a path stands for: itself, with another extension, or its index.
func stemsOf(place, resolved string) []inputs.Input {
	place = strings.TrimSuffix(place, "/")
	stem := place
	if extension := path.Ext(place); extension != path.Base(place) {
		stem = strings.TrimSuffix(place, extension)
	}
	if place == resolved {
		return []inputs.Input{inputs.Stem.Of(stem)}
	}
	list := slices.Compact([]inputs.Input{inputs.Stem.Of(stem), inputs.Stem.Of(place)})
	if path.Dir(resolved) != path.Dir(place) {
		list = append(list, inputs.Stem.Of(place+"/index"))
	}
	return list
}

// originOf returns the directory from which a specifier was looked for.
func (a *actor) originOf(e Effect) string {
	if isAbsolute(e.Importer) {
		return path.Dir(e.Importer)
	}
	return a.Root
}

// dependencyInputs say which installed packages a lookup could find.
func (a *actor) dependencyInputs(e Effect) []inputs.Input {
	var list []inputs.Input
	from := a.originOf(e)
	if specifier := asPath(e.Target); isPackageName(specifier) && !a.isScratch(from) {
		name, _ := inputs.SplitSpecifier(strings.TrimPrefix(specifier, "\x00"))
		list = append(list, inputs.Dependency(from, name))
		// An alias leads to a package of another name.
		if _, found := inputs.PackageOf(e.Resolved); found != "" {
			list = append(list, inputs.Dependency(from, found))
		}
		// NODE_PATH leads into pnpm's store.
		if above, _, isInStore := strings.Cut(e.Resolved, "/node_modules/.pnpm/"); isInStore {
			list = append(list, inputs.Dependency(above+"/node_modules/.pnpm", name))
		}
	}
	return list
}

// lookupInputs returns the inputs that decide what a specifier resolves to. Vite may resolve in native code, so they
// are worked out from the question and its answer.
func (a *actor) lookupInputs(e Effect) []inputs.Input {
	if a.isPrivate(e.Resolved) {
		return nil
	}
	if dir, name := inputs.PackageOf(e.Resolved); dir != "" && !strings.HasPrefix(name, ".") {
		return []inputs.Input{inputs.Manifest.Of(dir + "/package.json")}
	}
	specifier, from := asPath(e.Target), a.originOf(e)
	if dir, _ := inputs.PackageOf(e.Importer); dir != "" && e.Resolved == "" && isPackageName(specifier) {
		return a.dependencyInputs(e) // A package looks for an optional one.
	}
	var list []inputs.Input
	var places []string
	found := isAbsolute(e.Resolved) && !a.isScratch(e.Resolved)
	if found {
		// A linked package's manifest, or a directory's, lies above the file that it leads to.
		list, places = append(list, inputs.Scope.Of(path.Dir(e.Resolved))), append(places, e.Resolved)
	}
	switch {
	case isRelative(specifier):
		places = append(places, path.Join(from, specifier))
	case isAbsolute(specifier) && strings.HasPrefix(e.Resolved, specifier):
		places = append(places, specifier)
	case isAbsolute(specifier):
		places = append(places, specifier, path.Join(a.Root, specifier))
	case !strings.HasPrefix(specifier, "\x00") && (found || e.Resolved == ""):
		list = append(list, a.nameInputs(specifier, from, found)...)
	}
	for _, place := range places {
		if a.isScratch(place) {
			continue
		}
		if list = append(list, stemsOf(place, e.Resolved)...); e.Resolved == "" {
			list = append(list, inputs.Manifest.Of(place+"/package.json"))
		}
	}
	return list
}

// nameInputs is for a bare name that leads into the project, or nowhere. Only the end of the way is known, so any link
// on it may have decided.
func (a *actor) nameInputs(specifier, from string, found bool) []inputs.Input {
	var list []inputs.Input
	if a.TSConfigPaths {
		base := path.Base(specifier)
		list = append(list, inputs.Named.Of(strings.TrimSuffix(base, path.Ext(base))))
	}
	name, _ := inputs.SplitSpecifier(specifier)
	switch dir := a.FindPackage(from, name); {
	case dir != "" && found:
		return append(list, inputs.Links.Of(dir))
	case dir != "": // It may lack an export, or a build.
		return append(list, inputs.Package.Of(dir))
	case a.TSConfigPaths || strings.HasPrefix(specifier, "#"):
		return append(list, inputs.Links.Of(a.Root))
	case !found && !a.isScratch(from): // A package may come to be installed there.
		return append(list, inputs.Scope.Of(from), inputs.Dependency(from, name))
	}
	return list
}
