// Package action tests the GitHub Action: action.yml at the top of the repository, and the scripts here.
package action

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// actionlint checks a workflow in a repository that has the action at its top.
func actionlint(t *testing.T, workflow string) {
	t.Helper()
	dir := t.TempDir()
	testenv.WriteFiles(t, dir, map[string]string{
		".git/HEAD": "", "action.yml": read(t, "../action.yml"), ".github/workflows/workflow.yml": workflow,
	})
	lint := exec.CommandContext(t.Context(), testenv.Must(t, testenv.Actionlint),
		"-shellcheck", testenv.Must(t, testenv.Shellcheck))
	lint.Dir = dir
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestWorkflowsInTheDocsPassActionlint(t *testing.T) {
	t.Parallel()
	workflows := regexp.MustCompile("(?s)```yaml\n(name: .*?)```").FindAllStringSubmatch(read(t, "../docs/ci.md"), -1)
	if len(workflows) != 2 {
		t.Fatalf("found %d workflows, want 2", len(workflows))
	}
	for _, workflow := range workflows {
		actionlint(t, strings.ReplaceAll(workflow[1], "OWNER/vitest-mcp@COMMIT", "./"))
	}
}

func TestTheProjectsOwnWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	actionlint(t, read(t, "../.github/workflows/test.yml"))
}

// actionlint does not look into an action's steps, so it gets them as those of a workflow with the same inputs.
func TestTheStepsPassActionlint(t *testing.T) {
	t.Parallel()
	type object = map[string]any
	action := readAction[struct {
		Inputs map[string]object
		Runs   struct{ Steps []object }
	}](t)
	for _, input := range action.Inputs {
		input["type"] = "string"
	}
	workflow, err := yaml.Marshal(object{
		"on":   object{"workflow_call": object{"inputs": action.Inputs}},
		"jobs": object{"action": object{"runs-on": "ubuntu-latest", "steps": action.Runs.Steps}},
	})
	must(t, err)
	actionlint(t, string(workflow))
}

func TestTheScriptsPassShellcheck(t *testing.T) {
	t.Parallel()
	scripts, _ := filepath.Glob("*.sh")
	lint := exec.CommandContext(t.Context(), testenv.Must(t, testenv.Shellcheck), scripts...)
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestNoValueIsPastedIntoAScript(t *testing.T) {
	t.Parallel()
	for _, s := range readAction[definition](t).Runs.Steps {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("the step %q has an expression in its script; pass it through env", s.Name)
		}
	}
}

func TestEveryInputIsDocumentedWithItsDefault(t *testing.T) {
	t.Parallel()
	for name, input := range readAction[definition](t).Inputs {
		row := "\n| `" + name + "` | `" + input.Default + "` |"
		if row = strings.Replace(row, "`` ", "", 1); !strings.Contains(read(t, "../docs/ci.md"), row) {
			t.Errorf("docs/ci.md lacks the row%s", row)
		}
	}
}
