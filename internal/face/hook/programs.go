package hook

import (
	"encoding/json"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const maxManifestSize = 1 << 20

// program follows one command through wrappers, package runners and package scripts.
func (t *trace) program(args []string, c conditions) {
	if len(args) == 0 {
		return
	}
	name, rest := strings.TrimSuffix(path.Base(nativePath(args[0], runtime.GOOS)), ".cmd"), args[1:]
	switch name {
	case "vitest", "vitest.mjs":
		t.runs = append(t.runs, vitestRun{c, rest})
	case "npx", "pnpx", "bunx":
		t.program(skip(rest, "-y", "--yes", "--no", "--no-install", "--"), c)
	case "npm", "pnpm", "yarn", "bun":
		t.packageManager(name, rest, c)
	case "node":
		t.node(rest, c)
	case "env", "cross-env":
		t.env(rest, c)
	case "command", "exec", "nice":
		t.program(rest, c)
	case "timeout":
		t.timeout(rest, c)
	case "sh", "bash", "zsh":
		if len(rest) == 2 && rest[0] == "-c" {
			t.bash(rest[1], nil, c)
		} else {
			t.otherStep()
		}
	case "cd", "pushd", "popd", "source", ".", "eval", "unset", "nvm", "fnm":
		t.opaque = true // these change the directory or environment of what follows
	default:
		t.otherStep()
	}
}

func (t *trace) env(args []string, c conditions) {
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		c = t.export(c, name, value)
	}
	t.program(args, c)
}

// timeout follows the program of that name, whose limit is in seconds unless it has a unit.
func (t *trace) timeout(args []string, c conditions) {
	if len(args) < 2 {
		t.otherStep()
		return
	}
	limit, err := time.ParseDuration(args[0])
	if err != nil {
		limit, err = time.ParseDuration(args[0] + "s")
	}
	t.opaque = t.opaque || err != nil || limit < 0
	if limit > 0 && (c.timeout == 0 || limit < c.timeout) {
		c.timeout = limit
	}
	t.program(args[1:], c)
}

func (t *trace) node(args []string, c conditions) {
	switch {
	case len(args) > 1 && args[0] == "--run" && t.script("node --run", args[1], args[2:], c):
	case len(args) > 0 && strings.Contains(nativePath(args[0], runtime.GOOS), "node_modules/"):
		t.program(args, c)
	default:
		t.otherStep()
	}
}

func (t *trace) packageManager(manager string, args []string, c conditions) {
	args, c = leadingOptions(args, c)
	if len(args) == 0 {
		t.otherStep()
		return
	}
	verb, rest := args[0], args[1:]
	switch {
	case verb == "exec" || verb == "x" || verb == "dlx":
		t.program(skip(rest, "-y", "--yes", "--no", "--"), c)
	case verb == "run" || verb == "run-script":
		rest, c = leadingOptions(rest, c)
		t.scriptOrProgram(manager, rest, c)
	case manager == "bun" && verb == "test": // Bun's own test runner
		t.otherStep()
	case verb == "test" || verb == "t":
		t.scriptOrProgram(manager, append([]string{"test"}, rest...), c)
	case manager == "npm":
		t.otherStep()
	default:
		t.scriptOrProgram(manager, args, c)
	}
}

// leadingOptions skips a package manager's options that only silence it or move it to another directory.
func leadingOptions(args []string, c conditions) ([]string, conditions) {
	for args = skip(args, "-s", "--silent"); len(args) > 1; args = skip(args[1:], "-s", "--silent") {
		name, value, joined := strings.Cut(args[0], "=")
		if !slices.Contains([]string{"-C", "--dir", "--cwd", "--prefix"}, name) {
			break
		}
		if !joined {
			args = args[1:]
			value = args[0]
		}
		c.dir = c.locate(value)
	}
	return args, c
}

func (t *trace) scriptOrProgram(manager string, args []string, c conditions) {
	if len(args) == 0 {
		t.otherStep()
		return
	}
	name, rest := args[0], args[1:]
	if manager == "npm" {
		// npm keeps for itself the options before `--`, such as --workspace.
		rest, c = leadingOptions(rest, c)
		if i := slices.IndexFunc(rest, isOption); i >= 0 && rest[i] != "--" {
			t.otherStep()
			return
		}
	}
	switch {
	case t.script(manager+" run", name, rest, c):
	case name == "vitest" && manager != "npm":
		t.program(args, c)
	default:
		t.otherStep()
	}
}

// script follows the package script of that name, if there is one.
func (t *trace) script(runner, name string, args []string, c conditions) bool {
	t.opaque = t.opaque || !fspath.IsDir(c.dir)
	c.dir = packageRoot(c.dir)
	var manifest struct{ Scripts map[string]string }
	text, err := textfile.Read(filepath.Join(c.dir, "package.json"), maxManifestSize)
	if err != nil || json.Unmarshal(text, &manifest) != nil || manifest.Scripts[name] == "" {
		return false
	}
	for _, script := range []string{"pre" + name, name, "post" + name} {
		if script == name {
			t.bash(manifest.Scripts[name], withoutSeparator(args), c)
		} else if manifest.Scripts[script] != "" {
			t.otherSteps = append(t.otherSteps, runner+" "+script)
		}
	}
	return true
}

// packageRoot returns the nearest directory, from dir upwards, that holds a package.json; failing that, dir.
func packageRoot(dir string) string {
	for root := range fspath.Upwards(dir) {
		if fspath.Exists(filepath.Join(root, "package.json")) {
			return root
		}
	}
	return dir
}

func withoutSeparator(args []string) []string {
	if i := slices.Index(args, "--"); i >= 0 {
		return slices.Concat(args[:i], args[i+1:])
	}
	return args
}

func skip(args []string, options ...string) []string {
	for len(args) > 0 && slices.Contains(options, args[0]) {
		args = args[1:]
	}
	return args
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }
