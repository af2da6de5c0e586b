// Package hook is a Claude Code PreToolUse hook that turns a shell command's Vitest run into the MCP tool call
// that does the same. In any doubt it has no opinion: a wrong refusal costs more than a missed one.
package hook

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

const bypassVariable = "BYPASS_VITEST_HOOK"

const maxEventSize = 1 << 20

type event struct {
	Cwd      string `json:"cwd"`
	ToolName string `json:"tool_name"`
	Input    struct {
		Command string `json:"command"`
	} `json:"tool_input"`
}

// Run reads one event and writes a refusal, or nothing if the command may run.
func Run(in io.Reader, out io.Writer) error {
	if !slices.Contains([]string{"", "0", "false"}, os.Getenv(bypassVariable)) {
		return nil
	}
	var e event
	if err := json.NewDecoder(io.LimitReader(in, maxEventSize)).Decode(&e); err != nil {
		return fmt.Errorf("stdin holds no PreToolUse event of up to 1 MiB (%w); "+
			"this command is for Claude Code to run: see `vitest-mcp init --hook`", err)
	}
	reason := redirect(e)
	if reason == "" {
		return nil
	}
	return json.NewEncoder(out).Encode(map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName":            "PreToolUse",
		"permissionDecision":       "deny",
		"permissionDecisionReason": reason,
	}})
}

// redirect returns what to do in place of the event's command, or "" to let it run.
func redirect(e event) string {
	command := e.Input.Command
	switch e.ToolName {
	case "Bash":
	case "PowerShell":
		// Its plain commands read as Bash's do, but for the backslash, which is a path separator.
		command = strings.ReplaceAll(command, `\`, "/")
	default:
		return ""
	}
	dir := e.Cwd
	if dir == "" {
		dir, _ = os.Getwd()
	}
	var t trace
	t.source(command, nil, dir)
	if t.opaque || len(t.runs) == 0 {
		return ""
	}
	calls := toolCalls(t.runs)
	if calls == nil {
		return ""
	}
	return explain(calls, t.otherSteps)
}

func explain(calls, otherSteps []string) string {
	const indent = "\n  "
	reason := "Run Vitest through the vitest-mcp MCP server instead:" + indent + strings.Join(calls, indent) + "\n"
	if len(otherSteps) > 0 {
		reason += "The command's other steps have not run either:" + indent + strings.Join(otherSteps, indent) + "\n"
	}
	return reason + "If the tools cannot do it, put " + bypassVariable + "=1 in front of the command."
}
