package servertest

import (
	"context"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/rerun"
)

// Watch calls run now, and again whenever a suite or its server's code has changed, until ctx ends.
// It also calls run whenever again receives, and calls waiting after each run.
func Watch(ctx context.Context, paths []string, again <-chan struct{}, run, waiting func()) error {
	return rerun.OnChange(ctx, func() []rerun.Suite { return commandsOf(paths) }, again, run, waiting)
}

func commandsOf(paths []string) []rerun.Suite {
	suites := make([]rerun.Suite, len(paths))
	for i, path := range paths {
		suites[i].Path = path
		// The run reports a suite that does not load, and an edit to it is still noticed.
		if s, err := load(path); err == nil {
			suites[i].Command = append([]string{s.server.command}, s.server.args...)
		}
	}
	return suites
}
