package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func newTestServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test-server MCP_JEST_CLI.js",
		Short: "Time test-server and mcp-jest, given by its dist/cli.js, above the server's own time",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			mcpJest, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			var rows [][]string
			for _, calls := range []int{3, 100, 1000} {
				row, err := timeSuite(cmd.Context(), mcpJest, calls)
				if err != nil {
					return err
				}
				rows = append(rows, row)
			}
			header := []string{"tool calls", "server alone", "test-server adds", "mcp-jest adds", "ours of theirs"}
			return printTable(cmd.OutOrStdout(), header, rows)
		},
	}
}

func timeSuite(ctx context.Context, mcpJest string, calls int) ([]string, error) {
	tools, toolsErr := testenv.Tools()
	checkout, checkoutErr := testenv.Checkout()
	binary, binaryErr := testenv.Binary()
	if err := errors.Join(toolsErr, checkoutErr, binaryErr); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(tools, "bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	suite, requests := additionSuite(calls)
	if err := errors.Join(
		os.CopyFS(dir, os.DirFS(filepath.Join(checkout, "internal/side/servertest/testdata"))),
		os.WriteFile(filepath.Join(dir, "package.json"), []byte(testenv.PackageJSON), 0o644),
		os.WriteFile(filepath.Join(dir, "suite.json"), []byte(suite), 0o644),
	); err != nil {
		return nil, err
	}

	alone := func(ctx context.Context) (time.Duration, error) { return timeServerAlone(ctx, dir, requests) }
	times, err := medians(ctx, alone,
		command{args: []string{binary, "test-server", "suite.json"}, dir: dir}.time,
		command{args: []string{"node", mcpJest, "--config", "suite.json"}, dir: dir}.time)
	if err != nil {
		return nil, err
	}
	ours, theirs := times[1]-times[0], times[2]-times[0]
	return []string{
		fmt.Sprint(calls), formatTime(times[0]), formatTime(ours), formatTime(theirs),
		fmt.Sprintf("%.0f%%", 100*float64(ours)/float64(theirs)),
	}, nil
}

// additionSuite returns a suite, and the messages that running it takes.
func additionSuite(calls int) (suite string, requests []string) {
	var tests []string
	lines := []string{
		`{"jsonrpc":"2.0","id":"i","method":"initialize",` +
			`"params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		`{"jsonrpc":"2.0","id":"l","method":"tools/list"}`,
	}
	for i := range calls {
		tests = append(tests,
			fmt.Sprintf(`"add:%d": {"args": {"a": %[1]d, "b": 1}, "expect": "content[0].text === '%d'"}`, i, i+1))
		lines = append(lines, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call",`+
			`"params":{"name":"add","arguments":{"a":%[1]d,"b":1}}}`, i))
	}
	return `{"server": {"command": "node", "args": ["greeter.js"]}, "tests": {"tools": {` +
		strings.Join(tests, ",\n") + `}}}`, lines
}

// timeServerAlone sends each request once the last is answered, as a suite must, and parses nothing.
func timeServerAlone(ctx context.Context, dir string, messages []string) (time.Duration, error) {
	cmd := exec.CommandContext(ctx, "node", "greeter.js")
	cmd.Dir = dir
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	start := time.Now()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return 0, err
	}
	replies := bufio.NewScanner(out)
	var err error
	for _, message := range messages {
		fmt.Fprintln(in, message)
		if strings.Contains(message, `"id"`) && (!replies.Scan() || !strings.Contains(replies.Text(), `"result"`)) {
			err = fmt.Errorf("the server answered %s with %q", message, replies.Text())
			break
		}
	}
	err = errors.Join(err, in.Close(), cmd.Wait())
	return time.Since(start), err
}
