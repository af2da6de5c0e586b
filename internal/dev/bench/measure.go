package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A trial does the measured work once, and returns how long the part that counts took.
type trial func(context.Context) (time.Duration, error)

// medians returns each trial's median time. The trials take turns, so that other load on the machine slows all alike.
func medians(ctx context.Context, trials ...trial) ([]time.Duration, error) {
	times := make([][]time.Duration, len(trials))
	for range runs {
		for i, try := range trials {
			took, err := try(ctx)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
		}
	}
	result := make([]time.Duration, len(trials))
	for i := range trials {
		result[i] = median(times[i])
	}
	return result, nil
}

func median[T time.Duration | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// A command is a program to time. testenv.Binary gives the path of ours.
type command struct {
	args    []string
	dir     string
	env     []string // added to this process's
	stdin   string
	answers []int // the exit codes besides 0 that are answers; the time of any other ending means nothing
}

// An outcome is one run of a command.
type outcome struct {
	took   time.Duration
	stdout []byte
	state  *os.ProcessState
}

func (c command) run(ctx context.Context) (outcome, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), c.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &stdout, &stderr

	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil &&
		(!ok || !slices.Contains(c.answers, exit.ExitCode())) {
		return outcome{}, fmt.Errorf("%s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	return outcome{took: took, stdout: stdout.Bytes(), state: cmd.ProcessState}, nil
}

// time is the command as a [trial].
func (c command) time(ctx context.Context) (time.Duration, error) {
	result, err := c.run(ctx)
	return result.took, err
}
