package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

func (r replayed) row() []string {
	ours, plain, ratio, comparison := formatTime(r.ours.took), "", "", "not compared"
	if r.plain != nil {
		plain, ratio, comparison = formatTime(r.plain.took), formatSpeedup(r.ours.took, r.plain.took), "equal"
		if !r.plain.passed {
			comparison = "equal; both fail"
		}
	}
	switch {
	case r.err != nil:
		return []string{r.String(), "", "", "", "", "", "no answer"}
	case r.parent == "":
		comparison = "fills the empty cache"
	case len(r.differences) > 0:
		comparison = english.Plural(len(r.differences), "difference")
	}
	ran, reused := strconv.Itoa(r.ours.tests.FilesRun), strconv.Itoa(r.ours.tests.FilesReused)
	return []string{r.String(), ran, reused, plain, ours, ratio, comparison}
}

func countWrong(results []replayed) int {
	return len(sets.Filter(results, func(r replayed) bool { return r.err != nil || len(r.differences) > 0 }))
}

func (r *replay) printCommits(out io.Writer, results []replayed) error {
	header := []string{"commit", "test files run", "reused", "plain", "ours", "ratio", "counts and verdict"}
	if err := printTable(out, header, sets.Map(results, replayed.row)); err != nil {
		return err
	}
	fmt.Fprintln(out)
	for _, line := range append(summarize(results[1:]), r.conditions()...) {
		fmt.Fprintln(out, line)
	}
	return nil
}

// summarize gives the medians, and then all that the table has no room for.
func summarize(results []replayed) (lines []string) {
	var times []time.Duration
	var ratios []float64
	var newDependencies, faults []string
	for _, r := range results {
		if r.changesDependencies {
			newDependencies = append(newDependencies, r.String())
		}
		if r.err != nil {
			faults = append(faults, fmt.Sprintf("%s: %v", r, r.err))
			continue
		}
		times = append(times, r.ours.took)
		if r.plain != nil {
			ratios = append(ratios, float64(r.plain.took)/float64(r.ours.took))
		}
		for _, difference := range r.differences {
			faults = append(faults, r.String()+": "+difference)
		}
	}
	if len(times) > 0 {
		lines = append(lines, "The median commit takes "+formatTime(median(times))+".")
	}
	lines = append(lines, fmt.Sprintf("Compared with plain Vitest: %d of %s.",
		len(ratios), english.Plural(len(results), "commit")))
	if len(ratios) > 0 {
		lines = append(lines, fmt.Sprintf("Their median ratio is %.1fx.", median(ratios)))
	}
	if len(newDependencies) > 0 {
		lines = append(lines, "These change the dependencies, but ran with the given node_modules like the others: "+
			strings.Join(newDependencies, ", ")+".")
	}
	return append(lines, faults...)
}

func (r *replay) conditions() (lines []string) {
	if r.linkModules {
		lines = append(lines, "node_modules was hard-linked, so its files kept their inodes and times.")
	}
	if r.patch != "" {
		lines = append(lines, "Each commit was patched with "+r.patch+".")
	}
	return lines
}

// printCache gives the cache's size after the last commit, and what a job costs that has nothing new to test.
func (r *replay) printCache(ctx context.Context, out io.Writer, last commit) error {
	files, bytes, err := sizeOf(r.cache)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The cache holds %.2f MB in %s.\n", float64(bytes)/1e6, english.Plural(files, "file"))
	var answer asked
	inNewJob := func(question ...string) trial {
		return func(ctx context.Context) (_ time.Duration, err error) {
			answer, err = r.askInNewJob(ctx, last, question...)
			return answer.took, err
		}
	}
	times, err := medians(ctx, inNewJob("--changed", "--base=HEAD"), inNewJob(last.wholeProjectQuestion()...))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "In a new job, a question that runs nothing takes %s.\n", formatTime(times[0]))
	fmt.Fprintf(out, "The last commit once more, in a new job, takes %s. %s.\n", formatTime(times[1]), answer.tests.Work())
	return nil
}

func (r *replay) printWorktree(ctx context.Context, out io.Writer, last commit, target string) error {
	if target == "" {
		return errors.New("no test covers any file, so a new worktree has nothing to ask about; give --target")
	}
	ours, plain, err := r.timeWorktrees(ctx, last, target)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "A new worktree's first question, about %s, takes %s, and `vitest related` %s: %s. %s.\n",
		target, formatTime(ours.took), formatTime(plain), formatSpeedup(ours.took, plain), ours.tests.Work())
	return nil
}
