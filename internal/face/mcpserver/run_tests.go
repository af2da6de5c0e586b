package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/analysis"
	"github.com/vitest-mcp/vitest-mcp/internal/face/project"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

func (s *Server) runTestsTool() tool {
	return tool{
		Tool: defineProjectTool[testreport.Run]("run_tests", "Run tests",
			"Run Vitest tests. Returns each failure with its diff, code, and the uncommitted lines that it ran. "+
				"Writes new snapshots, as Vitest does.",
			mcp.WithAny("target", ofTypes("string", "array"), mcp.WithStringItems(),
				mcp.Description("One or a list: a test file, FILE:LINE for one test, a directory, a glob, "+
					"or a source file for the tests that reach it. Not the root.")),
			mcp.WithString("format", mcp.Enum("summary", "detailed"),
				mcp.Description("summary: one line per failure. detailed: also each file, and the slowest tests.")),
			mcp.WithBoolean("showLogs", mcp.Description("Include console output, by test.")),
			projectParameter(),
			mcp.WithString("testName", mcp.Description("Only tests whose full name matches (vitest -t).")),
			mcp.WithBoolean("failed", mcp.Description("Only what failed last time; needs no target.")),
			mcp.WithArray("inspect", mcp.WithStringItems(),
				mcp.Description(`Show values without an edit: "src/a.ts:12 total, item.id". No calls.`)),
			mcp.WithBoolean("update", mcp.Description("Update snapshots that differ.")),
			mcp.WithInteger("repeat", mcp.Description("Run this often; names the tests that vary.")),
			mcp.WithObject("env", mcp.AdditionalProperties(map[string]any{"type": "string"}),
				mcp.Description("Variables for this call.")),
		),
		run: s.inProject(s.runTests),
	}
}

func (c *call) runRequest(p project.Project) (request analysis.RunRequest, err error) {
	request = analysis.RunRequest{
		Project:    c.selection(p),
		TestName:   c.request.GetString("testName", ""),
		Failed:     c.request.GetBool("failed", false),
		Logs:       c.request.GetBool("showLogs", false),
		Update:     c.request.GetBool("update", false),
		Repeat:     c.request.GetInt("repeat", 0),
		OnProgress: c.engineProgress,
	}
	targets := c.request.GetStringSlice("target", nil)
	if target := c.request.GetString("target", ""); target != "" {
		targets = []string{target}
	}
	if request.Targets, request.Lines, err = p.RunTargets(targets); err != nil {
		return request, err
	}
	switch isRoot := slices.ContainsFunc(request.Targets, p.IsRoot); {
	case len(targets) == 0 && !request.Failed:
		return request, errors.New("there is nothing to run; give a target, or failed: true for what failed last time")
	case isRoot && !request.Failed && !p.Settings.AllowRootExecution:
		return request, refuseRoot("the target is the project root")
	case isRoot:
		request.Targets = nil
	}
	variables := map[string]string{}
	given, _ := c.request.GetArguments()["env"].(map[string]any)
	for name, value := range given {
		variables[name], _ = value.(string) // The schema admits nothing else.
	}
	if request.Env, err = analysis.Variables(variables); err != nil {
		return request, err
	}
	request.Inspect, err = p.Inspect(c.request.GetStringSlice("inspect", nil), true)
	return request, err
}

func (s *Server) runTests(ctx context.Context, c *call, p project.Project) (*mcp.CallToolResult, error) {
	request, err := c.runRequest(p)
	if err != nil {
		return nil, err
	}
	if !request.Failed && !p.Settings.AllowRootExecution {
		if err := s.checkGlobs(ctx, request); err != nil {
			return nil, err
		}
	}
	format := cmp.Or(c.request.GetString("format", ""), p.Settings.TestFormat)
	request.InFull = format == "detailed"
	start := time.Now()
	outcome, err := s.engine.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	run := testreport.NewRun(p.Root, outcome, testreport.RunDetailOf(format), time.Since(start))
	return fitAnswer(c.frame,
		func(limit int) *testreport.Run { return fit.Run(run, limit, p.Settings.MaxFiles) },
		func(run *testreport.Run) string { return render.Run(run, render.Style{}) },
	), nil
}
