// Package filekind tells what a file is from its path in the project, written with forward slashes.
package filekind

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// IsComponent matches a file that mixes script and markup.
func IsComponent(file string) bool {
	return slices.Contains([]string{".vue", ".svelte", ".astro", ".marko"}, path.Ext(file))
}

// IsCode matches JavaScript, TypeScript and components.
func IsCode(file string) bool {
	return IsComponent(file) ||
		slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}, path.Ext(file))
}

// Mark returns the ".test" of "cart.test.ts".
func Mark(file string) string { return path.Ext(strings.TrimSuffix(file, path.Ext(file))) }

// URLSyntaxIn returns the first character of a path that has a meaning in a URL, or "". The v8 provider of Vitest 4
// and 5 reads the path of a file that no test loads as a URL, and then does not find the file.
func URLSyntaxIn(file string) string {
	if at := strings.IndexAny(file, "#?%"); at >= 0 {
		return file[at : at+1]
	}
	return ""
}

// IsTest matches a file that is named as a test.
func IsTest(file string) bool {
	return slices.Contains([]string{".test", ".spec", ".test-d", ".spec-d"}, Mark(file))
}

// IsStory matches a file of Storybook's stories.
func IsStory(file string) bool { return Mark(file) == ".stories" || Mark(file) == ".story" }

// HelperFolder returns the folder on a file's path that holds code which serves the tests, or "".
func HelperFolder(file string) string {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains([]string{".storybook", "e2e", "mocks", "__mocks__", "test-utils"}, folder) {
			return folder
		}
	}
	return ""
}

// GlobFor returns the first of a user's globs that matches the file or a folder on its path, or "".
func GlobFor(globs []string, file string) string {
	for _, glob := range globs {
		pattern := strings.TrimSuffix(strings.TrimPrefix(glob, "./"), "/")
		if pattern == file || doublestar.MatchUnvalidated(pattern, file) ||
			doublestar.MatchUnvalidated(pattern+"/**", file) {
			return glob
		}
	}
	return ""
}
