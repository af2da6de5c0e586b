package clients

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const (
	agentsFile     = "AGENTS.md"
	geminiSettings = ".gemini/settings.json"
	// sharedFile is read by both Claude Code and Copilot CLI.
	sharedFile = ".mcp.json"
)

// firstOr finds the first of the names that is a file in a project, or else gives the one to create.
func firstOr(create string, names ...string) func(project string) string {
	return func(project string) string {
		return cmp.Or(firstFile(project, names...), filepath.Join(project, create))
	}
}

func firstFile(dir string, names ...string) string {
	for _, name := range names {
		if path := filepath.Join(dir, name); fspath.IsFile(path) {
			return path
		}
	}
	return ""
}

// claudeDesktopFile knows that Windows gives the Store's build a private copy of %APPDATA%. A file there hides the
// public one, so none is created while the public one is in use.
func claudeDesktopFile() (string, error) {
	const name = "Claude/claude_desktop_config.json"
	dir, err := os.UserConfigDir()
	paths := []string{filepath.Join(dir, name)}
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		packages, _ := fs.Glob(os.DirFS(local), "Packages/Claude_*") // the pattern is valid
		for _, each := range packages {
			paths = slices.Insert(paths, 0, filepath.Join(local, each, "LocalCache", "Roaming", name))
		}
	}
	return cmp.Or(firstFile("", paths...), paths[0]), err
}

func windsurfFile() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".codeium", "windsurf", "mcp_config.json"), err
}

func clineFile() (string, error) {
	home, err := os.UserHomeDir()
	data := cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(home, ".cline", "data"))
	return cmp.Or(os.Getenv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(data, "settings", "cline_mcp_settings.json")), err
}

// geminiInstructions follows the setting by which the project, or else the user, renames GEMINI.md.
func geminiInstructions(project string) string {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{project, home} {
		text, _ := textfile.Read(filepath.Join(dir, geminiSettings), maxFileSize) // no file, no setting
		if settings, err := parseJSON(geminiSettings, text); err == nil {
			names := stringsOf(settings.get("context", "fileName"))
			if names = slices.DeleteFunc(names, func(name string) bool { return !filepath.IsLocal(name) }); len(names) > 0 {
				return firstOr(names[0], names...)(project)
			}
		}
	}
	return filepath.Join(project, "GEMINI.md")
}
