package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// asked is an answer, and the time that it took. Vitest's has no tests.
type asked struct {
	verdict
	tests testreport.Tests
	took  time.Duration
}

// A job is a folder that nothing has seen, with a checkout in it, and the variables to work there with.
type job struct {
	dir, checkout, project string
	env                    []string
}

// newJob makes the folder, but not the checkout. The caller must remove dir.
func (r *replay) newJob() (j job, err error) {
	if j.dir, err = os.MkdirTemp(r.scratch, "job-"); err != nil {
		return j, err
	}
	j.checkout = filepath.Join(j.dir, filepath.Base(r.top))
	j.project = filepath.Join(j.checkout, r.folder)
	return j, nil
}

// inCI does work in a new clone, with the variables that differ from one CI job to the next.
func (r *replay) inCI(ctx context.Context, c commit, work func(job) error) error {
	j, err := r.newJob()
	if err != nil {
		return err
	}
	defer os.RemoveAll(j.dir)
	home, temp := filepath.Join(j.dir, "home"), filepath.Join(j.dir, "tmp")
	j.env = []string{
		"CI=true", "HOME=" + home, "TMPDIR=" + temp, "RUNNER_TEMP=" + temp, "GITHUB_WORKSPACE=" + j.checkout,
		"GITHUB_SHA=" + c.id, fmt.Sprint("GITHUB_RUN_ID=", time.Now().UnixMilli()), "CI_JOB_TOKEN=" + rand.Text(),
	}
	if err := errors.Join(os.Mkdir(home, 0o755), os.Mkdir(temp, 0o755), r.clone(ctx, j.checkout, c)); err != nil {
		return err
	}
	return work(j)
}

func (r *replay) projectFlags() []string {
	return sets.Map(r.projects, func(name string) string { return "--project=" + name })
}

func (r *replay) ask(ctx context.Context, j job, question ...string) (a asked, err error) {
	args := slices.Concat([]string{r.binary, "coverage", "--format=json"}, r.projectFlags(), question)
	result, err := command{args: args, dir: j.project, env: j.env, answers: []int{1, 3}}.run(ctx)
	if err != nil {
		return a, err
	}
	a.took = result.took
	a.verdict, a.tests, err = readOurVerdict(result.stdout)
	return a, err
}

// askInNewJob restores the cache as a CI service does, to another place and with new times, and saves it afterwards.
func (r *replay) askInNewJob(ctx context.Context, c commit, question ...string) (a asked, err error) {
	err = r.inCI(ctx, c, func(j job) error {
		cache := j.dir + "-cache"
		if r.cache != "" {
			if err := errors.Join(copier{}.copy(r.cache, cache), os.RemoveAll(r.cache)); err != nil {
				return err
			}
		}
		r.cache = cache
		a, err = r.ask(ctx, j, append(question, "--cache-dir="+cache)...)
		return err
	})
	return a, err
}

// runVitest leaves its reports in the job's folder.
func (r *replay) runVitest(ctx context.Context, j job, args ...string) (outcome, error) {
	plain, err := plainVitest(j.project, filepath.Join(j.dir, "coverage"), append(args, r.projectFlags()...)...)
	if err != nil {
		return outcome{}, err
	}
	plain.env = j.env
	return plain.run(ctx)
}

// askVitestInNewJob has a clone of its own, so that neither side finds what the other has left.
func (r *replay) askVitestInNewJob(ctx context.Context, c commit) (a asked, err error) {
	err = r.inCI(ctx, c, func(j job) error {
		result, err := r.runVitest(ctx, j, "run", "--coverage.reporter=json-summary")
		if err != nil {
			return err
		}
		summary, err := os.ReadFile(filepath.Join(j.dir, "coverage", "coverage-summary.json"))
		if err != nil {
			return fmt.Errorf("plain Vitest wrote no coverage: %w", err)
		}
		a.took = result.took
		a.verdict, err = readVitestVerdict(j.project, summary, result.state.Success())
		return err
	})
	return a, err
}

// timeWorktrees asks about a target in a clone, outside CI and with the default cache of a new user. It then times the
// same question, and Vitest's nearest, each in a new worktree of that clone.
func (r *replay) timeWorktrees(
	ctx context.Context, c commit, target string,
) (ours asked, plain time.Duration, _ error) {
	first, err := r.newJob()
	if err != nil {
		return ours, 0, err
	}
	home := filepath.Join(first.dir, "home")
	first.env = []string{
		"CI=", "VITEST_MCP_CACHE_DIR=", "HOME=" + home, "XDG_CACHE_HOME=", "LocalAppData=" + home,
	}
	if err := errors.Join(os.Mkdir(home, 0o755), r.clone(ctx, first.checkout, c)); err != nil {
		return ours, 0, err
	}
	if _, err := r.ask(ctx, first, target); err != nil {
		return ours, 0, err
	}
	inWorktree := func(work func(job) (time.Duration, error)) trial {
		return func(ctx context.Context) (time.Duration, error) {
			j, err := r.newJob()
			if err != nil {
				return 0, err
			}
			defer os.RemoveAll(j.dir)
			j.env = first.env
			if err := r.addWorktree(ctx, first.checkout, j.checkout); err != nil {
				return 0, err
			}
			return work(j)
		}
	}
	times, err := medians(ctx,
		inWorktree(func(j job) (_ time.Duration, err error) {
			ours, err = r.ask(ctx, j, target)
			return ours.took, err
		}),
		inWorktree(func(j job) (time.Duration, error) {
			result, err := r.runVitest(ctx, j, "related", target, "--run")
			return result.took, err
		}))
	if err != nil {
		return ours, 0, err
	}
	ours.took = times[0]
	return ours, times[1], nil
}
