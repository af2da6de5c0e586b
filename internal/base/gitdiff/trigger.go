package gitdiff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/ci"
)

// A trigger is what a CI service says of the event that started the job. Outside one, it names only the default branch.
type trigger struct {
	// bases are tried in order, until one is in the clone and does not hold the change already.
	bases []string
	// defaultName is the service's name for the default branch, which a CI clone does not record.
	defaultName string
	// head is the pull request's last commit, and mayLackHead is set if the job checks out another by default.
	head        string
	mayLackHead bool
	// whyNoChange is the cause and the fix, should the base turn out to be HEAD.
	whyNoChange string
}

// theDefaultBranch stands among a trigger's bases for a branch that has yet to be found.
const theDefaultBranch = ""

// gitHubEvent holds what is needed of the payload in $GITHUB_EVENT_PATH.
type gitHubEvent struct {
	Ref, Before string
	Forced      bool
	Repository  struct {
		DefaultBranch string `json:"default_branch"`
	}
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	PullRequest struct {
		Base, Head struct{ Ref, SHA string }
	} `json:"pull_request"`
}

func inCI() bool {
	return ci.Detect(os.Getenv)
}

func readTrigger() (trigger, error) {
	if os.Getenv("GITHUB_EVENT_NAME") == "" && os.Getenv("GITHUB_BASE_REF") == "" {
		return gitLabTrigger(os.Getenv), nil
	}
	// A container that a step starts may have the variables without the file. Most events can do without it.
	payload, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	return gitHubTrigger(os.Getenv, payload)
}

func gitHubTrigger(getenv func(string) string, payload []byte) (trigger, error) {
	var event gitHubEvent
	readable := json.Unmarshal(payload, &event) == nil
	name, pull := getenv("GITHUB_EVENT_NAME"), event.PullRequest
	noPayload := fmt.Sprintf("$GITHUB_EVENT_PATH (%s) does not lead to the payload of the %s event; "+
		"make that file readable here", getenv("GITHUB_EVENT_PATH"), name)

	t := otherTrigger()
	switch target := cmp.Or(pull.Base.Ref, getenv("GITHUB_BASE_REF")); {
	case target != "":
		// The payload's commit comes second: it may be older than the one that GitHub merged the pull request into.
		t.bases, t.head = []string{"origin/" + target}, pull.Head.SHA
		if pull.Base.SHA != "" {
			t.bases = append(t.bases, pull.Base.SHA)
		}
		t.mayLackHead = name == "pull_request_target"
		t.whyNoChange = "the job has not checked out the pull request; " + checkOutPullRequest
	case name == "merge_group" && event.MergeGroup.BaseSHA == "":
		return trigger{}, fmt.Errorf("the merge queue's base is unknown: %s, or name the base with --base", noPayload)
	case name == "merge_group":
		t.bases = []string{event.MergeGroup.BaseSHA}
		t.whyNoChange = "the job has not checked out the merge group; give actions/checkout no `ref`"
	case name == "push" && !readable:
		t.whyNoChange = noPayload
	case name == "push":
		tag := strings.HasPrefix(cmp.Or(event.Ref, getenv("GITHUB_REF")), "refs/tags/")
		t = pushTrigger(event.Before, tag, event.Forced)
	}
	t.defaultName = event.Repository.DefaultBranch
	return t, nil
}

const checkOutPullRequest = "run it on the `pull_request` event, and give actions/checkout " +
	"`ref: ${{ github.event.pull_request.head.sha }}`"

func gitLabTrigger(getenv func(string) string) trigger {
	t := otherTrigger()
	// The first is set in a merged results pipeline only, where HEAD already holds the target's later commits.
	commit := cmp.Or(getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"))
	switch target := getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"); {
	case commit != "" || target != "":
		t.bases = []string{cmp.Or(commit, "origin/"+target)}
		t.whyNoChange = "the merge request has no commit that its target lacks; push one"
	case getenv("CI_PIPELINE_SOURCE") == "push":
		t = pushTrigger(getenv("CI_COMMIT_BEFORE_SHA"), getenv("CI_COMMIT_TAG") != "", false)
	}
	t.defaultName = getenv("CI_DEFAULT_BRANCH")
	return t
}

// pushTrigger takes the commit that the ref was at before the push, which is all zeros for a new ref.
func pushTrigger(before string, tag, forced bool) trigger {
	t := otherTrigger()
	switch {
	case tag:
		t.whyNoChange = "a tag brings no commits of its own; run this job for branches only"
		return t
	case strings.Trim(before, "0") == "":
		t.whyNoChange = "this first push of the branch brings no commit that the default branch lacks; push one"
		return t
	case forced:
		// After a rebase, what came since the old commit includes all that the default branch gained.
		t.bases = []string{theDefaultBranch, before}
	default:
		t.bases = []string{before, theDefaultBranch}
	}
	t.whyNoChange = fmt.Sprintf("the branch was at %s before this push, and HEAD adds nothing to that commit "+
		"or the clone lacks it; run `git fetch origin %s`", before, before)
	return t
}

func otherTrigger() trigger {
	return trigger{
		bases:       []string{theDefaultBranch},
		whyNoChange: "no push or pull request is known to have started this job; run it on one of those",
	}
}
