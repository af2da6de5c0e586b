package gitdiff

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const zeros = "0000000000000000000000000000000000000000"

func TestBasesOfEachEvent(t *testing.T) {
	const pull = `{"pull_request": {"base": {"ref": "next", "sha": "b1"}, "head": {"sha": "h1"}}}`
	const main = theDefaultBranch
	for _, row := range []struct {
		env, payload string
		want         []string
	}{
		{"", "", []string{main}},
		{"GITHUB_EVENT_NAME=push", `{"before": "a1", "ref": "refs/heads/x"}`, []string{"a1", main}},
		{"GITHUB_EVENT_NAME=push", `{"before": "a1", "forced": true}`, []string{main, "a1"}},
		{"GITHUB_EVENT_NAME=push", `{"before": "` + zeros + `"}`, []string{main}},
		{"GITHUB_EVENT_NAME=push", `{"before": "a1", "ref": "refs/tags/v1"}`, []string{main}},
		{"GITHUB_EVENT_NAME=push", `not JSON`, []string{main}},
		{"GITHUB_EVENT_NAME=merge_group", `{"merge_group": {"base_sha": "b1"}}`, []string{"b1"}},
		{"GITHUB_EVENT_NAME=pull_request", pull, []string{"origin/next", "b1"}},
		{"GITHUB_EVENT_NAME=pull_request_review", pull, []string{"origin/next", "b1"}},
		{"GITHUB_EVENT_NAME=pull_request GITHUB_BASE_REF=next", "", []string{"origin/next"}},
		{"GITHUB_EVENT_NAME=schedule", `{}`, []string{main}},
		{"CI_PIPELINE_SOURCE=push CI_COMMIT_BEFORE_SHA=a1", "", []string{"a1", main}},
		{"CI_PIPELINE_SOURCE=push CI_COMMIT_BEFORE_SHA=" + zeros, "", []string{main}},
		{"CI_PIPELINE_SOURCE=push CI_COMMIT_BEFORE_SHA=a1 CI_COMMIT_TAG=v1", "", []string{main}},
		{"CI_MERGE_REQUEST_TARGET_BRANCH_SHA=t1 CI_MERGE_REQUEST_DIFF_BASE_SHA=b1", "", []string{"t1"}},
		{"CI_MERGE_REQUEST_TARGET_BRANCH_NAME=next", "", []string{"origin/next"}},
	} {
		t.Run(row.env, func(t *testing.T) {
			startJob(t, row.env, row.payload)
			if got, err := readTrigger(); err != nil || !slices.Equal(got.bases, row.want) {
				t.Errorf("%s: bases %q (%v), want %q", row.payload, got.bases, err, row.want)
			}
		})
	}
}

// startJob sets the NAME=VALUE pairs in env, and gives the job a payload.
func startJob(t *testing.T, env, payload string) {
	t.Helper()
	for pair := range strings.FieldsSeq(env) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	path := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(path, []byte(payload), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GITHUB_EVENT_PATH", path)
}

func (c clone) onGitHub(event, payload string, values ...any) {
	c.Helper()
	startJob(c.T, "GITHUB_ACTIONS=true GITHUB_EVENT_NAME="+event, fmt.Sprintf(payload, values...))
}

// add commits a new file, and returns the commit.
func (c clone) add(name string) string {
	c.write(name, name+"\n")
	c.commit()
	return c.git("rev-parse", "HEAD")
}

func TestPush(t *testing.T) {
	origin := newClone(t)
	origin.git("branch", "master") // a leftover, which the payload's default branch must outrank
	origin.git("branch", "-m", "trunk")
	before := origin.add("old.ts")
	origin.add("a.ts")
	origin.add("b.ts")
	c := origin.cloned()
	c.git("remote", "set-head", "origin", "--delete")
	push := func(ref, before string, forced bool) {
		c.onGitHub("push", `{"ref": %q, "before": %q, "forced": %t, "repository": {"default_branch": "trunk"}}`,
			ref, before, forced)
	}
	lost := strings.Repeat("1", 40)

	push("refs/heads/trunk", before, false)
	c.expect("", "a.ts whole", "b.ts whole")
	origin.cloned("--depth=1").expectError("", "give actions/checkout `fetch-depth: 0`")
	push("refs/heads/trunk", before, true)
	c.expect("", "a.ts whole", "b.ts whole")
	push("refs/heads/trunk", lost, true)
	c.expectError("", "run `git fetch origin "+lost+"`")
	push("refs/tags/v1", zeros, false)
	c.expectError("", "a tag brings no commits")

	c.git("checkout", "-qb", "topic")
	push("refs/heads/topic", zeros, false)
	c.expectError("", "first push of the branch")
	first := c.add("c.ts")
	c.add("d.ts")
	c.expect("", "c.ts whole", "d.ts whole")
	push("refs/heads/topic", lost, true)
	c.expect("", "c.ts whole", "d.ts whole")
	push("refs/heads/topic", first, false)
	c.expect("", "d.ts whole")
}

func TestMergeQueue(t *testing.T) {
	c := newClone(t)
	c.git("checkout", "-q", "--detach")
	ahead := c.add("ahead in the queue.ts")
	c.add("ours.ts")
	c.onGitHub("merge_group", `{"merge_group": {"base_sha": %q}}`, ahead)
	c.expect("", "ours.ts whole")
	c.onGitHub("merge_group", "")
	c.expectError("", "does not lead to the payload of the merge_group event")
}

func TestPullRequest(t *testing.T) {
	origin := newClone(t)
	base := origin.git("rev-parse", "HEAD")
	origin.git("checkout", "-qb", "topic")
	head := origin.add("ours.ts")
	origin.git("checkout", "-q", "main")
	origin.add("theirs.ts")
	c := origin.cloned()
	const payload = `{"pull_request": {"base": {"ref": "main", "sha": %q}, "head": {"sha": %q}}}`

	c.onGitHub("pull_request_target", payload, base, head)
	c.expectError("", "run it on the `pull_request` event")
	origin.cloned("--depth=1").expectError("", "run it on the `pull_request` event")
	c.git("merge", "-qm", "as GitHub merges it", head)
	c.expect("", "ours.ts whole")
	c.onGitHub("pull_request", payload, base, head)
	c.expect("", "ours.ts whole")

	// The job runs again after the pull request was merged.
	c.git("update-ref", "refs/remotes/origin/main", "HEAD")
	c.git("checkout", "-q", head)
	c.expect("", "ours.ts whole")
}

func TestInCIHeadIsNotComparedWithItself(t *testing.T) {
	c := newClone(t, "a.ts")
	c.expect("")
	t.Setenv("CI", "true")
	c.expectError("", "the base main holds HEAD's work already: no push or pull request")
	c.expect("main")
	c.write("shards/coverage-final.json", "{}")
	c.expectError("", "name the base with --base")
	c.edit("a.ts", 1)
	c.expect("", "a.ts [[1 1]]", "shards/coverage-final.json whole")
	c.edit("a.ts")
	c.edit("b.ts")
	c.expect("", "b.ts whole", "shards/coverage-final.json whole")
}
