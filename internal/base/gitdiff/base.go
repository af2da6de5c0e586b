package gitdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// findMergeBase returns the base, found here if it is empty, and the commit at which HEAD left it.
func (r *repository) findMergeBase(ctx context.Context, base string) (ref, commit string, err error) {
	if base = cmp.Or(base, pullRequestBase()); base == "" {
		if base, err = r.defaultBranch(ctx); err != nil {
			return "", "", err
		}
	}
	args := []string{"merge-base", "--end-of-options", base, "HEAD"}
	// During a merge, the working tree already holds what the other side brings.
	if _, err := os.Stat(filepath.Join(r.gitDir, "MERGE_HEAD")); err == nil {
		args = append(args, "MERGE_HEAD")
	}
	out, err := r.git(ctx, args...)
	if ctx.Err() != nil {
		return "", "", err
	}
	if err != nil {
		return "", "", r.whyNoMergeBase(ctx, base)
	}
	return base, strings.TrimSpace(string(out)), nil
}

// pullRequestBase is the base that GitHub Actions or GitLab CI names, if any.
func pullRequestBase() string {
	remote := func(variable string) string {
		if branch := os.Getenv(variable); branch != "" {
			return "origin/" + branch
		}
		return ""
	}
	return cmp.Or(
		remote("GITHUB_BASE_REF"),
		// Set in a merged results pipeline only, where HEAD already holds the target's later commits.
		os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
		os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA"),
		remote("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
	)
}

func (r *repository) defaultBranch(ctx context.Context) (string, error) {
	out, err := r.git(ctx, "for-each-ref", "--format=%(refname) %(symref)",
		"refs/remotes/*/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master")
	if err != nil {
		return "", err
	}
	branches := map[string]string{}
	var remoteHeads []string
	for _, line := range splitAt(out, '\n') {
		ref, target, _ := strings.Cut(line, " ")
		branches[ref] = strings.TrimPrefix(strings.TrimPrefix(cmp.Or(target, ref), "refs/remotes/"), "refs/heads/")
		if target != "" {
			remoteHeads = append(remoteHeads, ref)
		}
	}
	for _, ref := range slices.Concat(
		[]string{"refs/remotes/origin/HEAD"}, remoteHeads,
		[]string{"refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master"},
	) {
		if branch, ok := branches[ref]; ok {
			return branch, nil
		}
	}
	switch {
	case !r.hasCommit(ctx, "HEAD"):
		return "", errNoCommit
	case r.shallow:
		return "", fmt.Errorf("this shallow clone has no default branch to compare with; %s", fetchAdvice(true, allBranches))
	}
	return "", fmt.Errorf("found no base to compare with: no remote has a default branch, and there is no main or master; name one with --base (%s)", r.someBranches(ctx))
}

var errNoCommit = errors.New("this repository has no commit to compare with; make a first commit, or ask for a target in place of the change")

func (r *repository) whyNoMergeBase(ctx context.Context, base string) error {
	known := r.hasCommit(ctx, base)
	branch, remote := strings.CutPrefix(base, "origin/")
	switch {
	case !r.hasCommit(ctx, "HEAD"):
		return errNoCommit
	case known && r.shallow:
		return fmt.Errorf("this clone is too shallow to hold the commit at which HEAD left %s; %s", base, fetchAdvice(true, ""))
	case known:
		return fmt.Errorf("HEAD and %s share no history; name the branch that this one started from with --base", base)
	case r.hasCommit(ctx, "origin/"+base):
		return fmt.Errorf("the base %q is not a local branch here; use --base origin/%s", base, base)
	case remote:
		return fmt.Errorf("the base %q is not in this clone; %s", base, fetchAdvice(r.shallow, fmt.Sprintf("%s:refs/remotes/%s", branch, base)))
	case r.shallow:
		return fmt.Errorf("the base %q is not in this shallow clone; %s", base, fetchAdvice(true, allBranches))
	}
	return fmt.Errorf("the base %q is not a branch, tag or commit here; fetch it, or name another with --base (%s)", base, r.someBranches(ctx))
}

const allBranches = `"+refs/heads/*:refs/remotes/origin/*"`

// fetchAdvice says how to get the missing history, in the terms of the CI service if there is one.
func fetchAdvice(shallow bool, refspec string) string {
	command := "git fetch origin"
	if shallow {
		command = "git fetch --unshallow origin"
	}
	advice := "run `" + strings.TrimSpace(command+" "+refspec) + "`"
	switch {
	case shallow && os.Getenv("GITHUB_ACTIONS") != "":
		return advice + ", or give actions/checkout `fetch-depth: 0`"
	case shallow && os.Getenv("GITLAB_CI") != "":
		return advice + ", or set `GIT_DEPTH: 0` in the job's variables"
	}
	return advice
}

func (r *repository) hasCommit(ctx context.Context, ref string) bool {
	_, err := r.git(ctx, "cat-file", "-e", "--end-of-options", ref+"^{commit}")
	return err == nil
}

func (r *repository) someBranches(ctx context.Context) string {
	out, _ := r.git(ctx, "for-each-ref", "--count=6", "--sort=-committerdate", "--format=%(refname:short)", "refs/heads", "refs/remotes")
	return "recent branches: " + cmp.Or(strings.Join(splitAt(out, '\n'), ", "), "none")
}
