package action

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

type definition struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []step }
}

type step struct {
	ID, Name, If, Uses, Run string
	Env, With               map[string]string
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func readAction[T any](t *testing.T) (action T) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(read(t, "../action.yml")), &action))
	return action
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// gitHub is what outlives a job: the repository, its cache and its pull request's comments.
type gitHub struct {
	*testing.T
	workspace, comments string
	entries             []entry // oldest first
	// binary, if set, is the script that the cache gives in place of a build.
	binary string
	env    []string
}

type entry struct{ key, dir string }

func newGitHub(t *testing.T, workspace string) *gitHub {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins play a Unix runner")
	}
	root, home := testenv.Must(t, testenv.Checkout), t.TempDir()
	g := &gitHub{T: t, workspace: workspace, comments: filepath.Join(home, "comments.json")}
	testenv.WriteFiles(t, home, map[string]string{"comments.json": "[]"})
	g.env = append(testenv.Environ(t),
		"PATH="+filepath.Join(root, "action", "testdata")+string(os.PathListSeparator)+os.Getenv("PATH"),
		"JQ="+testenv.Must(t, testenv.Jq), "COMMENTS="+g.comments,
		"CI=true", "GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH="+root, "GITHUB_WORKSPACE="+workspace,
		"GITHUB_REPOSITORY=acme/shop", "GITHUB_SERVER_URL=https://github.example", "GITHUB_RUN_ATTEMPT=1",
		"RUNNER_OS=Linux", "RUNNER_ARCH=X64")
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} { // these would move with $HOME
		value, err := exec.CommandContext(t.Context(), "go", "env", name).Output()
		must(t, err)
		g.env = append(g.env, name+"="+strings.TrimSpace(string(value)))
	}
	return g
}

// job is one run of the action.
type job struct {
	*gitHub
	temp    string
	env     []string
	context map[string]string
	// ran names the steps that were not skipped, and exit is the exit code of the first that failed.
	ran  []string
	exit int
	log  string
}

// run runs the action's steps for an event. The values hold inputs, other contexts' values, and variables in capitals.
func (g *gitHub) run(e event, values map[string]string) *job {
	g.Helper()
	j := &job{gitHub: g, temp: filepath.Join(g.TempDir(), "é temp"), context: e.context()}
	testenv.WriteFiles(g, j.temp, map[string]string{"event.json": e.payload()})
	j.env = append(slices.Clone(g.env), "GITHUB_EVENT_NAME="+e.name, "GITHUB_REF="+e.ref, "RUNNER_TEMP="+j.temp,
		"GITHUB_RUN_ID="+filepath.Base(filepath.Dir(j.temp)), "GITHUB_EVENT_PATH="+filepath.Join(j.temp, "event.json"))
	for _, file := range []string{"GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY"} {
		j.env = append(j.env, file+"="+filepath.Join(j.temp, file))
	}
	action := readAction[definition](g.T)
	for name, input := range action.Inputs {
		j.context["inputs."+name] = input.Default
	}
	for name, value := range values {
		if name == strings.ToUpper(name) {
			j.env = append(j.env, name+"="+value)
		} else {
			j.context["inputs."+name] = value
		}
	}
	for _, s := range action.Runs.Steps {
		if j.context["steps."+s.ID+".outcome"] = "skipped"; j.holds(s.If) {
			j.ran, j.context["steps."+s.ID+".outcome"] = append(j.ran, s.Name), "ran"
			j.do(s)
		}
	}
	return j
}

