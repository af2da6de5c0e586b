package mcpserver

import (
	"encoding/json"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// A frame is what a reply says besides its report: the root that it is about. The zero frame adds nothing.
type frame struct {
	Root string `json:"root"`
}

// room returns the bytes that the frame leaves for a report, in either form.
func (f frame) room() int {
	if f.Root == "" {
		return budget.Reply
	}
	return budget.Reply - budget.JSONSize(f) // the line of text is shorter
}

func (f frame) text(report string) string {
	if f.Root == "" {
		return report
	}
	if report != "" && report[len(report)-1] != '\n' {
		report += "\n"
	}
	return report + "Root: " + f.Root
}

// object takes a report whose JSON is an object with at least one member.
func (f frame) object(report any) json.RawMessage {
	members := budget.JSON(report)
	if f.Root == "" {
		return members
	}
	return slices.Concat(members[:len(members)-1], []byte(","), budget.JSON(f)[1:])
}

// answer returns a report as text and as structured content. Each must fit the frame's room.
func (f frame) answer(text string, structured any) *mcp.CallToolResult {
	return mcp.NewToolResultStructured(f.object(structured), f.text(text))
}

// refusal keeps both ends of a long error: it starts with its cause, and ends with its fix.
func (f frame) refusal(text string) *mcp.CallToolResult {
	const tail = 1000
	if len(text) > f.room() {
		text = budget.Cut(text, f.room()-tail) + budget.Around(text, len(text), tail)
	}
	return mcp.NewToolResultError(f.text(text))
}

// fitAnswer returns the fullest answer in which both forms fit the budget. fit must fit the JSON to its limit.
func fitAnswer[Report any](f frame, fit func(limit int) Report, write func(Report) string) *mcp.CallToolResult {
	text, fitted := budget.FitReply(
		func(limit int) Report { return fit(max(limit-(budget.Reply-f.room()), 0)) },
		func(report Report) string { return f.text(write(report)) },
	)
	return mcp.NewToolResultStructured(f.object(fitted), text)
}
