package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// A server is a running MCP server, started from a command.
type server struct {
	*client.Client
	cmd *exec.Cmd
}

func (c command) serve(ctx context.Context) (*server, error) {
	var cmd *exec.Cmd
	start := transport.WithCommandFunc(func(ctx context.Context, name string, env, args []string) (*exec.Cmd, error) {
		cmd = exec.CommandContext(ctx, name, args...)
		cmd.Dir = c.dir
		cmd.Env = append(cmd.Environ(), env...)
		return cmd, nil
	})
	connection, err := client.NewStdioMCPClientWithOptions(c.args[0], c.env, c.args[1:], start)
	if err != nil {
		return nil, err
	}
	var hello mcp.InitializeRequest
	hello.Params.ProtocolVersion = "2025-06-18"
	hello.Params.ClientInfo = mcp.Implementation{Name: "bench", Version: "1"}
	if _, err := connection.Initialize(ctx, hello); err != nil {
		connection.Close()
		return nil, err
	}
	return &server{connection, cmd}, nil
}

// A reply is a tool's answer.
type reply struct {
	took       time.Duration
	text       string
	structured []byte
}

func (s *server) call(ctx context.Context, tool string, arguments map[string]any) (reply, error) {
	var request mcp.CallToolRequest
	request.Params.Name, request.Params.Arguments = tool, arguments
	start := time.Now()
	result, err := s.CallTool(ctx, request)
	answer := reply{took: time.Since(start)}
	if err != nil {
		return answer, err
	}
	for _, content := range result.Content {
		answer.text += mcp.GetTextFromContent(content)
	}
	if result.IsError {
		return answer, fmt.Errorf("%s: %s", tool, answer.text)
	}
	answer.structured, err = json.Marshal(result.StructuredContent)
	return answer, err
}
