package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv/generated"
	"github.com/vitest-mcp/vitest-mcp/internal/face/settings"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

func TestSchemasMatchTheirSnapshots(t *testing.T) {
	for _, tool := range new(Server).vitestTools() {
		generated.File(t, "testdata/schemas/"+tool.Name+".json", render.IndentedJSON(tool.Tool))
	}
}

func TestTheManualListsEveryParameter(t *testing.T) {
	var rows [][]string
	for _, tool := range new(Server).vitestTools() {
		rows = append(rows, []string{"`" + tool.Name + "`", "", "", tool.Description})
		for _, name := range slices.Sorted(maps.Keys(tool.InputSchema.Properties)) {
			property := tool.InputSchema.Properties[name].(map[string]any)
			kind, _ := property["type"].(string)
			if kinds, ok := property["type"].([]string); ok {
				kind = strings.Join(kinds, " or ")
			}
			if choices, ok := property["enum"].([]string); ok {
				kind = "`" + strings.Join(choices, "` or `") + "`"
			}
			if slices.Contains(tool.InputSchema.Required, name) {
				kind += ", required"
			}
			rows = append(rows, []string{"", "`" + name + "`", kind, property["description"].(string)})
		}
	}
	generated.Table(t, "../../../docs/mcp.md", "## Tools", rows)
}

func TestAModelPaysUnder6KBForTheTools(t *testing.T) {
	path := t.TempDir() // with swift on it, which adds a tool
	for _, name := range []string{"swift", "swift.exe"} {
		if err := os.WriteFile(filepath.Join(path, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", path)
	var shown []any
	for _, tool := range new(Server).tools() {
		shown = append(shown, map[string]any{
			"name": tool.Name, "description": tool.Description, "inputSchema": tool.InputSchema,
		})
	}
	if size := budget.JSONSize(shown); size >= 6000 || len(shown) != 8 {
		t.Errorf("the names, descriptions and input schemas of %d tools take %d bytes", len(shown), size)
	}
}

func TestToolsThatRunTheProjectsCodeSaySo(t *testing.T) {
	for _, tool := range new(Server).vitestTools() {
		hints, runsCode := tool.Annotations, tool.Name != "set_project_root"
		if *hints.ReadOnlyHint || *hints.OpenWorldHint != runsCode || *hints.DestructiveHint != runsCode {
			t.Errorf("%s: %s", tool.Name, budget.JSON(hints))
		}
	}
}

type rawReply struct {
	ID     any
	Error  struct{ Message string }
	Result struct {
		IsError bool
		Content []mcp.TextContent
	}
}

// exchange sends lines without waiting between them, and returns one reply for each, by id.
func exchange(t *testing.T, lines ...string) map[any]rawReply {
	t.Helper()
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	var running sync.WaitGroup
	defer running.Wait()
	defer toServer.Close()
	running.Go(func() {
		options := Options{Settings: new(settings.Loader), Log: slog.New(slog.DiscardHandler)}
		out.CloseWithError(Serve(context.Background(), options, in, out))
	})
	running.Go(func() { _, _ = io.WriteString(toServer, strings.Join(lines, "\r\n\n")+"\n") })

	replies, decoder := map[any]rawReply{}, json.NewDecoder(bufio.NewReader(fromServer))
	for range lines {
		var reply rawReply
		if err := decoder.Decode(&reply); err != nil {
			t.Fatal(err)
		}
		replies[reply.ID] = reply
	}
	return replies
}

func callLine(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"method":"tools/call","params":{"name":%q,"arguments":%s},"jsonrpc":"2.0","id":%d}`,
		tool, arguments, id)
}

func TestMessagesPastTheLimitsAreRefusedAndTheServerGoesOn(t *testing.T) {
	replies := exchange(t,
		callLine(1, "run_tests", `{"target":"`+strings.Repeat("x", maxMessageBytes)+`"}`),
		callLine(2, "run_tests", strings.Repeat("[", 20_000)+strings.Repeat("]", 20_000)),
		`{"jsonrpc":`,
		callLine(3, "no_such_tool", `{}`),
		`{"jsonrpc":"2.0","id":4,"method":"ping"}`,
	)
	for id, want := range map[any]string{
		1.0: "larger than the limit of 1 MiB", 2.0: "deeper than the limit of 64", nil: "Parse error", 3.0: "not found",
	} {
		if got := replies[id].Error.Message; !strings.Contains(got, want) {
			t.Errorf("message %v: got %q, want %q", id, got, want)
		}
	}
	if ping, answered := replies[4.0]; !answered || ping.Error.Message != "" {
		t.Errorf("the ping got %+v", ping)
	}
}

func TestBadArgumentsAreNamedWithWhatTheToolTakes(t *testing.T) {
	const fix = ". Call run_tests with {env?, failed?, format?, inspect?, project?, repeat?, root?, showLogs?, target?, " +
		"testName?, timeout?, update?}"
	for arguments, want := range map[string]string{
		`[]`: "got array, want object",
		`{"env": {"A": 1}, "failed": null, "wait_for_previous": true}`: "env/A: got number, want string",
		`{"target": 3}`:                   "target: got number, want string or array",
		`{"target": "a", "format": "x"}`:  "format: value must be one of 'summary', 'detailed'",
		`{"target": "a", "watch": false}`: "additional properties 'watch' not allowed",
	} {
		result := exchange(t, callLine(1, "run_tests", arguments))[1.0].Result
		if !result.IsError || result.Content[0].Text != "bad arguments: "+want+fix {
			t.Errorf("%s: got %+v", arguments, result)
		}
	}
}
