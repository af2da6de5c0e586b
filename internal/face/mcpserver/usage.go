package mcpserver

import (
	"context"
	_ "embed"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const instructions = `Use these tools instead of running Vitest in a shell. Paths are relative to the project root; ` +
	`for another project or package, give its absolute path as root.
To fix a failure: run_tests on the file, with inspect to see values; edit; run_tests again.
To add tests: analyze_coverage on the source file, add a test for each gap to the file it names, and ask again. ` +
	`Asking again is cheap: only the tests that an edit affects run.
Cover, then check: analyze_mutants shows covered code that no test checks.
Before you finish: analyze_coverage with changed: true.`

//go:embed usage.md
var usage string

func usageResource() (mcp.Resource, server.ResourceHandlerFunc) {
	const uri, mimeType = "vitest://usage", "text/markdown"
	resource := mcp.NewResource(uri, "usage",
		mcp.WithResourceDescription("How to run tests and close coverage gaps with these tools."),
		mcp.WithMIMEType(mimeType))
	return resource, func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: mimeType, Text: usage}}, nil
	}
}
