package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// A replay asks about each of a project's last commits, as one CI job after another would.
type replay struct {
	history
	count, plainCount int
	last, target      string
	copied, projects  []string

	binary, scratch string
	// cache is what the latest job saved.
	cache    string
	progress io.Writer
}

func newReplayCommand() *cobra.Command {
	var r replay
	cmd := &cobra.Command{
		Use:   "replay DIR",
		Short: "Replay a project's last commits as CI jobs that hand on a cache, beside `vitest run --coverage`",
		Long: `Ask "coverage --changed --whole-project" about each of a project's last commits, in a new clone
with a copy of its parent's cache, and compare the answer and the time with plain Vitest's.
Then time the first question of a new worktree. DIR is a project in a git repository, with
its dependencies installed. Each commit is timed once; --runs applies to the other figures.

It fails if an answer is not Vitest's.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r.progress = cmd.ErrOrStderr()
			return r.run(cmd.Context(), cmd.OutOrStdout(), args[0])
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&r.count, "commits", 20, "how many commits to replay")
	flags.StringVar(&r.last, "last", "HEAD", "the last `COMMIT` to replay")
	flags.IntVar(&r.plainCount, "plain", -1, "run plain Vitest on only the last `N` commits; -1 is all")
	flags.BoolVar(&r.linkModules, "link", false, "hard-link node_modules, which keeps its inodes and times")
	flags.StringVar(&r.patch, "patch", "", "apply this `FILE`, as git diff writes it, to each commit")
	flags.StringArrayVar(&r.copied, "copy", nil, "also copy this untracked `PATH`, such as .env; may be repeated")
	flags.StringArrayVar(&r.projects, "project", nil, "only the Vitest project of this `NAME`; may be repeated")
	flags.StringVar(&r.target, "target", "",
		"the source `FILE` that a new worktree asks about (default: the median one by covered lines)")
	return cmd
}

func (r *replay) run(ctx context.Context, out io.Writer, dir string) error {
	commits, err := r.prepare(ctx, dir)
	defer os.RemoveAll(r.scratch)
	if err != nil {
		return err
	}
	results, err := r.replayAll(ctx, commits)
	if err != nil {
		return err
	}
	if err := r.printCommits(out, results); err != nil {
		return err
	}
	last := results[len(results)-1]
	if last.err == nil {
		err = r.printCache(ctx, out, last.commit)
		if err == nil {
			err = r.printWorktree(ctx, out, last.commit, cmp.Or(r.target, last.ours.medianFile()))
		}
	}
	if wrong := countWrong(results); wrong > 0 {
		return errors.Join(err,
			fmt.Errorf("the answer is missing, or is not Vitest's, for %s", english.Plural(wrong, "commit")))
	}
	return err
}

func (r *replay) prepare(ctx context.Context, dir string) (commits []commit, err error) {
	if r.count < 1 {
		return nil, fmt.Errorf("--commits is %d; give 1 or more", r.count)
	}
	if r.patch != "" {
		if r.patch, err = fspath.Real(r.patch); err != nil {
			return nil, fmt.Errorf("--patch: %w", err)
		}
	}
	if err := r.open(ctx, dir, r.copied); err != nil {
		return nil, err
	}
	if r.target != "" && (!filepath.IsLocal(r.target) || !fspath.IsFile(filepath.Join(dir, r.target))) {
		return nil, fmt.Errorf("--target: %s has no file %s; give a path from the project", dir, r.target)
	}
	if commits, err = r.commits(ctx, r.last, r.count); err != nil {
		return nil, err
	}
	if r.scratch, err = os.MkdirTemp("", "bench-"); err != nil {
		return nil, err
	}
	r.scratch = fspath.Resolve(r.scratch)
	if err := r.checkPatch(ctx, filepath.Join(r.scratch, "patched"), commits); err != nil {
		return nil, err
	}
	if _, err = testenv.Node(); err != nil {
		return nil, err
	}
	r.binary, err = testenv.Binary()
	return commits, err
}

// replayed is what came of one commit.
type replayed struct {
	commit
	ours asked
	// plain is nil if Vitest was not asked.
	plain               *asked
	differences         []string
	changesDependencies bool
	// err is why one of the two gave no answer.
	err error
}

// replayAll begins with the oldest commit, which only fills the cache. It goes on past a later one that has no answer.
func (r *replay) replayAll(ctx context.Context, commits []commit) (results []replayed, err error) {
	for i, c := range commits {
		result := replayed{commit: c}
		result.ours, result.err = r.askInNewJob(ctx, c, c.wholeProjectQuestion()...)
		if i == 0 && result.err != nil {
			return nil, fmt.Errorf("at %s: %w", c, result.err)
		}
		if i > 0 {
			if result.changesDependencies, err = r.changesDependencies(ctx, c); err != nil {
				return nil, err
			}
			if result.err == nil && (r.plainCount < 0 || len(commits)-i <= r.plainCount) {
				r.compare(ctx, &result)
			}
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		fmt.Fprintf(r.progress, "%d of %d: %q\n", i, len(commits)-1, result.row())
		results = append(results, result)
	}
	return results, nil
}

func (c commit) wholeProjectQuestion() []string {
	base := "HEAD^"
	if c.parent == "" {
		base = "HEAD"
	}
	return []string{"--changed", "--base=" + base, "--whole-project"}
}

func (r *replay) compare(ctx context.Context, result *replayed) {
	plain, err := r.askVitestInNewJob(ctx, result.commit)
	if result.err = err; err == nil {
		result.plain, result.differences = &plain, differences(result.ours.verdict, plain.verdict)
	}
}
