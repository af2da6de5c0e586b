package vitest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const (
	oldestMajor     = 3
	mostInManifest  = 4 << 20
	installNodeHint = "install Node.js from https://nodejs.org, or put it on the PATH of the program that starts " +
		"vitest-mcp"
)

var errNoNode = errors.New("no node was found on PATH: " + installNodeHint)

// Install is the Vitest that a project resolves, and the Node that will run it.
type Install struct {
	Root    string // the project
	Node    string
	Dir     string // the real path of the vitest package
	Version string
	Major   int
}

// Find locates Node and the project's Vitest, as Node would resolve it from root. It runs nothing.
func Find(root string) (*Install, error) {
	node, err := proc.LookPath("node")
	if err != nil {
		return nil, errNoNode
	}
	dir, version, err := findVitest(root)
	if err != nil {
		return nil, err
	}
	if dir == "" {
		return nil, missingVitest(root)
	}
	install := &Install{Root: root, Node: node, Dir: dir, Version: version, Major: leadingNumbers(version)[0]}
	if install.Major < oldestMajor {
		return nil, fmt.Errorf(
			"this project has Vitest %s, and the oldest that works is %d: run `%s`",
			version,
			oldestMajor,
			addCommand(root, "vitest@latest"),
		)
	}
	return install, nil
}

// IsInstalled reports whether a project has a Vitest, in whatever state.
func IsInstalled(root string) bool {
	dir, _, err := findVitest(root)
	return dir != "" || err != nil
}

// findVitest also finds the Vitest that Vite+ brings. Under pnpm that lies beside Vite+ in the store, where the project
// cannot resolve it.
func findVitest(root string) (dir, version string, err error) {
	const vitePlus = "vite-plus"
	from := root
	// A Vitest that is installed at least as near as Vite+ is the project's own choice.
	if len(installedIn(root, vitePlus)) > len(installedIn(root, "vitest")) {
		if dir, _, err = findPackage(root, vitePlus); err != nil {
			return "", "", err
		}
		from = cmp.Or(dir, root)
	}
	return findPackage(from, "vitest")
}

// installedIn returns the nearest node_modules, at or above from, that holds a package, or "".
func installedIn(from, name string) string {
	manifest := filepath.Join(name, "package.json")
	return strings.TrimSuffix(above(from, filepath.Join("node_modules", manifest)), manifest)
}

func missingVitest(root string) error {
	if above(root, ".pnp.cjs") != "" {
		return errors.New(
			"this project uses Yarn Plug'n'Play, which is not supported: set `nodeLinker: node-modules` in .yarnrc.yml and " +
				"run `yarn install`",
		)
	}
	return fmt.Errorf(
		"no Vitest is installed in %s or above it: install the project's dependencies, or run `%s`",
		root,
		addCommand(root, "vitest @vitest/coverage-v8"),
	)
}

// CheckProvider reports a coverage provider that is missing, or of another version than Vitest.
func (in *Install) CheckProvider(provider string) error {
	if provider != "v8" && provider != "istanbul" {
		return fmt.Errorf(
			"the coverage provider %q is not supported: set coverage.provider to 'v8' or 'istanbul', in a "+
				"vitest.mcp.config.ts if only for this tool",
			provider,
		)
	}
	name := "@vitest/coverage-" + provider
	fix := addCommand(in.Root, name+"@"+in.Version)
	// Vitest imports the provider from its own place, and Vitest 3 from the project's.
	for _, from := range []string{in.Dir, in.Root} {
		dir, version, err := findPackage(from, name)
		switch {
		case err != nil:
			return err
		case dir != "" && version != in.Version:
			return fmt.Errorf(
				"%s is at %s but Vitest is at %s, and the two must match: run `%s`",
				name,
				version,
				in.Version,
				fix,
			)
		case dir != "":
			return nil
		}
	}
	return fmt.Errorf("the coverage provider %s is not installed: run `%s`", name, fix)
}

// FindNode returns the path and the version of the Node on PATH.
func FindNode() (path, version string, err error) {
	if path, err = proc.LookPath("node"); err != nil {
		return "", "", errNoNode
	}
	out, err := exec.Command(path, "--version").Output()
	// Node says so if it refuses NODE_OPTIONS, and a version manager's shim if it lacks the project's version.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", "", fmt.Errorf("%s does not run: %s", path, termtext.Message(string(exit.Stderr)))
	}
	if err != nil {
		return "", "", fmt.Errorf("%s does not run (%w): %s", path, err, installNodeHint)
	}
	return path, strings.TrimPrefix(strings.TrimSpace(string(out)), "v"), nil
}

// CheckNode reports a version of Node that is older than this Vitest, or the driver, needs.
func (in *Install) CheckNode(version string) error {
	least := [2]int{20, 16}
	if in.Major >= 5 {
		least = [2]int{22, 12}
	}
	if have := leadingNumbers(version); have[0] < least[0] || (have[0] == least[0] && have[1] < least[1]) {
		return fmt.Errorf(
			"%s is Node %s, and %d.%d or newer is needed to run Vitest %d: %s",
			in.Node,
			version,
			least[0],
			least[1],
			in.Major,
			installNodeHint,
		)
	}
	return nil
}

func leadingNumbers(version string) (numbers [2]int) {
	for i, part := range strings.SplitN(version, ".", 3) {
		if i < len(numbers) {
			numbers[i], _ = strconv.Atoi(part)
		}
	}
	return numbers
}

// findPackage returns the real directory and the version of a package, or "" if it is not installed.
func findPackage(from, name string) (dir, version string, err error) {
	path := above(from, filepath.Join("node_modules", name, "package.json"))
	if path == "" {
		return "", "", nil
	}
	var manifest struct{ Version string }
	text, err := textfile.Read(path, mostInManifest)
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	if err == nil {
		dir, err = fspath.Follow(filepath.Dir(path))
	}
	if err != nil {
		return "", "", fmt.Errorf("the install of %s is broken (%w): install the project's dependencies again", name, err)
	}
	return dir, manifest.Version, nil
}

// above returns the nearest path of the given name in or above dir, or "".
func above(dir, name string) string {
	for dir := range fspath.Upwards(dir) {
		if path := filepath.Join(dir, name); fspath.Exists(path) {
			return path
		}
	}
	return ""
}

// addCommand returns the command that adds development packages with the project's own package manager.
func addCommand(root, packages string) string {
	for _, manager := range [][2]string{
		{"pnpm-lock.yaml", "pnpm add"}, {"yarn.lock", "yarn add"}, {"bun.lock", "bun add"},
	} {
		if above(root, manager[0]) != "" {
			return manager[1] + " -D " + packages
		}
	}
	return "npm install -D " + packages
}
