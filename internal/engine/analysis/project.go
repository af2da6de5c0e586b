// Package analysis answers each question as a short list of steps. To read it, start at [Measure].
package analysis

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// ownConfig is the config that goes ahead of the project's normal one.
const ownConfig = "vitest.mcp.config"

// Project says which Vitest project a question is about.
type Project struct {
	Root string
	// Config is a config file, in the place of the one that would be found.
	Config string
	// Names are the config's projects to keep; none keeps all.
	Names []string
	// SkipOwnConfig ignores vitest.mcp.config.*.
	SkipOwnConfig bool
	// KeepGlobalSetup leaves the global set-up up between the questions of a warm engine.
	KeepGlobalSetup bool
}

// Progress tells how far a question has come.
type Progress = turn.Progress

// Footprint lets whoever watches the project tell a question's own writes from saves.
type Footprint = turn.Footprint

// FindRoot returns the real path of the nearest directory at or above dir that holds a package.json or a config.
func FindRoot(dir string) (string, error) {
	start, err := fspath.Real(dir)
	if err != nil {
		return "", fmt.Errorf("%s cannot be opened as a project's directory: %w", dir, errors.Unwrap(err))
	}
	stems := append([]string{ownConfig}, facts.ConfigStems...)
	for dir := range fspath.Upwards(start) {
		if fspath.Exists(filepath.Join(dir, "package.json")) || configIn(dir, stems...) != "" {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s is not in a project: neither it nor a directory above it holds a package.json or a "+
		"Vitest config; name the project's directory", start)
}

func configIn(dir string, stems ...string) string {
	for _, stem := range stems {
		for _, extension := range []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"} {
			if path := filepath.Join(dir, stem+extension); fspath.Exists(path) {
				return path
			}
		}
	}
	return ""
}

// Resolved returns the project with its real root, and with the config that goes ahead of Vitest's own search, if any.
// Its paths are absolute, with forward slashes.
func (p Project) Resolved() (Project, error) {
	root, err := fspath.Real(p.Root)
	if err != nil {
		return p, fmt.Errorf("the project's directory cannot be opened: %w", err)
	}
	switch {
	case p.Config != "":
		p.Config = fspath.From(root, p.Config)
	case !p.SkipOwnConfig:
		p.Config = configIn(root, ownConfig)
	}
	if p.Config != "" && !fspath.Exists(p.Config) {
		return p, fmt.Errorf("the Vitest config %s does not exist: check --vitest-config", p.Config)
	}
	if p.Config == "" {
		if err := vitest.RefuseAngularCLI(root, configIn(root, facts.ConfigStems...)); err != nil {
			return p, err
		}
	}
	p.Root, p.Config = filepath.ToSlash(root), filepath.ToSlash(p.Config)
	return p, nil
}
