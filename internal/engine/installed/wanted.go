package installed

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
)

// moduleRunners import what Vitest tells them to, or their own native code.
var moduleRunners = []string{
	"vite",
	"rolldown",
	"rolldown-vite",
	"vite-node",
	"tinypool",
	"@voidzero-dev/vite-plus-core",
}

// AnyPackage is among what [Wanted] returns for a script that imports a computed name.
const AnyPackage = "*"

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
		// A require that finds nothing is seen, whatever its name. What Vitest imports is known.
		imported, computed := namesAfter(code, "import", "import.meta.resolve")
		specifiers, _ := namesAfter(code, "from", "require")
		specifiers = append(specifiers, imported...)
		if _, own := inputs.PackageOf(file); computed && !isRunner(file, own) && !slices.Contains(moduleRunners, own) {
			names = append(names, AnyPackage)
		}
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
