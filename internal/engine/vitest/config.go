package vitest

import (
	"path/filepath"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// OwnConfig is the stem of the config that goes ahead of a project's normal one, for this tool alone.
const OwnConfig = "vitest.mcp.config"

// ConfigIn returns the first config file in dir that has one of the stems, or "".
func ConfigIn(dir string, stems ...string) string {
	for _, stem := range stems {
		for _, extension := range []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"} {
			if path := filepath.Join(dir, stem+extension); fspath.Exists(path) {
				return path
			}
		}
	}
	return ""
}
