package hook

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

const maxManifestSize = 1 << 20

// program follows one command through wrappers, package runners and package scripts.
func (t *trace) program(args []string, dir string) {
	if len(args) == 0 {
		return
	}
	name, rest := strings.TrimSuffix(path.Base(args[0]), ".cmd"), args[1:]
	switch name {
	case "vitest", "vitest.mjs":
		t.runs = append(t.runs, vitestRun{dir: dir, args: rest})
	case "npx", "pnpx", "bunx":
		t.program(skip(rest, "-y", "--yes", "--no", "--no-install", "--"), dir)
	case "npm", "pnpm", "yarn", "bun":
		t.packageManager(name, rest, dir)
	case "node":
		t.node(rest, dir)
	case "env", "cross-env":
		t.env(rest, dir)
	case "command", "exec", "nice":
		t.program(rest, dir)
	case "timeout":
		t.program(rest[min(1, len(rest)):], dir)
	case "sh", "bash", "zsh":
		if len(rest) == 2 && rest[0] == "-c" {
			t.source(rest[1], nil, dir)
		} else {
			t.otherStep()
		}
	case "cd", "pushd", "popd", "source", ".", "eval", "unset", "nvm", "fnm", "Set-Location", "Push-Location":
		t.opaque = true // these change the directory or environment of what follows
	default:
		t.otherStep()
	}
}

func (t *trace) env(args []string, dir string) {
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		t.opaque = t.opaque || !harmless(name, value)
	}
	t.program(args, dir)
}

func (t *trace) node(args []string, dir string) {
	switch {
	case len(args) > 1 && args[0] == "--run" && t.script("node --run", args[1], args[2:], dir):
	case len(args) > 0 && strings.Contains(args[0], "node_modules/"):
		t.program(args, dir)
	default:
		t.otherStep()
	}
}

func (t *trace) packageManager(manager string, args []string, dir string) {
	args, dir = leadingOptions(args, dir)
	if len(args) == 0 {
		t.otherStep()
		return
	}
	verb, rest := args[0], args[1:]
	switch {
	case verb == "exec" || verb == "x" || verb == "dlx":
		t.program(skip(rest, "-y", "--yes", "--no", "--"), dir)
	case verb == "run" || verb == "run-script":
		rest, dir = leadingOptions(rest, dir)
		t.scriptOrProgram(manager, rest, dir)
	case manager == "bun" && verb == "test": // Bun's own test runner
		t.otherStep()
	case verb == "test" || verb == "t":
		t.scriptOrProgram(manager, append([]string{"test"}, rest...), dir)
	case manager == "npm":
		t.otherStep()
	default:
		t.scriptOrProgram(manager, args, dir)
	}
}

// leadingOptions skips a package manager's options that only silence it or move it to another directory.
func leadingOptions(args []string, dir string) ([]string, string) {
	for args = skip(args, "-s", "--silent"); len(args) > 1; args = skip(args[1:], "-s", "--silent") {
		name, value, joined := strings.Cut(args[0], "=")
		if !slices.Contains([]string{"-C", "--dir", "--cwd", "--prefix"}, name) {
			break
		}
		if !joined {
			args = args[1:]
			value = args[0]
		}
		dir = fspath.From(dir, value)
	}
	return args, dir
}

func (t *trace) scriptOrProgram(manager string, args []string, dir string) {
	if len(args) == 0 {
		t.otherStep()
		return
	}
	name, rest := args[0], args[1:]
	if manager == "npm" {
		// npm keeps for itself the options before `--`, such as --workspace.
		rest, dir = leadingOptions(rest, dir)
		if i := slices.IndexFunc(rest, isOption); i >= 0 && rest[i] != "--" {
			t.otherStep()
			return
		}
	}
	switch {
	case t.script(manager+" run", name, rest, dir):
	case name == "vitest" && manager != "npm":
		t.program(args, dir)
	default:
		t.otherStep()
	}
}

// script follows the package script of that name, if there is one.
func (t *trace) script(runner, name string, args []string, dir string) bool {
	root := packageRoot(dir)
	var manifest struct{ Scripts map[string]string }
	text, err := textfile.Read(filepath.Join(root, "package.json"), maxManifestSize)
	if err != nil || json.Unmarshal(text, &manifest) != nil || manifest.Scripts[name] == "" {
		return false
	}
	for _, script := range []string{"pre" + name, name, "post" + name} {
		if script == name {
			t.source(manifest.Scripts[name], withoutSeparator(args), root)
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
