package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

func (s *Server) listTestsTool() tool {
	return tool{
		Tool: defineProjectTool[testreport.List]("list_tests", "List test files",
			"List the config's test files, with their projects.",
			mcp.WithString("path", mcp.Description("Only those under this directory.")),
			mcp.WithString("covers", mcp.Description("FILE or FILE:LINE. Only the files, and tests, that execute it.")),
		),
		run: s.inProject(s.listTests),
	}
}

func (s *Server) listTests(ctx context.Context, c *call, p project.Project) (*mcp.CallToolResult, error) {
	request, err := p.ListRequest(c.selection(p), c.request.GetString("path", ""), c.request.GetString("covers", ""))
	if err != nil {
		return nil, err
	}
	found, err := s.engine.List(ctx, request)
	if err != nil {
		return nil, err
	}
	list := testreport.NewList(testreport.Listing{
		Root: p.Root, Under: request.Path, Covers: request.Covers, Specs: found.Specs, OnlyImport: found.OnlyImport,
		Tests: found.Tests,
	})
	return fitAnswer(c.frame,
		func(limit int) *testreport.List { return fit.List(list, limit, p.Settings.MaxFiles) },
		func(list *testreport.List) string { return render.List(list, render.Style{}) },
	), nil
}
