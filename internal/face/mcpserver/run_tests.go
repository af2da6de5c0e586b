package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

func (s *Server) runTestsTool() tool {
	return tool{
		Tool: defineProjectTool[testreport.Run]("run_tests", "Run tests",
			"Run Vitest tests. Returns each failure with its diff, code and stack. "+
				"Writes new snapshots, as Vitest does.",
			mcp.WithString("target", mcp.Required(), mcp.MinLength(1),
				mcp.Description("A test file, a directory, or a source file for the tests that reach it. Not the root.")),
			mcp.WithString("format", mcp.Enum("summary", "detailed"),
				mcp.Description("summary: one line per failure. detailed: also each file. "+
					"Default: counts, and failures in full.")),
			mcp.WithBoolean("showLogs", mcp.Description("Include console output, by test.")),
			projectParameter(),
			mcp.WithString("testName", mcp.Description("Only tests whose full name matches (vitest -t).")),
			mcp.WithBoolean("failed", mcp.Description("Only what failed last time; target may be the root.")),
			mcp.WithReadOnlyHintAnnotation(false),
			mcp.WithIdempotentHintAnnotation(false),
		),
		run: s.inProject(s.runTests),
	}
}

var errRootAsTarget = errors.New("the target is the project root, which would run every test. " +
	"Give a file or a directory (list_tests shows them), or call get_failing_tests for the whole suite. " +
	"To allow the root, start the server with --allow-root, or set server.allowRootExecution in .vitest-mcp.json")

func (s *Server) runTests(ctx context.Context, c *call, p project.Project) (*mcp.CallToolResult, error) {
	target, err := p.Locate(c.request.GetString("target", ""))
	if err != nil {
		return nil, err
	}
	request := analysis.RunRequest{
		Project:    c.selection(p),
		Targets:    []string{target},
		TestName:   c.request.GetString("testName", ""),
		Failed:     c.request.GetBool("failed", false),
		Logs:       c.request.GetBool("showLogs", false),
		OnProgress: c.engineProgress,
	}
	if p.IsRoot(target) {
		if !request.Failed && !p.Settings.AllowRootExecution {
			return nil, errRootAsTarget
		}
		request.Targets = nil
	}
	start := time.Now()
	outcome, err := s.engine.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	format := cmp.Or(c.request.GetString("format", ""), p.Settings.TestFormat)
	run := testreport.NewRun(p.Root, outcome, testreport.RunDetailOf(format), time.Since(start))
	return fitAnswer(c.frame,
		func(limit int) *testreport.Run { return fit.Run(run, limit, p.Settings.MaxFiles) },
		func(run *testreport.Run) string { return render.Run(run, render.Style{}) },
	), nil
}
