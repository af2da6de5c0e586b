// Package mcpserver is the MCP face: it turns tool calls into questions to the engine, and reports into replies.
// Each tool has a file of its own, with its schema beside its handler.
package mcpserver

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/mark3labs/mcp-go/server"

	"github.com/vitest-mcp/vitest-mcp/internal/base/buildinfo"
	"github.com/vitest-mcp/vitest-mcp/internal/engine"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

const (
	// concurrentCalls is how many calls are served at once; queuedCalls more wait their turn.
	concurrentCalls = 100
	queuedCalls     = 10_000
)

// Options are what the command line decides.
type Options struct {
	Settings *settings.Loader
	// Log must not write to the stream that Serve answers on.
	Log *slog.Logger
	// Watch runs the project's suite from the start, not from the first question about it.
	Watch bool
	// Fresh is the default of analyze_coverage's fresh, and holds for analyze_mutants.
	Fresh bool
	// CacheDir replaces the user's cache directory.
	CacheDir string
}

// A Server serves one client.
type Server struct {
	Options
	out     *output
	arrived arrivals
	engine  *engine.Engine
	suites  watchedSuites
	answers answers

	rootMu sync.Mutex
	root   string
}

// tools lists the tools on offer.
func (s *Server) tools() []tool {
	return append(s.vitestTools(), s.swiftTools()...)
}

func (s *Server) vitestTools() []tool {
	return []tool{
		s.setProjectRootTool(),
		s.listTestsTool(),
		s.runTestsTool(),
		s.analyzeCoverageTool(),
		s.analyzeMutantsTool(),
		s.getTestStatusTool(),
		s.getFailingTestsTool(),
	}
}

// Serve answers the messages of in on out until in ends or ctx does. When it returns, nothing that it started runs.
func Serve(ctx context.Context, options Options, in io.Reader, out io.Writer) error {
	s := &Server{Options: options, out: &output{to: out}, arrived: make(arrivals, 1)}
	s.engine = engine.New(engine.Options{Warm: true, Log: s.Log, CacheDir: s.CacheDir, Folding: testrun.FoldAlways})
	defer s.engine.Close()
	s.suites.run, s.suites.cacheDir = s.engine.Suite, s.engine.CacheDir()
	defer s.suites.close()
	if s.Watch {
		s.watchDefault()
	}

	protocol := server.NewMCPServer(buildinfo.Name, buildinfo.Version(),
		server.WithInstructions(instructions), server.WithToolCapabilities(false),
		server.WithResourceCapabilities(false, false))
	protocol.AddResource(usageResource())
	for _, tool := range s.tools() {
		protocol.AddTool(tool.Tool, s.handler(tool))
	}

	stdio := server.NewStdioServer(protocol)
	stdio.SetErrorLogger(slog.NewLogLogger(s.Log.Handler(), slog.LevelError))
	server.WithWorkerPoolSize(concurrentCalls)(stdio)
	server.WithQueueSize(queuedCalls)(stdio)
	isTool := func(name string) bool { return protocol.GetTool(name) != nil }
	if err := stdio.Listen(ctx, s.screen(in, isTool), s.out); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
