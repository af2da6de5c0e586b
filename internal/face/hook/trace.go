package hook

import (
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
)

// Past these limits a command is let through. They bound the parser's recursion, scripts that call each
// other, and globs.
const (
	maxSourceSize = 16 << 10
	maxSources    = 16
	maxGlobDirs   = 32
)

// A trace is what a shell command would do, as far as its text and the package scripts tell.
type trace struct {
	runs       []vitestRun
	otherSteps []string
	globs      []string // the patterns that the shell expanded, as absolute paths
	opaque     bool     // something in the command could change how Vitest runs, or needs its raw output
	sources    int
	globDirs   int
}

// conditions are what a command inherits from the shell and the wrappers around it.
type conditions struct {
	dir     string
	env     map[string]string // only what the command sets
	timeout time.Duration
	repeat  int // how often a loop runs it, or 0
}

type vitestRun struct {
	conditions
	args []string
}

// otherStep records a step that is not Vitest. The enclosing statement gives it its text.
func (t *trace) otherStep() { t.otherSteps = append(t.otherSteps, "") }

// statement follows one statement. If that has no Vitest in it, it is named as it was written, not by its parts.
func (t *trace) statement(written string, follow func()) (ranVitest bool) {
	const longest = 120
	runs, steps := len(t.runs), len(t.otherSteps)
	follow()
	if len(t.runs) == runs && len(t.otherSteps) > steps {
		if text := []rune(written); len(text) > longest {
			written = string(text[:longest]) + "…"
		}
		t.otherSteps = append(t.otherSteps[:steps], written)
	}
	return len(t.runs) > runs
}

// onlyShortens tells whether a program that reads Vitest's output does no more than filter it.
func onlyShortens(program string) bool {
	return slices.Contains([]string{
		"head", "tail", "grep", "egrep", "rg", "cat", "sed", "awk", "cut",
		"select-object", "select", "select-string", "sls", "out-string", "findstr",
	}, strings.ToLower(program))
}

// isBeyondTheTools reports whether run_tests refuses a variable, or could not give it the effect that it has on the
// shell, on a package manager or on this hook.
func isBeyondTheTools(name, value string) bool {
	_, refusal := analysis.Variables(map[string]string{name: value})
	return refusal != nil || name == bypassVariable || steersLauncher.MatchString(name)
}

var steersLauncher = regexp.MustCompile(`(?i)^(ENV|IFS|TMP|TEMP|TMPDIR|(NPM|PNPM|YARN|BUN|COREPACK)_.*)$`)

// needless tells whether the tools give the same run without a variable.
func needless(name, value string) bool {
	return name == "NO_COLOR" || name == "FORCE_COLOR" || name == "NODE_ENV" && value == "test"
}

// export returns the conditions with a variable set.
func (t *trace) export(c conditions, name, value string) conditions {
	env := map[string]string{}
	maps.Copy(env, c.env)
	switch {
	case needless(name, value):
		delete(env, name)
	case !syntax.ValidName(name), isBeyondTheTools(name, value),
		runtime.GOOS == "windows" && strings.HasPrefix(value, "/"): // Git Bash would respell it as a path
		t.opaque = true
	default:
		env[name] = value
	}
	c.env = env
	return c
}

// locate returns the absolute path that a word names.
func (c conditions) locate(word string) string {
	return fspath.From(c.dir, nativePath(word, runtime.GOOS))
}

var gitBashDrive = regexp.MustCompile(`^/(?:cygdrive/)?([a-zA-Z])(/|$)`)

// nativePath turns the spellings of Windows' shells into one that path/filepath reads: .\test, and /c/shop for C:/shop.
func nativePath(word, goos string) string {
	word = strings.ReplaceAll(word, `\`, "/")
	if drive := gitBashDrive.FindStringSubmatch(word); drive != nil && goos == "windows" {
		return strings.ToUpper(drive[1]) + ":/" + word[len(drive[0]):]
	}
	return word
}
