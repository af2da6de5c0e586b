package settings

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
)

// A fence is one file's safety.allowedPaths.
type fence struct {
	dirs  []string
	where string
}

// addFence adds the list of the last of these files that has one.
func (s *Settings) addFence(files ...[]entry) {
	if e, ok := last(slices.Concat(files...), &allowedPathsKey); ok {
		s.fences = append(s.fences, fence{dirs: e.value.([]string), where: e.where})
	}
}

// CheckAllowed fails if safety.allowedPaths does not admit path, which need not exist.
// [Loader.Load] checks the project root; this is for the other paths that a caller is given.
func (s Settings) CheckAllowed(path string) error {
	cleaned, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	// After a symlink, `..` leads to one place for the system and to another once the path is cleaned,
	// and callers use both.
	for _, spelling := range []string{path, cleaned} {
		for _, f := range s.fences {
			resolved := fspath.Resolve(spelling)
			if !slices.ContainsFunc(f.dirs, func(dir string) bool { return holds(dir, resolved) }) {
				return fmt.Errorf("%s is outside the allowed paths (%s); "+
					"work in one of those, or add it to the list at %s",
					resolved, strings.Join(f.dirs, ", "), f.where)
			}
		}
	}
	return nil
}

// holds compares files, not names, which differ in case or in symlinks for one and the same directory.
func holds(dir, resolved string) bool {
	allowed, err := os.Stat(dir)
	if err != nil {
		return false
	}
	for path := resolved; ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, allowed) {
			return true
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// RefuseOwnCheckout fails if root is a clone of vitest-mcp, which a model picks by mistake when it sees
// the server's path. Projects inside a clone pass.
func (s Settings) RefuseOwnCheckout(root string) error {
	goMod, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	firstLine, _, _ := bytes.Cut(goMod, []byte("\n"))
	if s.devMode || string(bytes.TrimSpace(firstLine)) != "module "+buildinfo.Module {
		return nil
	}
	return fmt.Errorf("%s is vitest-mcp's own source, not the project to test; give that project's root, "+
		"or start the server with VITEST_MCP_DEV_MODE=true", root)
}