var (
	expression = regexp.MustCompile(`(?s)\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`^([\w.-]+) (==|!=) '(\w*)'$`)
)

// holds evaluates a condition, in as much of GitHub's language as the action uses.
func (j *job) holds(condition string) bool {
	holds := j.exit == 0 || strings.Contains(condition, "!cancelled()")
	for term := range strings.SplitSeq(expression.ReplaceAllString(condition, "$1"), " && ") {
		if parts := comparison.FindStringSubmatch(term); parts != nil {
			holds = holds && (j.context[parts[1]] == parts[3]) == (parts[2] == "==")
		} else if term != "" && term != "!cancelled()" {
			j.Fatalf("cannot evaluate %q", term)
		}
	}
	return holds
}

func (j *job) expand(templates map[string]string) map[string]string {
	values := maps.Clone(templates)
	for name, template := range values {
		values[name] = expression.ReplaceAllStringFunc(template, func(found string) string {
			return j.context[expression.FindStringSubmatch(found)[1]]
		})
	}
	return values
}

func (j *job) do(s step) {
	with := j.expand(s.With)
	switch name, _, _ := strings.Cut(s.Uses, "@"); name {
	case "":
		j.shell(s)
	case "actions/cache/restore":
		if j.restore(with) {
			j.context["steps."+s.ID+".outputs.cache-hit"] = "true"
		}
	case "actions/cache/save":
		if slices.ContainsFunc(j.entries, func(e entry) bool { return e.key == with["key"] }) {
			j.Fatalf("the key %s is taken", with["key"])
		}
		j.entries = append(j.entries, entry{with["key"], j.TempDir()})
		j.copy(with["path"], j.entries[len(j.entries)-1].dir)
	case "actions/setup-go":
		j.log += "set up Go " + with["go-version"] + "\n"
	default:
		j.Fatalf("cannot run %s", s.Uses)
	}
}

// restore reports whether the key itself was found.
func (j *job) restore(with map[string]string) bool {
	if j.binary != "" && with["restore-keys"] == "" {
		must(j.T, os.MkdirAll(with["path"], 0o755))
		// The shell writes it: a file that this process has open for writing cannot be run by a parallel test's child.
		j.command("sh", "-c", `printf %s "$1" >"$2" && chmod +x "$2"`, "sh", j.binary, with["path"]+"/vitest-mcp")
		return true
	}
	for _, e := range slices.Backward(j.entries) {
		if e.key == with["key"] || with["restore-keys"] != "" && strings.HasPrefix(e.key, with["restore-keys"]) {
			j.copy(e.dir, with["path"])
			return e.key == with["key"]
		}
	}
	return false
}

// copy passes over a folder that is missing, as the cache action does.
func (j *job) copy(from, to string) {
	if _, err := os.Stat(from); err == nil {
		j.command("cp", "-Rp", from+"/.", to)
	}
}

func (g *gitHub) command(name string, args ...string) string {
	g.Helper()
	cmd := exec.CommandContext(g.Context(), name, args...)
	cmd.Dir, cmd.Env = g.workspace, g.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		g.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (j *job) shell(s step) {
	testenv.WriteFiles(j, j.temp, map[string]string{"GITHUB_OUTPUT": ""})
	bash := exec.CommandContext(j.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	bash.Dir, bash.Env = j.workspace, slices.Clone(j.env)
	for name, value := range j.expand(s.Env) {
		bash.Env = append(bash.Env, name+"="+value)
	}
	out, err := bash.CombinedOutput()
	if j.log += string(out); err != nil && j.exit == 0 {
		j.exit = bash.ProcessState.ExitCode()
	}
	for line := range strings.Lines(read(j.T, filepath.Join(j.temp, "GITHUB_OUTPUT"))) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		j.context["steps."+s.ID+".outputs."+name] = value
	}
}

// event is what starts a job. A pull request has the repository that it comes from.
type event struct{ name, ref, from, before string }

func (e event) context() map[string]string {
	context := map[string]string{"github.token": "token", "github.event.repository.default_branch": "main"}
	if e.from != "" {
		context["github.event.pull_request.number"] = "7"
		context["github.event.pull_request.head.repo.full_name"] = e.from
	}
	return context
}

func (e event) payload() string {
	if e.from != "" {
		return `{"pull_request": {"base": {"ref": "main"}}}`
	}
	return `{"before": "` + e.before + `"}`
}
