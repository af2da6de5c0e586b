package live

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/vitest-mcp/vitest-mcp/internal/textfile"
)

// workspaceOf returns the root of the package workspace that holds a project, whose tests may import any of its
// packages, or else the project's own root.
func workspaceOf(root string) string {
	for dir := root; ; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "pnpm-workspace.yaml")) || declaresWorkspaces(filepath.Join(dir, "package.json")) {
			return dir
		}
		if exists(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			return root
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func declaresWorkspaces(manifest string) bool {
	var fields struct {
		Workspaces any `json:"workspaces"`
	}
	text, err := textfile.Read(manifest, 16<<20)
	return err == nil && json.Unmarshal(text, &fields) == nil && fields.Workspaces != nil
}
