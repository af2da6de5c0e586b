package hook

import (
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// Past these limits the advice would be harder to follow than the command.
const (
	maxCalls   = 8
	maxTargets = 24
	maxRepeat  = 20
)

// calls returns one call for each run of Vitest, or nil if any run has no call that does the same.
func (t *trace) calls(d dialect) (calls []string) {
	if len(t.runs) > maxCalls {
		return nil
	}
	for _, run := range t.runs {
		q, ok := newQuestion(run, t.globs)
		if !ok {
			return nil
		}
		calls = append(calls, q.call(d))
	}
	if slices.Contains(calls, "") {
		return nil
	}
	return calls
}

// A question is a run of Vitest in the terms of the tools.
type question struct {
	request
	conditions
	root     string
	targets  []string // from the root, which is "."
	settings settings.Settings
}

func newQuestion(run vitestRun, globs []string) (q question, ok bool) {
	q.conditions = run.conditions
	if q.request, ok = parseRequest(run.args); !ok {
		return q, false
	}
	// The tools would fail where these do.
	var err error
	if q.root, err = analysis.FindRoot(run.dir); err != nil {
		return q, false
	}
	if q.settings, err = settings.Load(q.root); err != nil {
		return q, false
	}
	q.dir = fspath.Resolve(run.dir)
	q.targets, ok = q.findTargets(globs)
	return q, ok && len(q.targets) <= maxTargets && q.repeat <= maxRepeat
}

// call returns "" if nothing does what the run would.
func (q question) call(d dialect) string {
	// The tools add the settings' flags to a run that has none of its own.
	if slices.Equal(q.flags, q.settings.VitestFlags) {
		q.flags = nil
	} else if len(q.flags) == 0 {
		return ""
	}
	switch {
	case q.verb == "list":
		return q.listCall()
	case q.coverage:
		return q.coverageCall()
	case q.changed != "":
		return ""
	case len(q.flags) > 0 || len(q.projects) > 1:
		return q.commandLine(d)
	default:
		return q.testCall()
	}
}

// isPlain tells whether the run asks for nothing that only run_tests and the command line offer.
func (q question) isPlain() bool {
	return q.testName == "" && !q.update && len(q.env) == 0 && q.repeat <= 1 && len(q.flags) == 0 && len(q.projects) <= 1
}

// path returns the one target, if that is a file or a directory.
func (q question) path() (target string, ok bool) {
	return q.targets[0], len(q.targets) == 1 && fspath.Exists(fspath.From(q.root, q.targets[0]))
}

func (q question) listCall() string {
	path, ok := q.path()
	if !ok || !q.isPlain() || len(q.projects) > 0 || q.changed != "" {
		return ""
	}
	return q.spell("list_tests", arguments{Path: path})
}

// coverageCall has no answer to a run of some tests: analyze_coverage runs all that reach its target.
func (q question) coverageCall() string {
	target, ok := q.path()
	if !ok || !q.isPlain() || q.verb != "related" && target != "." || len(q.include) > 1 {
		return ""
	}
	if len(q.include) == 1 {
		source, ok := q.relative(q.locate(q.include[0]))
		if !ok || !fspath.IsFile(q.locate(q.include[0])) || target != "." && target != source {
			return ""
		}
		target = source
	}
	given := arguments{Target: target, Changed: q.changed != "", Base: q.changed, Project: strings.Join(q.projects, "")}
	if given.Changed && target == "." {
		given.Target = nil
	} else if given.Changed {
		return ""
	}
	return q.spell("analyze_coverage", given)
}

func (q question) testCall() string {
	if slices.Contains(q.targets, ".") && !q.settings.AllowRootExecution {
		if !q.isPlain() || len(q.projects) > 0 {
			return ""
		}
		return q.spell("get_failing_tests", arguments{}) +
			` (the whole suite; repeat until its status is "complete", or give run_tests one file or directory)`
	}
	given := arguments{
		Target: q.targets, Project: strings.Join(q.projects, ""), TestName: q.testName, Update: q.update, Env: q.env,
	}
	if q.timeout > 0 {
		given.Timeout = q.timeout.String()
	}
	if len(q.targets) == 1 {
		given.Target = q.targets[0]
	}
	if q.repeat > 1 {
		given.Repeat = q.repeat
	}
	return q.spell("run_tests", given)
}

// commandLine is for what no tool call can say, such as Vitest's own flags.
func (q question) commandLine(d dialect) string {
	if _, err := exec.LookPath(buildinfo.Name); err != nil || q.repeat > 1 {
		return ""
	}
	words := []string{buildinfo.Name, "run", "--cwd", q.root}
	if !slices.Contains(q.targets, ".") {
		words = append(words, q.targets...)
	}
	for _, project := range q.projects {
		words = append(words, "--project", project)
	}
	if q.testName != "" {
		words = append(words, "--test-name", q.testName)
	}
	if q.update {
		words = append(words, "--update")
	}
	if q.timeout > 0 {
		words = append(words, "--timeout", q.timeout.String())
	}
	if len(q.flags) > 0 {
		words = slices.Concat(words, []string{"--"}, q.flags)
	}
	variables := sets.Map(slices.Sorted(maps.Keys(q.env)), func(name string) string { return d.assign(name, q.env[name]) })
	return "in the shell: " + strings.Join(slices.Concat(variables, sets.Map(words, d.quote)), " ")
}

type arguments struct {
	Path     string            `json:"path,omitempty"`
	Target   any               `json:"target,omitempty"` // a path, or a list of them
	Changed  bool              `json:"changed,omitempty"`
	Base     string            `json:"base,omitempty"`
	Project  string            `json:"project,omitempty"`
	TestName string            `json:"testName,omitempty"`
	Update   bool              `json:"update,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Repeat   int               `json:"repeat,omitempty"`
	Timeout  string            `json:"timeout,omitempty"`
	Root     string            `json:"root"`
}

// spell names the root in every call, since the hook cannot know which one the server was last given.
func (q question) spell(tool string, a arguments) string {
	a.Root = q.root
	return tool + " " + string(budget.JSON(a))
}
