package analysis

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// ownConfig is the config that goes ahead of the project's normal one.
const ownConfig = "vitest.mcp.config"

var configExtensions = []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"}

// Project says which Vitest project a question is about.
type Project struct {
	Root string
	// Config is a config file, in the place of the one that would be found.
	Config string
	// Names are the config's projects to keep; none keeps all.
	Names []string
	// SkipOwnConfig ignores vitest.mcp.config.*.
	SkipOwnConfig bool
}

// FindRoot returns the real path of the nearest directory at or above dir that holds a package.json or a config.
func FindRoot(dir string) (string, error) {
	start, err := realPath(dir)
	if err != nil {
		return "", fmt.Errorf("%s cannot be opened as a project's directory: %w", dir, errors.Unwrap(err))
	}
	for dir := range fspath.Upwards(start) {
		if fspath.Exists(filepath.Join(dir, "package.json")) || configIn(dir, ownConfig, "vitest.config", "vite.config") != "" {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s is not in a project: neither it nor a directory above it holds a package.json or a Vitest config; name the project's directory", start)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func configIn(dir string, stems ...string) string {
	for _, stem := range stems {
		for _, extension := range configExtensions {
			if path := filepath.Join(dir, stem+extension); fspath.Exists(path) {
				return path
			}
		}
	}
	return ""
}

// setting is a Project with its paths resolved, written with forward slashes.
type setting struct {
	root, config string
	names        []string
}

func (s setting) id() string {
	return strings.Join(append([]string{s.root, s.config}, s.names...), "\x00")
}

func (p Project) resolve() (setting, error) {
	root, err := realPath(p.Root)
	if err != nil {
		return setting{}, fmt.Errorf("the project's directory cannot be opened: %w", err)
	}
	config := p.Config
	switch {
	case config != "" && !filepath.IsAbs(config):
		config = filepath.Join(root, config)
	case config == "" && !p.SkipOwnConfig:
		config = configIn(root, ownConfig)
	}
	if config != "" && !fspath.Exists(config) {
		return setting{}, fmt.Errorf("the Vitest config %s does not exist: check --vitest-config", config)
	}
	return setting{filepath.ToSlash(root), filepath.ToSlash(config), slices.Sorted(slices.Values(p.Names))}, nil
}

var errUnknownProject = errors.New("unknown project")

// checkNames finds a name that matches no project. Vitest objects only if none of them matches.
func checkNames(names []string, facts *vitest.Facts) error {
	for _, name := range names {
		matches := func(p vitest.ProjectFacts) bool {
			return strings.EqualFold(p.Name, name) || strings.HasPrefix(p.Name, name+" (") // a browser's instance
		}
		if !strings.ContainsAny(name, "*!") && !slices.ContainsFunc(facts.Projects, matches) {
			return errUnknownProject
		}
	}
	return nil
}

// explainProjects adds the known projects to the error about an unknown one.
func (e *Engine) explainProjects(ctx context.Context, project Project, err error) error {
	start, failedToStart := errors.AsType[*vitest.StartError](err)
	isUnknown := errors.Is(err, errUnknownProject) || (failedToStart && start.NoSuchProject())
	if len(project.Names) == 0 || !isUnknown {
		return err
	}
	asked := project.Names
	project.Names = nil
	return e.ask(ctx, project, asking{}, func(s *session) error {
		facts, err := s.facts()
		if err != nil {
			return err
		}
		var known []string
		for _, p := range facts.Projects {
			if p.Name != "" {
				known = append(known, p.Name)
			}
		}
		unknown := strings.Join(slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return slices.Contains(known, name) }), ", ")
		if len(known) == 0 {
			return fmt.Errorf("there is no project %q: the config names no projects, so leave the project out", unknown)
		}
		return fmt.Errorf("there is no project %q: choose from %s", unknown, strings.Join(known, ", "))
	})
}
