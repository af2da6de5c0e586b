package installed

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// Wanted returns the names of the packages that Node could look for on behalf of a file, which it does where no probe
// sees it: those that a script imports, and those that a package.json declares.
func Wanted(file string) []string {
	var names []string
	switch {
	case path.Base(file) == "package.json":
		m := readManifest(path.Dir(file))
		for _, declared := range []map[string]any{m.Dependencies, m.OptionalDependencies, m.PeerDependencies} {
			names = slices.AppendSeq(names, maps.Keys(declared))
		}
	case slices.Contains([]string{"", ".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}, path.Ext(file)):
		code, _ := os.ReadFile(file) // Node has loaded nothing from one that cannot be read.
		specifiers, _ := importsOf(code)
		for _, specifier := range specifiers {
			name, _ := inputs.SplitSpecifier(specifier)
			isBuiltin := IsPureBuiltin(name) || slices.Contains(otherBuiltins, name)
			if name != "" && !isBuiltin && !strings.ContainsAny(name, " \n:\\\x00") && !strings.ContainsAny(name[:1], ".#") {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
