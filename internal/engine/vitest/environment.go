package vitest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

// environment returns the variables that `npm test` or `npx vitest` would give Vitest in a project: its installed
// programs come first on PATH, and the npm_package_ variables describe its package.json.
func environment(inherited []string, root string) []string {
	variables := slices.DeleteFunc(slices.Clone(inherited), func(pair string) bool {
		return strings.HasPrefix(pair, "npm_package_")
	})
	var dirs []string
	for dir := range fspath.Upwards(filepath.Clean(root)) {
		dirs = append(dirs, filepath.Join(dir, "node_modules", ".bin"))
	}
	path := strings.Join(append(dirs, os.Getenv("PATH")), string(filepath.ListSeparator))
	variables = append(variables, "PATH="+path)
	if extended := launcherNodePath(dirs); extended != "" {
		if own := os.Getenv("NODE_PATH"); own != "" {
			extended += string(filepath.ListSeparator) + own
		}
		variables = append(variables, "NODE_PATH="+extended)
	}

	file := filepath.Join(root, "package.json")
	var manifest map[string]any
	if text, err := textfile.Read(file, mostInManifest); err != nil || json.Unmarshal(text, &manifest) != nil {
		return variables
	}
	variables = append(variables, "npm_package_json="+file)
	for _, field := range []string{"name", "version", "config", "engines", "bin"} {
		variables = appendFlat(variables, "npm_package_"+field, manifest[field])
	}
	return variables
}

// launcherNodePath returns the NODE_PATH that the first script named vitest in the directories sets, if any. That of
// pnpm lets `require` find packages that the project does not declare.
func launcherNodePath(dirs []string) string {
	for _, dir := range dirs {
		if launcher, err := exec.LookPath(filepath.Join(dir, "vitest")); err == nil {
			text, _ := textfile.Read(launcher, mostInManifest) // What cannot be read sets nothing.
			if match := regexp.MustCompile(`(?:export NODE_PATH="|SET "NODE_PATH=)([^"]+)"`).FindSubmatch(text); match != nil {
				return string(match[1])
			}
			break
		}
	}
	return ""
}

// appendFlat adds a variable for each value inside a field.
func appendFlat(variables []string, name string, value any) []string {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, each := range value {
			variables = appendFlat(variables, name+"_"+key, each)
		}
	case []any:
		for i, each := range value {
			variables = appendFlat(variables, fmt.Sprint(name, "_", i), each)
		}
	default:
		if pair := fmt.Sprint(name, "=", value); !strings.Contains(pair, "\x00") {
			return append(variables, pair)
		}
	}
	return variables
}
