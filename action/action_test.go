package action

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

var (
	pullRequest = event{name: "pull_request", ref: "refs/pull/7/merge", from: "acme/shop"}
	pushToMain  = event{name: "push", ref: "refs/heads/main", before: "HEAD~"}
)

// expect checks the exit code, and that the log holds each text.
func (j *job) expect(exit int, texts ...string) *job {
	j.Helper()
	if j.exit != exit || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(j.log, text) }) {
		j.Fatalf("exit code %d after %q, want %d and %q in:\n%s", j.exit, j.ran, exit, texts, j.log)
	}
	return j
}

// expectComments checks that there is one comment for each text, and that it holds the text.
func (g *gitHub) expectComments(texts ...string) {
	g.Helper()
	var comments []struct{ Body string }
	must(g.T, json.Unmarshal([]byte(read(g.T, g.comments)), &comments))
	holds := func(comment struct{ Body string }, text string) bool { return strings.Contains(comment.Body, text) }
	if !slices.EqualFunc(comments, texts, holds) {
		g.Fatalf("the comments are %q, want %q", comments, texts)
	}
}

func (g *gitHub) commit(files map[string]string) {
	testenv.WriteFiles(g, g.workspace, files)
	g.command("git", "add", "-A")
	g.command("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "step")
}

func testOf(name, call string) string {
	return "import { test } from 'vitest'\nimport * as m from './src/" + name + "'\ntest('runs', () => { " + call + " })\n"
}

func TestAPullRequestFromFirstPushToPass(t *testing.T) {
	t.Parallel()
	g := newGitHub(t, testenv.Project(t, testenv.DefaultMajor, nil))
	g.command("git", "init", "-qb", "main")
	g.commit(map[string]string{".gitignore": "node_modules\n"})
	g.commit(map[string]string{
		"src/one.ts": "export const one = () => 1\n", "one.test.ts": testOf("one", "m.one()"),
		"src/tip.ts": "export function tip(n: number) {\n  return n\n}\n", "tip.test.ts": testOf("tip", "m.tip(1)"),
	})
	inputs := map[string]string{"patch-threshold": "80", "GOOS": "plan9"}
	first := g.run(pushToMain, inputs).expect(0, "Ran 2 test files")
	if bin := strings.TrimSpace(read(t, filepath.Join(first.temp, "GITHUB_PATH"))); !strings.HasPrefix(bin, first.temp) {
		t.Errorf("later steps look for the binary in %q", bin)
	}
	g.expectComments()

	g.command("git", "update-ref", "refs/remotes/origin/main", "HEAD")
	g.commit(map[string]string{
		"src/tip.ts": "export function tip(n: number) {\n  if (n < 0) {\n    return 0\n  }\n  return n\n}\n",
	})
	failed := g.run(pullRequest, inputs).expect(3, "Ran 1 test file, reused 1", "::warning file=src/tip.ts,line=3,")
	if slices.Contains(failed.ran, "Build the binary") {
		t.Error("the binary was built again")
	}
	g.expectComments("Patch coverage: 50%")
	g.run(pullRequest, inputs).expect(3, "reused 2") // the job that failed has saved its results

	g.commit(map[string]string{"tip.test.ts": testOf("tip", "m.tip(1); m.tip(-1)")})
	g.run(pullRequest, inputs).expect(0, "Ran 1 test file, reused 1")
	g.expectComments("Patch coverage: 100%")

	g.run(pushToMain, map[string]string{"verify": "100"}).expect(0, "Ran 2 test files")

	g.run(pullRequest, map[string]string{"patch-threshold": "most"}).expect(2, "--patch-threshold")
	g.expectComments("no answer for the latest commit")
	if left := g.command("git", "status", "--porcelain", "--ignored"); left != "" {
		t.Errorf("the workspace holds:\n%s", left)
	}
}

// withStandIn has a binary that prints its folder and its arguments, and writes $REPORT as its Markdown.
func withStandIn(t *testing.T) *gitHub {
	t.Helper()
	g := newGitHub(t, t.TempDir())
	must(t, os.Mkdir(filepath.Join(g.workspace, "-é $(app)"), 0o755))
	g.binary = `#!/bin/sh
printf %s "$REPORT" >"${2#--output=markdown=}"
printf '[%s]' "$@" | sed 's/\[--output=markdown=[^]]*]//; s/--cache-dir=[^]]*/--cache-dir/'
echo " in $PWD with the token '$GH_TOKEN'"`
	g.env = append(g.env, "GH_TOKEN=")
	return g
}

func TestTheArgumentsFollowTheEventAndTheInputs(t *testing.T) {
	t.Parallel()
	const change = "[coverage][--changed][--whole-project][--cache-dir]"
	type inputs = map[string]string
	for _, c := range []struct {
		event  event
		inputs inputs
		want   string
		saves  bool
	}{
		{pullRequest, nil, change, true},
		{event{name: "merge_group", ref: "refs/heads/queue"}, nil, change, true},
		{event{name: "push", ref: "refs/heads/topic"}, nil, change, true},
		{pushToMain, nil, change + "[--verify=10]", true},
		{pushToMain, inputs{"verify": "0"}, change, true},
		{event{name: "push", ref: "refs/tags/main"}, inputs{"patch-threshold": "80"}, "[coverage][--cache-dir]", true},
		{event{name: "schedule", ref: "refs/heads/main"}, nil, "[coverage][--cache-dir][--verify=10]", true},
		{event{name: "pull_request_target", ref: "refs/heads/topic", from: "fork/shop"}, nil, change, false},
		{event{name: "workflow_run", ref: "refs/heads/topic"}, nil, "[coverage][--cache-dir]", false},
		{
			pullRequest, inputs{"whole-project": "false", "patch-threshold": "1 $(id)"},
			"[coverage][--changed][--patch-threshold=1 $(id)][--cache-dir]", true,
		},
		{
			pullRequest, inputs{"args": "  --project=a é \r\n\n*\n'$HOME' `id` \\n", "working-directory": "-é $(app)"},
			change + "[--project=a é][*]['$HOME' `id` \\n]", true,
		},
		{
			pushToMain, inputs{"reports": "my shards\n-b/*.json\n", "args": "--threshold=1"},
			"[report][--changed][--threshold=1][--][my shards][-b/*.json]", false,
		},
	} {
		g := withStandIn(t)
		folder := filepath.Join(g.workspace, c.inputs["working-directory"])
		j := g.run(c.event, c.inputs).expect(0, c.want+" in "+folder+" with the token ''")
		if slices.Contains(j.ran, "Save the results") != c.saves {
			t.Errorf("%v with %v ran %q", c.event, c.inputs, j.ran)
		}
	}
}

func TestEachUseKeepsOneComment(t *testing.T) {
	t.Parallel()
	g := withStandIn(t)
	const quoted = `[{"id": 0, "user": {"login": "someone"}, "body": "quoted <!-- vitest-mcp -->"}]`
	must(t, os.WriteFile(g.comments, []byte(quoted), 0o644))

	g.run(pullRequest, nil).expect(0)
	g.run(pullRequest, map[string]string{"REPORT": "off", "comment": "false"}).expect(0)
	g.run(event{name: "pull_request", from: "fork/shop"}, map[string]string{"REPORT": "fork"}).expect(0)
	g.expectComments("quoted")

	for _, report := range []string{"first", "`$(id)` \"é\""} {
		g.run(pullRequest, map[string]string{"REPORT": report}).expect(0)
		g.run(pullRequest, map[string]string{"REPORT": "named " + report, "name": "\" --> 24"}).expect(0)
		g.expectComments("quoted", report+"\n<!-- vitest-mcp -->", "named "+report)
	}
	g.run(pullRequest, map[string]string{"REPORT": "lost", "READ_ONLY": "1"}).
		expect(0, "::warning title=vitest-mcp::The comment was not written. Give the job the permission")
}

func TestABadInputIsNamedBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"cache", "comment", "whole-project", "working-directory"} {
		j := withStandIn(t).run(pullRequest, map[string]string{name: "yes"}).
			expect(2, "::error title=vitest-mcp::The input "+name)
		if !slices.Equal(j.ran, []string{"Plan"}) {
			t.Errorf("%s: ran %q", name, j.ran)
		}
	}
}

func TestWithoutACacheOrGo(t *testing.T) {
	t.Parallel()
	g, bin := withStandIn(t), t.TempDir()
	g.command("sh", "-c", `printf '#!/bin/sh\nexit 9' >"$1/go" && chmod +x "$1/go"`, "sh", bin)
	j := g.run(pullRequest, map[string]string{"cache": "false", "PATH": bin + ":" + os.Getenv("PATH"), "comment": "false"})
	if j.expect(9, "set up Go 1."); !slices.Equal(j.ran, []string{"Plan", "Set up Go", "Build the binary"}) {
		t.Errorf("ran %q", j.ran)
	}
}
