package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

func textOf(result *mcp.CallToolResult) string { return result.Content[0].(mcp.TextContent).Text }

func TestAFullReplyNamesItsRootWithinTheBudget(t *testing.T) {
	type words struct{ Words, Root string }
	for _, root := range []string{"/shop", `C:\R&D\"shop"`, strings.Repeat("/deep", 800)} {
		fill := func(limit int) map[string]string {
			return map[string]string{"words": strings.Repeat("x", limit-len(`{"words":""}`))}
		}
		result := fitAnswer(frame{root}, fill, func(r map[string]string) string { return r["words"] + "twelve more." })
		text, structured := textOf(result), result.StructuredContent.(json.RawMessage)
		var got words
		if err := json.Unmarshal(structured, &got); err != nil || got.Root != root {
			t.Errorf("the structured content has the root %q (%v), want %q", got.Root, err, root)
		}
		if !strings.HasSuffix(text, "twelve more.\nRoot: "+root) {
			t.Errorf("the text ends with %q", text[len(text)-50:])
		}
		if size := budget.JSONSize(structured); len(text) > budget.Reply || size != budget.Reply-1 {
			t.Errorf("%d bytes of text and %d of JSON", len(text), size)
		}
	}
}

func TestALongErrorKeepsItsCauseAndItsFix(t *testing.T) {
	for root, end := range map[string]string{"": "the fix", "/shop": "the fix\nRoot: /shop"} {
		got := textOf(frame{root}.refusal("the cause" + strings.Repeat("é", budget.Reply) + "the fix"))
		if len(got) > budget.Reply || !strings.HasPrefix(got, "the cause") || !strings.HasSuffix(got, end) {
			t.Errorf("got %d bytes: %.20s…%s", len(got), got, got[len(got)-20:])
		}
	}
}
