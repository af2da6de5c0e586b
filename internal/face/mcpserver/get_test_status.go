package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

func (s *Server) getTestStatusTool() tool {
	return tool{
		Tool: defineProjectTool[testreport.Status]("get_test_status", "Get the suite's status",
			"Live counts for the whole suite, and what fails. The first call starts watching, and saves rerun "+
				"what they affect. While status is discovering, ask again; with a timeout it waits.",
			mcp.WithBoolean("all", mcp.Description("List passing tests too.")),
		),
		run: s.inProject(s.getTestStatus),
	}
}

func (s *Server) getTestStatus(ctx context.Context, c *call, p project.Project) (*mcp.CallToolResult, error) {
	suite := s.currentSuite(ctx, c, p)
	status := testreport.NewStatus(suite)
	if !c.request.GetBool("all", false) {
		status = status.Brief()
	}
	return fitAnswer(c.frame,
		func(limit int) *testreport.Status { return fit.Status(status, limit, p.Settings.MaxFiles) },
		render.Status,
	), nil
}
