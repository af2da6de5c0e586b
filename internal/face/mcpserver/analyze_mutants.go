package mcpserver

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func (s *Server) analyzeMutantsTool() tool {
	return tool{
		Tool: defineProjectTool[mutation.Report]("analyze_mutants", "Find unchecked code",
			"Find covered code that no test checks: small edits with which all tests still pass. "+
				"Use after analyze_coverage. Give target, changed, or both.",
			mcp.WithString("target", mcp.Description("A source file or directory.")),
			mcp.WithBoolean("changed", mcp.Description("Only the lines changed since base.")),
			mcp.WithString("base", mcp.Description("Git ref. Default: the main branch.")),
			projectParameter(),
		),
		run: s.inProject(s.analyzeMutants),
	}
}

func (s *Server) analyzeMutants(ctx context.Context, c *call, p project.Project) (*mcp.CallToolResult, error) {
	q, err := s.coverageQuestion(c, p)
	if err != nil {
		return nil, err
	}
	r, err := s.engine.Mutate(ctx, q, analysis.Mutants{})
	if err != nil {
		return nil, err
	}
	return c.frame.answer(render.MutantsReply(r, budget.Reply-c.frame.room())), nil
}
