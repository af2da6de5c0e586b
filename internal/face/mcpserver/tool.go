package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// A tool is a schema and its handler.
type tool struct {
	mcp.Tool
	// run gets calls whose arguments fit the schema. Its error becomes a tool error.
	run func(context.Context, *call) (*mcp.CallToolResult, error)
	// exclusive holds back the calls sent after this one until it has ended.
	exclusive bool
}

// A call is one call of a tool.
type call struct {
	request  mcp.CallToolRequest
	progress *progress
	// chosenRoot is what set_project_root had chosen when the call arrived, if anything.
	chosenRoot string
	// frame names the call's project, once that is known.
	frame frame
}

// defineTool returns a tool that takes the given parameters only, and answers with a Reply. It is annotated as
// changing nothing and as staying on this machine, unless its options say otherwise.
func defineTool[Reply any](name, title, description string, options ...mcp.ToolOption) mcp.Tool {
	return mcp.NewTool(name, append([]mcp.ToolOption{
		mcp.WithDescription(description),
		mcp.WithSchemaAdditionalProperties(false),
		mcp.WithRawOutputSchema(outputSchema[Reply, struct{}]()),
		mcp.WithTitleAnnotation(title),
		mcp.WithReadOnlyHintAnnotation(true),
		mcp.WithDestructiveHintAnnotation(false),
		mcp.WithIdempotentHintAnnotation(true),
		mcp.WithOpenWorldHintAnnotation(false),
	}, options...)...)
}

// runsProjectCode is for a tool that runs tests or a config. Those may write, delete and connect as the user can, and a
// client decides by the annotations whether to ask first.
func runsProjectCode(t *mcp.Tool) {
	t.Annotations.ReadOnlyHint, t.Annotations.IdempotentHint = new(false), new(false)
	t.Annotations.DestructiveHint, t.Annotations.OpenWorldHint = new(true), new(true)
	mcp.WithAny("timeout", ofTypes("string", "number"), mcp.Description(`Time limit, such as "90s".`))(t)
}

// ofTypes lets a parameter be of any of several JSON types.
func ofTypes(types ...string) mcp.PropertyOption {
	return func(schema map[string]any) { schema["type"] = types }
}

// defineProjectTool is [defineTool] for a tool that runs through [Server.inProject].
func defineProjectTool[Reply any](name, title, description string, options ...mcp.ToolOption) mcp.Tool {
	return defineTool[Reply](name, title, description, append(options,
		runsProjectCode,
		mcp.WithString("root", mcp.Description("Project path for this call.")),
		mcp.WithRawOutputSchema(outputSchema[Reply, frame]()),
	)...)
}

func (s *Server) handler(t tool) server.ToolHandlerFunc {
	validate := newValidator(t.Tool)
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		start := time.Now()
		c := &call{request: request, chosenRoot: s.currentRoot()}
		arrive := sync.OnceFunc(s.arrived.arrive)
		defer arrive()
		if !t.exclusive {
			arrive()
		}
		c.progress = startProgress(s.out, request)
		defer c.progress.stop()

		var result *mcp.CallToolResult
		err := validate(request)
		if err == nil {
			result, err = t.run(ctx, c)
		}
		s.Log.Info("call", "tool", t.Name, "took", time.Since(start), "error", err)
		if err != nil {
			return c.frame.refusal(termtext.Printable(err.Error())), nil
		}
		return result, nil
	}
}

func timeLimit(s settings.Settings) time.Duration { return cmp.Or(s.Timeout, settings.ServerTimeout) }

// timeLimit returns the call's own, or else that of the settings.
func (c *call) timeLimit(s settings.Settings) (time.Duration, error) {
	given := c.request.GetArguments()["timeout"]
	if given == nil || given == "" {
		return timeLimit(s), nil
	}
	limit, err := settings.ParseTimeout(fmt.Sprint(given))
	if err != nil {
		return 0, fmt.Errorf("timeout is %.100v: %w", given, err)
	}
	return limit, nil
}
