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
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
)

const bypassVariable = "BYPASS_VITEST_HOOK"

const maxEventSize = 1 << 20

type event struct {
	Cwd      string `json:"cwd"`
	ToolName string `json:"tool_name"`
	Input    struct {
		Command string  `json:"command"`
		Timeout float64 `json:"timeout"` // milliseconds
	} `json:"tool_input"`
}

// Run reads one event and writes a refusal, or nothing if the command may run.
func Run(in io.Reader, out io.Writer) error {
	if !slices.Contains([]string{"", "0", "false"}, os.Getenv(bypassVariable)) {
		return nil
	}
	var e event
	if err := json.NewDecoder(textfile.NewReader(io.LimitReader(in, maxEventSize))).Decode(&e); err != nil {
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
	var c conditions
	c.dir, _ = os.Getwd() // only for an event that names no directory
	c.dir = c.locate(e.Cwd)
	// The shell's own limit matters only where the server would give up sooner.
	if limit := time.Duration(e.Input.Timeout) * time.Millisecond; limit > settings.ServerTimeout {
		c.timeout = limit
	}
	var t trace
	var d dialect
	switch e.ToolName {
	case "Bash":
		d = bashDialect
		t.bash(e.Input.Command, nil, c)
	case "PowerShell":
		d = powerShellDialect
		t.powerShell(e.Input.Command, c)
	}
	if t.opaque {
		return ""
	}
	calls := t.calls(d)
	if calls == nil {
		return ""
	}
	return explain(calls, t.otherSteps, d)
}

func explain(calls, otherSteps []string, d dialect) string {
	const indent = "\n  "
	reason := "Run Vitest through vitest-mcp instead:" + indent + strings.Join(calls, indent) + "\n"
	if len(otherSteps) > 0 {
		reason += "The command's other steps have not run either:" + indent + strings.Join(otherSteps, indent) + "\n"
	}
	return reason + "If the tools cannot do it, put " + d.assign(bypassVariable, "1") + " in front of the command."
}
