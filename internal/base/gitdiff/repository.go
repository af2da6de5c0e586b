package gitdiff

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
)

// repository is a working tree. Git runs at its top, so the paths that it prints start there.
type repository struct {
	top     string
	gitDir  string
	prefix  string // the project's folder below top, or "."
	shallow bool
	index   string // a private index to use in place of the repository's own
}

func open(ctx context.Context, root string) (*repository, error) {
	out, err := (&repository{top: root}).git(ctx,
		"rev-parse", "--show-toplevel", "--absolute-git-dir", "--is-shallow-repository", "--show-prefix")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("finding the changed lines needs git, which is not on PATH; install git")
	}
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, fmt.Errorf("%s is not in a git repository, so there is no change to measure; "+
			"run in a clone, or ask for a target in place of the change", root)
	}
	if err != nil {
		return nil, err
	}
	fields := strings.Split(string(out), "\n")
	if len(fields) < 4 {
		return nil, fmt.Errorf("%s is not in a git working tree; run in a clone that has its files checked out", root)
	}
	return &repository{
		top: fields[0], gitDir: fields[1], shallow: fields[2] == "true", prefix: path.Clean(fields[3]),
	}, nil
}

// checkNotIgnored refuses a project that git cannot see into, where every change would look empty.
func (r *repository) checkNotIgnored(ctx context.Context) error {
	if r.prefix == "." {
		return nil
	}
	if rule, err := r.git(ctx, "check-ignore", "--", "./"+r.prefix); err == nil && len(rule) > 0 {
		return fmt.Errorf("the repository at %s ignores %s, so git sees no change in it; "+
			"take it out of .gitignore, or run `git init` in it", r.top, r.prefix)
	}
	return nil
}

func (r *repository) git(ctx context.Context, args ...string) ([]byte, error) {
	return r.gitWithInput(ctx, nil, args...)
}

func (r *repository) gitWithInput(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	// The file-system monitor would leave a daemon behind; a split index and the hooks could write to the repository.
	settings := []string{
		"-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.hooksPath=" + os.DevNull,
	}
	git, err := proc.LookPath("git")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, git, append(settings, args...)...)
	cmd.Dir = r.top
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), redirectsGit), "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	if r.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.index)
	}
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("git %s failed (%w): %s", args[0], err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// redirectsGit matches the variables that change what a command means. Git sets the first four for its
// hooks, where they hold only in the hook's own directory.
func redirectsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_DIFF_OPTS":
		return true
	}
	return strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS")
}

func splitAt(out []byte, separator rune) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == separator })
}
