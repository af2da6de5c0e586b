package outline

import (
	"path"
	"slices"
)

// IsComponent reports whether a file's name is that of a component, which mixes script and markup.
func IsComponent(name string) bool {
	return slices.Contains([]string{".vue", ".svelte", ".astro", ".marko"}, path.Ext(name))
}

// IsCode reports whether a file's name is that of JavaScript, TypeScript or a component.
func IsCode(name string) bool {
	return IsComponent(name) || slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}, path.Ext(name))
}
