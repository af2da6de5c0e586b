// Package testenv gives tests and the benchmark the real programs that they run against.
//
// Whatever is missing is installed on first use, below the user's cache directory, where all clones share it.
// What cannot be installed is an error, never a reason to skip a test. Only `go test -short` skips those that
// ask for a program, and scripts/test-wine those that ask for one which Wine lacks.
package testenv

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// Must returns what get returns, or ends the test: testenv.Must(t, testenv.Chromium).
func Must(tb testing.TB, get func() (string, error)) string {
	tb.Helper()
	path, err := get()
	if errors.Is(err, errShort) || errors.Is(err, errWine) {
		tb.Skip(err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

// Slow skips a test under -short. A test that asks for a program need not call it.
func Slow(tb testing.TB) {
	tb.Helper()
	if testing.Short() {
		tb.Skip("too slow for -short")
	}
}

// FullMatrix reports whether FULL_MATRIX is set. Without it the slowest tests leave out some repeats on other majors of
// Vitest and other providers, which would take a small machine past CI's twenty minutes.
func FullMatrix() bool { return os.Getenv("FULL_MATRIX") != "" }

// OnlyInFullMatrix skips such a repeat, unless [FullMatrix] holds.
func OnlyInFullMatrix(tb testing.TB) {
	tb.Helper()
	if !FullMatrix() {
		tb.Skip("a repeat on another Vitest, which FULL_MATRIX=1 runs")
	}
}

var errShort = errors.New("-short leaves out the tests that need a program other than Go and git")

// unlessShort calls get, except under `go test -short`. The benchmark and the scripts have no such flag.
func unlessShort(get func() (string, error)) (string, error) {
	if testing.Testing() && flag.Parsed() && testing.Short() {
		return "", errShort
	}
	return get()
}

// provide returns the shared directory of that name, which fill makes unless an earlier call completed it.
func provide(name string, fill func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "vitest-mcp-dev", name)
	done := filepath.Join(dir, ".complete")
	err = locked(dir+".lock", func() error {
		if _, err := os.Stat(done); err == nil {
			return nil
		}
		fmt.Fprintln(os.Stderr, "installing", dir)
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := fill(dir); err != nil {
			return err
		}
		return os.WriteFile(done, nil, 0o644)
	})
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// locked calls do under a file lock, since go test runs each package in a process of its own.
func locked(lockFile string, do func() error) error {
	if err := os.MkdirAll(filepath.Dir(lockFile), 0o755); err != nil {
		return err
	}
	lock := flock.New(lockFile)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// run runs a program in dir and returns what it printed on stdout.
func run(dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}
