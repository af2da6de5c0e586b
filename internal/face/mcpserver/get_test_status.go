package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func (s *Server) getTestStatusTool() tool {
	return tool{
		Tool: defineTool[report.Status]("get_test_status", "Get the suite's status",
			"Live counts for the whole suite, by file and by test. The first call starts watching, and each save then reruns "+
				"the affected files. While status is discovering, results are partial: ask again.",
		),
		run: s.inProject(s.getTestStatus),
	}
}

func (s *Server) getTestStatus(ctx context.Context, _ *call, p project.Project) (*mcp.CallToolResult, error) {
	suite := s.suite.of(p).Current(ctx)
	status := report.NewStatus(suite)
	return fitAnswer(
		func(limit int) *report.Status { return fit.Status(status, limit, p.Settings.MaxFiles) },
		render.Status,
	), nil
}
