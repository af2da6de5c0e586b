package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
)

func newSaveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "save [PROJECT TEST_FILE]",
		Short: "Time from a save to its failure in get_failing_tests, beside vitest --watch; " +
			"edits the file, and restores it",
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := openAgentProject(args)
			if err != nil {
				return err
			}
			defer p.removeScratch()
			// Two watchers at once would both run the tests of each save, so they cannot take turns.
			ours, err := p.timeOurWatch(cmd.Context())
			if err != nil {
				return err
			}
			theirs, err := p.timeVitestWatch(cmd.Context())
			if err != nil {
				return err
			}
			header := []string{"saved file", "get_failing_tests", "vitest --watch", "speed-up"}
			return printTable(cmd.OutOrStdout(), header, [][]string{
				{p.test, formatTime(ours), formatTime(theirs), formatSpeedup(ours, theirs)},
			})
		},
	}
}

// timeSaves returns the median time from saving a test that fails to await's having seen its message.
// idle waits until the watcher has nothing left to do.
func (p *agentProject) timeSaves(
	ctx context.Context, idle func() error, await func(text string) error,
) (_ time.Duration, err error) {
	original, err := os.ReadFile(filepath.Join(p.dir, p.test))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, p.write(p.test, string(original))) }()
	saves := 0
	times, err := medians(ctx, func(context.Context) (time.Duration, error) {
		if err := idle(); err != nil {
			return 0, err
		}
		time.Sleep(thinkingTime)
		saves++
		failing := fmt.Sprintf("\nimport { test as saved } from 'vitest'\n"+
			"saved('is saved', () => { throw new Error('save %d.') })\n", saves)
		start := time.Now()
		if err := p.write(p.test, string(original)+failing); err != nil {
			return 0, err
		}
		err := await(fmt.Sprintf("save %d.", saves))
		return time.Since(start), err
	})
	if err != nil {
		return 0, err
	}
	return times[0], nil
}

func (p *agentProject) timeOurWatch(ctx context.Context) (time.Duration, error) {
	server, err := p.ours.serve(ctx)
	if err != nil {
		return 0, err
	}
	defer server.Close()
	await := func(text string) error {
		for {
			reply, err := server.call(ctx, "get_failing_tests", nil)
			if err != nil || strings.Contains(reply.text, text) {
				return err
			}
			if !strings.HasPrefix(reply.text, "Status discovering") {
				return fmt.Errorf("get_failing_tests does not say %q: %s", text, reply.text)
			}
		}
	}
	return p.timeSaves(ctx, func() error { return await("Status complete") }, await)
}

func (p *agentProject) timeVitestWatch(ctx context.Context) (time.Duration, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer output.Close()
	args := p.vitestWith("--watch").args
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, input, input
	tree, err := proc.Start(cmd)
	if err = errors.Join(err, input.Close()); err != nil {
		return 0, err
	}
	defer tree.Stop(0)
	lines := bufio.NewScanner(output)
	await := func(text string) error {
		for lines.Scan() {
			if strings.Contains(lines.Text(), text) {
				return nil
			}
		}
		return fmt.Errorf("vitest --watch ended before it said %q", text)
	}
	return p.timeSaves(ctx, func() error { return await("for file changes") }, await)
}
