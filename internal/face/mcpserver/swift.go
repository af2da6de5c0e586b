package mcpserver

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/side/swift"
)

// swiftTools is empty without swift on PATH, so that others do not pay for the tool in context.
func (s *Server) swiftTools() []tool {
	if !swift.Available() {
		return nil
	}
	return []tool{{
		Tool: defineTool[swift.Result]("swift-test", "Run Swift tests",
			"Run `swift test` in a Swift package. "+
				"Returns failed tests and compiler errors with path:line, then the output.",
			mcp.WithString("packagePath",
				mcp.Description("The directory with Package.swift. Default: the working directory.")),
			mcp.WithArray("swiftArgs", mcp.WithStringItems(),
				mcp.Description(`Appended to swift test, as in ["--filter", "CartTests"].`)),
			runsProjectCode,
		),
		run: s.swiftTest,
	}}
}

func (s *Server) swiftTest(ctx context.Context, c *call) (*mcp.CallToolResult, error) {
	startUp, err := s.Settings.Load("")
	if err != nil {
		return nil, err
	}
	dir := c.request.GetString("packagePath", "")
	if !filepath.IsAbs(dir) {
		// Not cleaned: the check follows symlinks before `..`.
		dir = cmp.Or(startUp.WorkingDir, ".") + string(filepath.Separator) + dir
	}
	own, err := s.Settings.Load(dir)
	if err != nil {
		return nil, err
	}
	limit, err := c.timeLimit(own)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := swift.Run(ctx, swift.Request{
		Dir:    dir,
		Args:   c.request.GetStringSlice("swiftArgs", nil),
		Allow:  own.CheckAllowed,
		OnLine: c.progress.report,
	})
	if err != nil {
		return nil, err
	}
	reply := fitAnswer(frame{}, result.Fit, (*swift.Result).Text)
	reply.IsError = result.ExitCode != 0
	return reply, nil
}
