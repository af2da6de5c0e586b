package testenv

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Majors are the supported major versions of Vitest.
var Majors = []int{3, 4, 5}

// DefaultMajor is the Vitest for tests of what does not differ between majors.
const DefaultMajor = 4

//go:embed installs/*/package.json
var manifests embed.FS

// Vitest returns a directory whose node_modules holds that major of Vitest, both coverage providers, happy-dom,
// jsdom, Vue and TypeScript. A project in a folder below it resolves them.
func Vitest(major int) (string, error) { return Install(fmt.Sprintf("vitest%d", major)) }

// Tools returns a directory whose node_modules holds the MCP clients, Playwright, the linter and TypeScript.
func Tools() (string, error) { return Install("tools") }

// Install returns a directory in which installs/NAME/package.json is installed, and calls [Node].
// An edit to that file gives a new directory, so clones at different commits do not disturb each other.
func Install(name string) (string, error) {
	manifest, err := manifests.ReadFile("installs/" + name + "/package.json")
	if err != nil {
		return "", err
	}
	if _, err := Node(); err != nil {
		return "", err
	}
	return provide(fmt.Sprintf("%s-%.4x", name, sha256.Sum256(manifest)), func(dir string) error {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o644); err != nil {
			return err
		}
		_, err := run(dir, "npm", "install", "--include=dev", "--ignore-scripts", "--prefer-offline",
			"--no-audit", "--no-fund")
		if err != nil {
			return err
		}
		return addWhatRunsLeave(filepath.Join(dir, "node_modules"))
	})
}

// addWhatRunsLeave makes the entries that the first run of Vitest, or of its type checker, would add to an install.
// Tests share an install, and no pass is kept that read a folder while it gained an entry.
func addWhatRunsLeave(modules string) error {
	dist := filepath.Join(modules, "vitest", "dist")
	if _, err := os.Stat(dist); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return errors.Join(
		os.Mkdir(filepath.Join(modules, ".vite"), 0o755),
		os.Mkdir(filepath.Join(modules, ".vite-temp"), 0o755),
		os.WriteFile(filepath.Join(dist, "tsconfig.tmp.tsbuildinfo"), nil, 0o644),
	)
}
