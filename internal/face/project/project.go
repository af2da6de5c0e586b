// Package project finds the project that a command or a call is about, and the paths in it that the settings admit.
package project

import (
	"os"
	"path/filepath"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// A Project has passed safety.allowedPaths.
type Project struct {
	// Root is the project's root, and Dir the directory that relative paths start at. Both are real paths.
	Root, Dir string
	Settings  settings.Settings
}

// Open returns the project that dir is in. It runs none of the project's code.
func Open(loader *settings.Loader, dir string) (Project, error) {
	startUp, err := loader.Load("")
	if err != nil {
		return Project{}, err
	}
	if err := startUp.CheckAllowed(dir); err != nil {
		return Project{}, err
	}
	var p Project
	if p.Root, err = analysis.FindRoot(dir); err != nil {
		return Project{}, err
	}
	if p.Root, err = fspath.Real(p.Root); err != nil {
		return Project{}, err
	}
	if p.Dir, err = fspath.Real(dir); err != nil {
		return Project{}, err
	}
	p.Settings, err = loader.Load(p.Root)
	return p, err
}

// Locate returns a path absolute and spelled as it is on disk, if the settings admit it. An empty path stays empty.
func (p Project) Locate(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	if !filepath.IsAbs(path) {
		path = p.Dir + string(filepath.Separator) + path // not cleaned: the check follows symlinks before `..`
	}
	return fspath.Spelled(filepath.Clean(path)), p.Settings.CheckAllowed(path)
}

// Selection returns the whole project as the engine takes it.
func (p Project) Selection() analysis.Project {
	return analysis.Project{
		Root: p.Root, Flags: p.Settings.VitestFlags, KeepGlobalSetup: p.Settings.KeepGlobalSetup,
		VouchFor: p.Settings.VouchFor,
	}
}

// ListRequest returns the request for the test files under path that execute covers, which is FILE or FILE:LINE.
// Either may be empty.
func (p Project) ListRequest(selection analysis.Project, path, covers string) (analysis.ListRequest, error) {
	path, err := p.Locate(path)
	if err != nil {
		return analysis.ListRequest{}, err
	}
	file, _ := fspath.SplitLine(covers)
	located, err := p.Locate(file)
	return analysis.ListRequest{Project: selection, Path: path, Covers: located + covers[len(file):]}, err
}

// IsRoot reports whether a path is the project's root, by whatever name.
func (p Project) IsRoot(path string) bool {
	root, rootErr := os.Stat(p.Root)
	other, otherErr := os.Stat(path)
	return rootErr == nil && otherErr == nil && os.SameFile(root, other)
}

// PatchLimits returns the settings' thresholds for changed lines.
func (p Project) PatchLimits() map[istanbul.Metric]float64 {
	limits := map[istanbul.Metric]float64{}
	for metric, limit := range p.Settings.PatchThresholds {
		limits[istanbul.Metric(metric)] = limit
	}
	return limits
}
