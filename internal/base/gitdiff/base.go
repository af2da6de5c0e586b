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

// A comparison is a base, and the commit at which HEAD left it.
type comparison struct {
	base, mergeBase string
	// ifUnchanged is set in CI when a base that nobody named is HEAD itself. Passing would then mean nothing.
	ifUnchanged error
}

// findComparison uses the named base or, if that is empty, the one that the CI service's event implies.
func (r *repository) findComparison(ctx context.Context, named string) (comparison, error) {
	if named != "" {
		return r.compareWith(ctx, named)
	}
	t, err := readTrigger()
	if err != nil {
		return comparison{}, err
	}
	if !inCI() && len(t.bases) == 1 {
		return r.compareWithCandidate(ctx, t, t.bases[0])
	}
	if t.mayLackHead && t.head != "" && !r.holds(ctx, "HEAD", t.head) {
		return comparison{}, fmt.Errorf("HEAD does not hold the pull request's commit %s, as `pull_request_target` "+
			"checks out the base; %s%s", t.head, checkOutPullRequest, r.adviceIfShallow())
	}
	return r.firstWithChange(ctx, t)
}

// firstWithChange returns the first of the trigger's bases that lacks the change, or else the first that is usable.
func (r *repository) firstWithChange(ctx context.Context, t trigger) (comparison, error) {
	var fallback comparison
	var firstErr error
	for _, base := range t.bases {
		c, err := r.compareWithCandidate(ctx, t, base)
		switch {
		case err != nil:
			firstErr = cmp.Or(firstErr, err)
		case !r.holds(ctx, c.base, "HEAD") && (t.head == "" || !r.holds(ctx, c.base, t.head)):
			return c, nil
		case fallback.base == "":
			fallback = c
		}
	}
	if fallback.base == "" {
		return comparison{}, firstErr
	}
	if inCI() {
		fallback.ifUnchanged = fmt.Errorf(
			"there is no change to measure, since the base %s holds HEAD's work already: %s%s. "+
				"Or name the base with --base", fallback.base, t.whyNoChange, r.adviceIfShallow())
	}
	return fallback, nil
}

func (r *repository) compareWithCandidate(ctx context.Context, t trigger, base string) (c comparison, err error) {
	if base == theDefaultBranch {
		if base, err = r.defaultBranch(ctx, t.defaultName); err != nil {
			return comparison{}, err
		}
	}
	return r.compareWith(ctx, base)
}

func (r *repository) compareWith(ctx context.Context, base string) (comparison, error) {
	args := []string{"merge-base", "--end-of-options", base, "HEAD"}
	// During a merge, the working tree already holds what the other side brings.
	if _, err := os.Stat(filepath.Join(r.gitDir, "MERGE_HEAD")); err == nil {
		args = append(args, "MERGE_HEAD")
	}
	out, err := r.git(ctx, args...)
	if ctx.Err() != nil {
		return comparison{}, err
	}
	if err != nil {
		return comparison{}, r.whyNoMergeBase(ctx, base)
	}
	return comparison{base: base, mergeBase: strings.TrimSpace(string(out))}, nil
}

// holds reports whether a commit is in the history of ref.
func (r *repository) holds(ctx context.Context, ref, commit string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, ref)
	return err == nil
}

// defaultBranch takes the CI service's name for the branch, if it gave one.
func (r *repository) defaultBranch(ctx context.Context, name string) (string, error) {
	if name != "" && r.hasCommit(ctx, "origin/"+name) {
		return "origin/" + name, nil
	}
	usual := []string{"refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master"}
	list := []string{"for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD"}
	out, err := r.git(ctx, append(list, usual...)...)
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
	for _, ref := range slices.Concat([]string{"refs/remotes/origin/HEAD"}, remoteHeads, usual) {
		if branch, ok := branches[ref]; ok {
			return branch, nil
		}
	}
	switch {
	case !r.hasCommit(ctx, "HEAD"):
		return "", errNoCommit
	case name != "":
		return "", r.whyNoMergeBase(ctx, "origin/"+name)
	case r.shallow:
		return "", fmt.Errorf("this shallow clone has no default branch to compare with; %s",
			fetchAdvice(true, allBranches))
	}
	return "", fmt.Errorf("found no base to compare with: no remote has a default branch, "+
		"and there is no main or master; name one with --base (%s)", r.someBranches(ctx))
}

var errNoCommit = errors.New("this repository has no commit to compare with; " +
	"make a first commit, or ask for a target in place of the change")

func (r *repository) whyNoMergeBase(ctx context.Context, base string) error {
	known := r.hasCommit(ctx, base)
	branch, remote := strings.CutPrefix(base, "origin/")
	switch {
	case !r.hasCommit(ctx, "HEAD"):
		return errNoCommit
	case known && r.shallow:
		return fmt.Errorf("this clone is too shallow to hold the commit at which HEAD left %s; %s",
			base, fetchAdvice(true, ""))
	case known:
		return fmt.Errorf("HEAD and %s share no history; name the branch that this one started from with --base", base)
	case r.hasCommit(ctx, "origin/"+base):
		return fmt.Errorf("the base %q is not a local branch here; use --base origin/%s", base, base)
	case remote:
		return fmt.Errorf("the base %q is not in this clone; %s", base,
			fetchAdvice(r.shallow, fmt.Sprintf("%s:refs/remotes/%s", branch, base)))
	case r.shallow:
		return fmt.Errorf("the base %q is not in this shallow clone; %s", base, fetchAdvice(true, allBranches))
	}
	return fmt.Errorf("the base %q is not a branch, tag or commit here; fetch it, or name another with --base (%s)",
		base, r.someBranches(ctx))
}

const allBranches = `"+refs/heads/*:refs/remotes/origin/*"`

func (r *repository) adviceIfShallow() string {
	if !r.shallow {
		return ""
	}
	return ". This clone is shallow, so " + fetchAdvice(true, "")
}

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
	out, _ := r.git(ctx, "for-each-ref", "--count=6", "--sort=-committerdate", "--format=%(refname:short)",
		"refs/heads", "refs/remotes")
	return "recent branches: " + cmp.Or(strings.Join(splitAt(out, '\n'), ", "), "none")
}
