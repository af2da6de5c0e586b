package main

import (
	"path/filepath"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// plainVitest returns the project's own Vitest with coverage, which it writes to the folder reports.
func plainVitest(root, reports string, args ...string) (command, error) {
	install, err := vitest.Find(root)
	if err != nil {
		return command{}, err
	}
	// Without reportOnFailure a failing test would spare Vitest its report.
	coverage := []string{"--coverage.enabled", "--coverage.reportOnFailure", "--coverage.reportsDirectory=" + reports}
	args = slices.Concat([]string{install.Node, filepath.Join(install.Dir, "vitest.mjs")}, args, coverage)
	return command{args: args, dir: root, answers: []int{1}}, nil
}
