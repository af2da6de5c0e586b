package mcpserver

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
)

type rootReply struct {
	Success     bool   `json:"success"`
	ProjectRoot string `json:"projectRoot"`
	Summary     string `json:"summary"`
}

func (s *Server) setProjectRootTool() tool {
	return tool{
		Tool: defineTool[rootReply]("set_project_root", "Set the project root",
			"Choose the project for later calls that give no root.",
			mcp.WithString("path", mcp.Required(), mcp.MinLength(1),
				mcp.Description("Absolute path of its directory.")),
			// Clients run read-only tools side by side, and this one orders the others.
			mcp.WithReadOnlyHintAnnotation(false),
		),
		run:       s.setProjectRoot,
		exclusive: true,
	}
}

func (s *Server) setProjectRoot(_ context.Context, c *call) (*mcp.CallToolResult, error) {
	dir, err := s.directoryOf(c.request.GetString("path", ""))
	if err != nil {
		return nil, err
	}
	p, err := s.open(dir)
	if err != nil && c.chosenRoot != "" {
		return nil, fmt.Errorf("the project root is still %s: %w", c.chosenRoot, err)
	} else if err != nil {
		return nil, err
	}
	s.moveTo(p)

	reply := rootReply{Success: true, ProjectRoot: p.Root, Summary: "The project root is " + p.Root + "."}
	if !p.IsRoot(dir) {
		reply.Summary = fmt.Sprintf("The project root is %s, the nearest one above %s. Give paths relative to it.",
			p.Root, dir)
	}
	return frame{}.answer(reply.Summary, reply), nil
}

// directoryOf resolves a path as a shell in the server's working directory would.
func (s *Server) directoryOf(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	startUp, err := s.Settings.Load("")
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	return filepath.Abs(filepath.Join(startUp.WorkingDir, path))
}
