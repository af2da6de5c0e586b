// Package clients adds vitest-mcp to the config files of MCP clients, and leaves the rest of each file as it is.
package clients

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

// A Client is a program that talks to MCP servers.
type Client struct {
	Name  string // on the command line
	Title string
	Next  string // what makes it take up a changed config

	projectFile func(project string) string // its config within a project,
	userFile    func() (string, error)      // or else the one for all projects
	layouts     []layout                    // the forms that its config may have, the usual one first
	// instructions is the file in which it looks for a project's instructions, if that is not AGENTS.md.
	instructions func(project string) string
	traces       []string // files that show that a project is used with it
}

// A layout is where a config lists its servers, and how it spells an entry.
type layout struct {
	servers   []any  // the path of the list
	kind      string // the "type" that an entry needs, if any
	needsArgs bool   // whether an entry without "args" is refused
	oneList   bool   // whether "command" holds the arguments too
	// timeout is the path, in an entry, of how long the client waits for a call, and unit what that counts.
	timeout []any
	unit    time.Duration
}

var timeoutKey = []any{"timeout"}

// mcpJSON is the layout of .mcp.json, which Claude Code and Copilot CLI share.
var mcpJSON = layout{servers: []any{"mcpServers"}, kind: "stdio", timeout: timeoutKey, unit: time.Millisecond}

// atTheTop is the layout of a file that is nothing but its list of servers. Copilot CLI reads it, unless the file has
// "mcpServers"; Claude Code does not.
var atTheTop = layout{kind: "stdio", timeout: timeoutKey, unit: time.Millisecond}

// ClaudeCode is the default client, and the one that the hook is made for.
var ClaudeCode = &Client{
	Name: "claude-code", Title: "Claude Code", Next: "Start Claude Code here and approve the server; /mcp shows it.",
	projectFile: firstOr(sharedFile), layouts: []layout{mcpJSON},
	traces: []string{".claude", "CLAUDE.md"},
}

var copilot = &Client{
	Name: "copilot", Title: "Copilot CLI", Next: "Start Copilot CLI here and trust the folder; /mcp shows the server.",
	projectFile: firstOr(".github/mcp.json", sharedFile), layouts: []layout{mcpJSON, atTheTop},
	traces: []string{".github/mcp.json"},
}

// All are the known clients.
var All = []*Client{
	ClaudeCode,
	{
		Name: "claude-desktop", Title: "Claude Desktop", Next: "Quit Claude Desktop and start it again.",
		userFile: claudeDesktopFile, layouts: []layout{{servers: []any{"mcpServers"}}},
	},
	{
		Name: "vscode", Title: "VS Code", Next: `In VS Code, start the server from "MCP: List Servers".`,
		projectFile: firstOr(".vscode/mcp.json"), layouts: []layout{{servers: []any{"servers"}, kind: "stdio"}},
		traces: []string{".vscode"},
	},
	{
		Name: "cursor", Title: "Cursor", Next: "Turn the server on in Cursor's MCP settings.",
		projectFile: firstOr(".cursor/mcp.json"), layouts: []layout{{servers: []any{"mcpServers"}, kind: "stdio"}},
		traces: []string{".cursor"},
	},
	{
		Name: "windsurf", Title: "Windsurf", Next: "Refresh Windsurf's list of MCP servers.",
		userFile: windsurfFile, layouts: []layout{{servers: []any{"mcpServers"}}},
	},
	{
		Name: "cline", Title: "Cline", Next: "Cline lists the server under MCP Servers.",
		userFile: clineFile, layouts: []layout{{servers: []any{"mcpServers"}, timeout: timeoutKey, unit: time.Second}},
	},
	{
		Name: "codex", Title: "Codex", Next: "Start Codex here and trust the project; /mcp shows the server.",
		projectFile:  firstOr(".codex/config.toml"),
		layouts:      []layout{{servers: []any{"mcp_servers"}, timeout: []any{"tool_timeout_sec"}, unit: time.Second}},
		instructions: firstOr(agentsFile, "AGENTS.override.md"),
		traces:       []string{".codex"},
	},
	{
		Name: "gemini", Title: "Gemini CLI", Next: "Start Gemini CLI here and trust the folder; /mcp shows the server.",
		projectFile:  firstOr(geminiSettings),
		layouts:      []layout{{servers: []any{"mcpServers"}, timeout: timeoutKey, unit: time.Millisecond}},
		instructions: geminiInstructions,
		traces:       []string{".gemini", "GEMINI.md"},
	},
	copilot,
	{
		Name: "opencode", Title: "opencode", Next: `Start opencode here; "opencode mcp list" shows the server.`,
		projectFile: firstOr("opencode.json",
			".opencode/opencode.jsonc", ".opencode/opencode.json", "opencode.jsonc"),
		// Version 2 reads both layouts, and version 1 only the first.
		layouts: []layout{
			{servers: []any{"mcp"}, kind: "local", oneList: true, timeout: timeoutKey, unit: time.Millisecond},
			{
				servers: []any{"mcp", "servers"}, kind: "local", oneList: true,
				timeout: []any{"timeout", "execution"}, unit: time.Millisecond,
			},
		},
		traces: []string{"opencode.json", "opencode.jsonc", ".opencode"},
	},
	{
		Name: "zed", Title: "Zed", Next: "Open the project in Zed and trust it; the agent's settings show the server.",
		projectFile: firstOr(".zed/settings.json"),
		layouts:     []layout{{servers: []any{"context_servers"}, needsArgs: true, timeout: timeoutKey, unit: time.Second}},
		// Zed reads only the first of these that exists.
		instructions: firstOr(agentsFile, ".rules", ".cursorrules", ".windsurfrules", ".clinerules",
			".github/copilot-instructions.md", "AGENT.md", agentsFile, "CLAUDE.md", "GEMINI.md"),
		traces: []string{".zed"},
	},
}

// Names returns the clients' names.
func Names() []string {
	names := make([]string, len(All))
	for i, client := range All {
		names[i] = client.Name
	}
	return names
}

// Named returns the client of that name.
func Named(name string) (*Client, error) {
	i := slices.Index(Names(), strings.ToLower(name))
	if i < 0 {
		return nil, fmt.Errorf("%q is not a known client; give one of %s", name, strings.Join(Names(), ", "))
	}
	return All[i], nil
}

// UsedIn returns the clients whose files the project holds, or else Claude Code.
func UsedIn(project string) []*Client {
	var used []*Client
	owner := ownerOfSharedFile(project)
	for _, client := range All {
		if client == owner || slices.ContainsFunc(client.traces, func(name string) bool {
			return fspath.Exists(filepath.Join(project, name))
		}) {
			used = append(used, client)
		}
	}
	if used == nil {
		return []*Client{ClaudeCode}
	}
	return used
}

// ownerOfSharedFile returns the client that the project's .mcp.json is written for, or nil if there is none.
func ownerOfSharedFile(project string) *Client {
	path := filepath.Join(project, sharedFile)
	if !fspath.Exists(path) {
		return nil
	}
	text, _ := textfile.Read(path, maxFileSize) // The plan reports a file that cannot be read, or does not parse.
	if doc, err := parseDocument(path, text); err == nil && hasServersAtTheTop(doc) {
		return copilot
	}
	return ClaudeCode
}
