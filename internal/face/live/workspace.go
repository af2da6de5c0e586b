package live

import (
	"encoding/json"
	"path/filepath"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

// workspaceOf returns the root of the package workspace that holds a project, whose tests may import any of its
// packages, or else the project's own root.
func workspaceOf(root string) string {
	for dir := range fspath.Upwards(root) {
		if fspath.Exists(filepath.Join(dir, "pnpm-workspace.yaml")) ||
			declaresWorkspaces(filepath.Join(dir, "package.json")) {
			return dir
		}
		if fspath.Exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return root
}

func declaresWorkspaces(manifest string) bool {
	var fields struct {
		Workspaces any `json:"workspaces"`
	}
	text, err := textfile.Read(manifest, 16<<20)
	return err == nil && json.Unmarshal(text, &fields) == nil && fields.Workspaces != nil
}
