package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func refuseRoot(cause string) error {
	return fmt.Errorf("%s, which would run every test. "+
		"Give a file or a directory (list_tests shows them), or call get_failing_tests for the whole suite. "+
		"To allow the root, start the server with --allow-root, or set server.allowRootExecution in .vitest-mcp.json", cause)
}

// checkGlobs refuses globs that are the root by another name, as ** is: they name no folder, and match every test file.
// One that names a folder is allowed, as that folder is. So is one in a project with a single test file, which it may
// well name.
func (s *Server) checkGlobs(ctx context.Context, request analysis.RunRequest) error {
	relative := func(target string) string { return fspath.Relative(request.Root, target) }
	globs := sets.Filter(request.Targets, func(target string) bool {
		first, _, _ := strings.Cut(relative(target), "/")
		return scope.IsGlob(target) && strings.ContainsAny(first, "*?{[")
	})
	if len(globs) == 0 {
		return nil
	}
	listing, err := s.engine.List(ctx, analysis.ListRequest{Project: request.Project})
	if err != nil {
		return err
	}
	tests := sets.Map(listing.Specs, func(spec testrun.Spec) string { return spec.File })
	matched, err := scope.ExpandGlobs(request.Root, globs, tests)
	if count := len(sets.Of(tests)); err != nil || count == 1 || len(sets.Of(matched)) < count {
		return err
	}
	return refuseRoot(strings.Join(sets.Map(globs, relative), " with ") + " matches all that the project root does")
}
