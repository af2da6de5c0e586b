package monorepo

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const (
	manifestName = "package.json"
	pnpmName     = "pnpm-workspace.yaml"
	mostInFile   = 16 << 20
)

// manifest is what matters of a package.json.
type manifest struct {
	Name string
	// Scripts may hold comments of any type.
	Scripts map[string]any
	// Workspaces is a list of globs, or an object that has them as "packages".
	Workspaces json.RawMessage

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]any
}

func readManifest(dir string) (manifest, error) {
	var m manifest
	file := filepath.Join(dir, manifestName)
	text, err := textfile.ReadJSON(file, mostInFile)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return m, fmt.Errorf("%s: %w", file, err)
	}
	return m, nil
}

// WorkspaceOf returns the root of the npm, pnpm, Yarn or Bun workspace that holds a project, whose tests may import any
// of its packages, or else the project's own root.
func WorkspaceOf(root string) string {
	for dir := range fspath.Upwards(root) {
		if m, _ := readManifest(dir); m.Workspaces != nil || fspath.Exists(filepath.Join(dir, pnpmName)) {
			return dir
		}
		if fspath.Exists(filepath.Join(dir, ".git")) {
			break
		}
	}
	return root
}

// packageGlobs returns the globs by which a workspace's root names its packages, or none if it is no such root.
func packageGlobs(root string, m manifest) ([]string, error) {
	var listed struct{ Packages []string }
	file := filepath.Join(root, pnpmName)
	text, err := textfile.Read(file, mostInFile)
	if err == nil {
		err = yaml.Unmarshal(text, &listed)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s cannot be read (%w): mend it, until `pnpm ls -r` works", file, err)
	}
	if len(listed.Packages) > 0 || m.Workspaces == nil {
		return listed.Packages, nil
	}
	if json.Unmarshal(m.Workspaces, &listed.Packages) != nil && json.Unmarshal(m.Workspaces, &listed) != nil {
		return nil, fmt.Errorf(`"workspaces" in %s is not a list of globs: write it as ["packages/*"]`,
			filepath.Join(root, manifestName))
	}
	return listed.Packages, nil
}

// packageDirs returns the folders below root that the globs take and that hold a package.json: from root, and sorted.
func packageDirs(root string, globs []string) ([]string, error) {
	var found, negated []string
	for _, glob := range globs {
		pattern, isNegated := strings.CutPrefix(glob, "!")
		pattern = path.Join(pattern, manifestName)
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("the workspace in %s names its packages by %q, which is no glob: close its brackets "+
				"and braces", root, glob)
		}
		if isNegated {
			negated = append(negated, pattern)
			continue
		}
		matches, _ := doublestar.Glob(ownFiles{os.DirFS(root)}, pattern, doublestar.WithNoFollow()) // It is valid.
		found = append(found, matches...)
	}
	var dirs []string
	for _, file := range found {
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, file) }
		if file != manifestName && !slices.ContainsFunc(negated, matches) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

// ownFiles lists neither installed packages nor hidden folders, so that no wildcard or walk enters them.
type ownFiles struct{ fs.FS }

func (f ownFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.Name() == "node_modules" || strings.HasPrefix(e.Name(), ".")
	}), err
}
