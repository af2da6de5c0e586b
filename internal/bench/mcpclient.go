package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// An mcpServer is a running MCP server, asked one thing at a time. The client is this small so that it adds
// nothing to the times.
type mcpServer struct {
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	messages *json.Decoder
	lastID   int
}

// A toolReply is the result of a tool call.
type toolReply struct {
	IsError           bool
	Content           []struct{ Text string }
	StructuredContent json.RawMessage
}

func (r toolReply) text() string { return r.Content[0].Text }

// serve starts the command as an MCP server, and shakes hands with it. The caller must call close.
func (c command) serve(ctx context.Context) (*mcpServer, error) {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env = c.dir, append(cmd.Environ(), c.env...)
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	cmd.Cancel, cmd.WaitDelay = stdin.Close, 10*time.Second
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	s := &mcpServer{cmd: cmd, stdin: stdin, messages: json.NewDecoder(stdout)}
	hello := json.RawMessage(`{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}`)
	err := s.request("initialize", hello, new(any))
	if err == nil {
		_, err = fmt.Fprintln(stdin, `{"jsonrpc": "2.0", "method": "notifications/initialized"}`)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *mcpServer) close() {
	_ = s.stdin.Close()
	_ = s.cmd.Wait() // its answers are in
}

func (s *mcpServer) request(method string, params, result any) error {
	s.lastID++
	if err := json.NewEncoder(s.stdin).Encode(map[string]any{"jsonrpc": "2.0", "id": s.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var message struct {
			ID            int
			Result, Error json.RawMessage
		}
		switch err := s.messages.Decode(&message); {
		case err != nil:
			return fmt.Errorf("%s: no reply to %s: %w", s.cmd, method, err)
		case message.Error != nil:
			return fmt.Errorf("%s: %s", method, message.Error)
		case message.ID == s.lastID:
			return json.Unmarshal(message.Result, result)
		}
	}
}

// call calls a tool. A tool error is an error, since its time means nothing.
func (s *mcpServer) call(tool string, arguments map[string]any) (reply toolReply, err error) {
	if err = s.request("tools/call", map[string]any{"name": tool, "arguments": arguments}, &reply); err == nil && reply.IsError {
		err = fmt.Errorf("%s: %s", tool, reply.text())
	}
	return reply, err
}

// timeCall is a tool call as a [trial].
func (s *mcpServer) timeCall(tool string, arguments map[string]any) trial {
	return func(context.Context) (time.Duration, error) {
		start := time.Now()
		_, err := s.call(tool, arguments)
		return time.Since(start), err
	}
}
