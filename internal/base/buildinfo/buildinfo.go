// Package buildinfo tells which build of vitest-mcp is running.
package buildinfo

import (
	"runtime/debug"
	"strings"
)

// Name is the name of the binary, and of the MCP server.
const Name = "vitest-mcp"

// Module is the path of the Go module.
const Module = "github.com/vitest-mcp/vitest-mcp"

// version is set by the release build, with -ldflags -X.
var version string

// Version returns the release's version, the module's after `go install`, or "dev".
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "dev"
}

// IsRelease reports whether the version alone says which code this is.
func IsRelease() bool { return version != "" }
