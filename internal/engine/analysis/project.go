// Package analysis answers each question as a short list of steps. To read it, start at [Measure].
package analysis

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// Project says which Vitest project a question is about.
type Project struct {
	Root string
	// Config is a config file, in the place of the one that would be found.
	Config string
	// Names are the config's projects to keep; none keeps all.
	Names []string
	// Flags are Vitest's own, as they would follow `vitest run`.
	Flags []string
	// Env holds variables for this question alone, as [Variables] returns them.
	Env []string
	// SkipOwnConfig ignores vitest.mcp.config.*.
	SkipOwnConfig bool
	// KeepGlobalSetup leaves the global set-up up between the questions of a warm engine.
	KeepGlobalSetup bool
	// Part is set by the engine, on a package that it asks on behalf of a monorepo.
	Part *Part
	// VouchFor are globs of the test files whose outside world the user vouches for.
	VouchFor []string
}

// Vouches reports whether VouchFor names a file.
func (p Project) Vouches(file string) bool {
	return filekind.GlobFor(p.VouchFor, fspath.Relative(p.Top(), file)) != ""
}

// Variables is [vitest.Variables].
func Variables(values map[string]string) ([]string, error) { return vitest.Variables(values) }

// Progress tells how far a question has come.
type Progress = turn.Progress

// Footprint tells whoever watches the project where a save would matter, and which changes were a question's own.
type Footprint = turn.Footprint

// FindRoot returns the real path of the nearest directory at or above dir that holds a package.json or a config.
func FindRoot(dir string) (string, error) {
	start, err := fspath.Real(dir)
	if err != nil {
		return "", fmt.Errorf("%s cannot be opened as a project's directory: %w", dir, errors.Unwrap(err))
	}
	stems := append([]string{vitest.OwnConfig}, facts.ConfigStems...)
	for dir := range fspath.Upwards(start) {
		if fspath.Exists(filepath.Join(dir, "package.json")) || vitest.ConfigIn(dir, stems...) != "" {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s is not in a project: neither it nor a directory above it holds a package.json or a "+
		"Vitest config; name the project's directory", start)
}

// Resolved returns the project with its real root, and with the config that goes ahead of Vitest's own search, if any.
// Its paths are absolute, with forward slashes.
func (p Project) Resolved() (Project, error) {
	root, err := fspath.Real(p.Root)
	if err != nil {
		return p, fmt.Errorf("the project's directory cannot be opened: %w", err)
	}
	if err := vitest.CheckFlags(p.Flags); err != nil {
		return p, err
	}
	switch {
	case p.Config != "":
		p.Config = fspath.From(root, p.Config)
	case !p.SkipOwnConfig:
		p.Config = vitest.ConfigIn(root, vitest.OwnConfig)
	}
	if p.Config != "" && !fspath.Exists(p.Config) {
		return p, fmt.Errorf("the Vitest config %s does not exist: check --vitest-config", p.Config)
	}
	if p.Config == "" {
		if err := vitest.RefuseAngularCLI(root, vitest.ConfigIn(root, facts.ConfigStems...)); err != nil {
			return p, err
		}
	}
	p.Root, p.Config = filepath.ToSlash(root), filepath.ToSlash(p.Config)
	return p, nil
}
