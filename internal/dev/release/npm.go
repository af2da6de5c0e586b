package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// An npmPackage is a package.json without the fields that all share, and the files that go with it.
type npmPackage struct {
	manifest map[string]any
	files    map[string]string // from the path in the package to the path in the checkout
}

// packForNpm writes a tarball for each binary and one for the launcher into dist/npm. The launcher depends
// optionally on them all, and npm installs the one whose os and cpu fit, so no install script is needed.
func packForNpm(checkout, version string, binaries []artifact) error {
	platforms := map[string]string{}
	packages := []npmPackage{launcherPackage(platforms)}
	for _, binary := range binaries {
		p := platformPackage(binary)
		platforms[p.manifest["name"].(string)] = version
		packages = append(packages, p)
	}
	destination, err := filepath.Abs(filepath.Join(checkout, "dist", "npm"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(destination, 0o755); err != nil {
		return err
	}
	for _, p := range packages {
		p.manifest["version"], p.manifest["license"], p.files["LICENSE"] = version, "MIT", "LICENSE"
		if err := p.pack(checkout, destination); err != nil {
			return fmt.Errorf("packing %s: %w", p.manifest["name"], err)
		}
	}
	return nil
}

func launcherPackage(platforms map[string]string) npmPackage {
	return npmPackage{
		manifest: map[string]any{
			"name":                 "vitest-mcp",
			"description":          "What in a Vitest project is not tested, and whether it passes the gate",
			"bin":                  map[string]string{"vitest-mcp": "bin/vitest-mcp.mjs"},
			"optionalDependencies": platforms,
		},
		files: map[string]string{
			"bin/vitest-mcp.mjs":   "internal/dev/release/launcher/vitest-mcp.mjs",
			"settings.schema.json": "docs/settings.schema.json",
		},
	}
}

func platformPackage(binary artifact) npmPackage {
	nodeNames := map[string]string{"windows": "win32", "amd64": "x64"}
	system, cpu := cmp.Or(nodeNames[binary.Goos], binary.Goos), cmp.Or(nodeNames[binary.Goarch], binary.Goarch)
	return npmPackage{
		manifest: map[string]any{
			"name":            "@vitest-mcp/" + system + "-" + cpu,
			"description":     "The vitest-mcp binary for " + system + " on " + cpu,
			"os":              []string{system},
			"cpu":             []string{cpu},
			"preferUnplugged": true, // Yarn cannot start a binary inside a zip file
		},
		files: map[string]string{"bin/" + binary.Name: binary.Path},
	}
}

func (p npmPackage) pack(checkout, destination string) error {
	dir, err := os.MkdirTemp("", "vitest-mcp-pack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	manifest, err := json.MarshalIndent(p.manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o644); err != nil {
		return err
	}
	for name, source := range p.files {
		if err := copyFile(filepath.Join(dir, name), filepath.Join(checkout, source)); err != nil {
			return err
		}
	}
	cmd := exec.Command("npm", "pack", "--loglevel=error", "--pack-destination", destination)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, os.Stdout, os.Stderr
	return cmd.Run()
}

func copyFile(to, from string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, content, info.Mode())
}
