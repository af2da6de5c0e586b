package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

func (s *Server) getFailingTestsTool() tool {
	return tool{
		Tool: defineProjectTool[testreport.Failing]("get_failing_tests", "Get the failing tests",
			"What fails in the whole suite as of the latest save, with errors and diffs. "+
				"Watches as get_test_status does. All pass only if status is complete and count is 0.",
		),
		run: s.inProject(s.getFailingTests),
	}
}

func (s *Server) getFailingTests(ctx context.Context, c *call, p project.Project) (*mcp.CallToolResult, error) {
	suite := s.currentSuite(ctx, c, p)
	failing := testreport.NewFailing(suite)
	return fitAnswer(c.frame,
		func(limit int) *testreport.Failing { return fit.Failing(failing, limit) },
		render.Failing,
	), nil
}
