// Package swift runs a Swift package's tests, and finds what failed in their output.
package swift

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/proc"
)

const (
	program  = "swift"
	manifest = "Package.swift"
)

// Available says whether swift is on PATH.
func Available() bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// A Request is a run of `swift test`.
type Request struct {
	// Dir is the package's directory.
	Dir string
	// Args follow `swift test`.
	Args []string
	// Allow fails for a path that the run must not use.
	Allow func(path string) error
	// OnLine, if set, is called with each line of output, in order.
	OnLine func(line string)
}

// Run runs the tests. When ctx ends it stops them, with all that they started, and the result
// holds the output so far. An error means that nothing was run.
func Run(ctx context.Context, request Request) (*Result, error) {
	dir, err := findPackage(request.Dir, request.Allow)
	if err != nil {
		return nil, err
	}
	if err := checkArgs(dir, request.Args, request.Allow); err != nil {
		return nil, err
	}
	cmd := exec.Command(program, append([]string{"test"}, request.Args...)...)
	out := newOutput(request.OnLine)
	cmd.Dir = dir
	drain := attach(cmd, out)

	start := time.Now()
	// SwiftPM puts what it starts in process groups of their own, and stops them when it is interrupted.
	tree, err := proc.StartTethered(cmd, syscall.SIGINT)
	if err != nil {
		drain()
		return nil, fmt.Errorf("cannot start swift: %w; check that `swift --version` works", err)
	}
	var stopped error
	select {
	case <-tree.Done():
	case <-ctx.Done():
		tree.Stop(0)
		stopped = ctx.Err()
	}
	drain()
	result := out.result(dir, cmd.ProcessState.ExitCode(), stopped)
	result.Command, result.DurationMs = commandLine(cmd.Args), time.Since(start).Milliseconds()
	return result, nil
}

// findPackage returns the real path of dir, as the compiler's messages have it. Without a manifest
// there, swift would look for one in the directories above.
func findPackage(dir string, allow func(string) error) (string, error) {
	const fix = "give the directory that holds " + manifest + " as packagePath"
	if err := allow(dir); err != nil {
		return "", err
	}
	resolved, err := fspath.Follow(dir)
	if errors.Is(err, os.ErrNotExist) {
		return "", fmt.Errorf("%s does not exist; %s", dir, fix)
	}
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err != nil {
		return "", fmt.Errorf("%w; %s", err, fix)
	}
	path := filepath.Join(resolved, manifest)
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return "", fmt.Errorf("%s holds no %s; %s", resolved, manifest, fix)
	}
	return resolved, allow(path)
}

// commandLine is for a reader to paste into a shell.
func commandLine(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i], _ = syntax.Quote(arg, syntax.LangBash) // Only a NUL has no quoted form, and it cannot be run.
	}
	return strings.Join(words, " ")
}
