// Package clients adds vitest-mcp to the config files of MCP clients, and leaves the rest of each file as it is.
package clients

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

// A Client is a program that talks to MCP servers.
type Client struct {
	Name  string // on the command line
	Title string
	Next  string // what makes it take up a changed config

	projectFile  string                 // its config within a project,
	userFile     func() (string, error) // or else the one for all projects
	serversKey   string
	fields       server // what its entries need besides the command
	instructions string
	traces       []string // files that show that a project is used with it
}

// ClaudeCode is the default client, and the only one that can run the hook.
var ClaudeCode = &Client{
	Name: "claude-code", Title: "Claude Code", Next: "Start Claude Code here and approve the server; /mcp shows it.",
	projectFile: ".mcp.json", serversKey: "mcpServers", fields: server{Type: "stdio"},
	instructions: "CLAUDE.md", traces: []string{".mcp.json", ".claude", "CLAUDE.md"},
}

// All are the known clients.
var All = []*Client{
	ClaudeCode,
	{
		Name: "claude-desktop", Title: "Claude Desktop", Next: "Quit Claude Desktop and start it again.",
		userFile: claudeDesktopFile, serversKey: "mcpServers",
	},
	{
		Name: "vscode", Title: "VS Code", Next: `In VS Code, start the server from "MCP: List Servers".`,
		projectFile: ".vscode/mcp.json", serversKey: "servers", fields: server{Type: "stdio"},
		traces: []string{".vscode"},
	},
	{
		Name: "cursor", Title: "Cursor", Next: "Turn the server on in Cursor's MCP settings.",
		projectFile: ".cursor/mcp.json", serversKey: "mcpServers", fields: server{Type: "stdio"},
		traces: []string{".cursor"},
	},
	{
		Name: "windsurf", Title: "Windsurf", Next: "Refresh Windsurf's list of MCP servers.",
		userFile: windsurfFile, serversKey: "mcpServers",
	},
	{
		Name: "cline", Title: "Cline", Next: "Cline lists the server under MCP Servers.",
		// Cline would give up on a call after a minute.
		userFile: clineFile, serversKey: "mcpServers",
		fields: server{Timeout: int(settings.ServerTimeout / time.Second)},
	},
}

func claudeDesktopFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "Claude", "claude_desktop_config.json"), err
}

func windsurfFile() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".codeium", "windsurf", "mcp_config.json"), err
}

func clineFile() (string, error) {
	home, err := os.UserHomeDir()
	data := cmp.Or(os.Getenv("CLINE_DATA_DIR"), filepath.Join(home, ".cline", "data"))
	return cmp.Or(os.Getenv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(data, "settings", "cline_mcp_settings.json")), err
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
	for _, client := range All {
		if slices.ContainsFunc(client.traces, func(name string) bool {
			_, err := os.Stat(filepath.Join(project, name))
			return err == nil
		}) {
			used = append(used, client)
		}
	}
	if used == nil {
		return []*Client{ClaudeCode}
	}
	return used
}
