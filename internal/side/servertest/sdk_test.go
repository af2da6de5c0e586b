package servertest

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// sdkProject is a copy of testdata in which the official SDK resolves.
func sdkProject(t *testing.T) string {
	t.Helper()
	dir := testenv.Scratch(t, testenv.Must(t, testenv.Tools))
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "package.json"), testenv.PackageJSON)
	return dir
}

func runFile(t *testing.T, path string) (*Report, string) {
	t.Helper()
	var log strings.Builder
	report, err := Run(t.Context(), []string{path}, Options{Log: &log})
	if err != nil {
		t.Fatal(err)
	}
	return report, log.String()
}

func runSuite(t *testing.T, dir, server, tests string) (*Report, string) {
	t.Helper()
	path := filepath.Join(dir, "suite.json")
	write(t, path, fmt.Sprintf(`{"server": %s, "tests": %s}`, server, tests))
	return runFile(t, path)
}

// The snapshots in testdata were written by mcp-jest 1.2.1.
func TestSampleSuitesPass(t *testing.T) {
	t.Parallel()
	dir := sdkProject(t)
	for name, passed := range map[string]int{"greeter.json": 3, "by-name.json": 7} {
		if report, log := runFile(t, filepath.Join(dir, name)); !report.Success || report.Passed != passed {
			t.Errorf("want %d passed:\n%s", passed, log)
		}
	}
}

// wantVerdicts looks for each of want in the failure of that test, or in its status if it has none.
func wantVerdicts(t *testing.T, report *Report, log string, want ...string) {
	t.Helper()
	tests := report.Suites[0].Tests
	if len(tests) != len(want) {
		t.Fatalf("got %d tests, want %d:\n%s", len(tests), len(want), log)
	}
	for i, test := range tests {
		got := test.Status
		if test.Failure != nil {
			got = test.Failure.describe()
		}
		if !strings.Contains(got, want[i]) {
			t.Errorf("test %d, %s:\n got %s\nwant %s\n%s", i, test.Name, got, want[i], log)
		}
	}
}

const greeter = `{"command": "node", "args": ["greeter.js"]}`

func TestTypedTests(t *testing.T) {
	t.Parallel()
	var tests, want []string
	for _, c := range [][2]string{
		{
			`"type": "capabilities", "expect": {"capabilities": {"tools": {}}, "serverInfo": {"name": "greeter"}}`,
			"passed",
		},
		{
			`"type": "capabilities", "expect": {"version": "1.0.0"}`,
			"$.version\n  expected: \"1.0.0\"\n  actual:   \"2.0.0\"",
		},
		{
			`"type": "tool", "tool": "add", "arguments": {"a": 1, "b": 2}, ` +
				`"expect": {"isError": false, "structuredContent": {"sum": 3}}`,
			"passed",
		},
		{`"type": "tool", "tool": "add", "arguments": {"a": 1, "b": 2}, "shouldThrow": true`, "expected an error"},
		{`"type": "tool", "tool": "refuse"`, "the reply has isError"},
		{`"type": "tool", "tool": "refuse", "expect": {"content": [{"text": "not today"}]}`, "the reply has isError"},
		{`"type": "tool", "tool": "refuse", "expect": {"isError": true}`, "passed"},
		{`"type": "tool", "tool": "refuse", "expect": {"isError": false}`, "$.isError"},
		{`"type": "tool", "tool": "refuse", "expect": "isError && content[0].text.includes('today')"`, "passed"},
		{`"type": "tool", "tool": "refuse", "expect": "isError || content"`, "passed"},
		{`"type": "tool", "tool": "refuse", "expect": "!error"`, "the reply has isError"},
		{`"type": "resources", "expect": {"resources": [{"uri": "docs://guide/usage"}]}`, "passed"},
		{`"type": "resource", "uri": "docs://guide/blank", "expect": {"contents": [{"text": ""}]}`, "passed"},
		{`"type": "resource", "uri": "docs://gone"`, "the server refused the request"},
		{`"type": "resource", "uri": "docs://gone", "expect": {"error": {"code": -32602}}`, "passed"},
		{`"type": "prompts", "expect": {"prompts": [{"name": "review"}]}`, "passed"},
		{
			`"type": "prompt", "prompt": "review", "arguments": {"code": "x"}, ` +
				`"expect": "messages[0].content.text === 'Review x'"`,
			"passed",
		},
	} {
		tests, want = append(tests, "{"+c[0]+"}"), append(want, c[1])
	}
	report, log := runSuite(t, sdkProject(t), greeter, "["+strings.Join(tests, ",")+"]")
	wantVerdicts(t, report, log, want...)
}

func TestTestsByName(t *testing.T) {
	t.Parallel()
	report, log := runSuite(t, sdkProject(t), greeter, `{
		"tools": {
			"refuse": {"shouldThrow": true},
			"refuze": {"shouldThrow": true},
			"add": {"args": {"a": 1, "b": 1}, "snapshot": "absent"},
			"add:other": {"args": {"a": 1, "b": 2}, "snapshot": {"name": "sum", "exclude": ["content"]}},
			"add:empty": {"args": {"a": 1, "b": 1}, "snapshot": {"properties": ["typo"]}},
			"greet:slow": {}
		},
		"resources": {
			"docs://*": {"expect": "count === 3"},
			"other://*": {"expect": "count >= 1"},
			"person://ada": {"expect": "contents[0].text.includes('ada')"},
			"docs://gone": {"shouldExist": false},
			"docs://guide/intro": {"shouldExist": false}
		},
		"prompts": ["review", "rewrite"],
		"skip": "slow"
	}`)
	wantVerdicts(t, report, log,
		"passed", `the server lists no tool "refuze"; it lists [add, greet, refuse]`, "there is no snapshot",
		"$.structuredContent.sum", "keeps nothing", "skipped",
		"passed", "expected: count >= 1\n  actual:   0", "passed", "passed", "should not exist",
		"passed", `lists no prompt "rewrite"`)
}

func freePort(t *testing.T) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func TestServersOverHTTP(t *testing.T) {
	t.Parallel()
	for transport, argument := range map[string]string{overHTTP: "http", overSSE: "sse"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			dir, port := sdkProject(t), freePort(t)
			server := func(token string) string {
				return fmt.Sprintf(`{"command": "node", "args": ["greeter.js", %q, "%d"], "transport": %q,
					"url": "http://127.0.0.1:%[2]d/mcp",
					"headers": {"Authorization": "Bearer %[4]s"}}`, argument, port, transport, token)
			}
			const tests = `{"tools": {"add": {"args": {"a": 1, "b": 2}, "expect": "content[0].text === '3'"}}}`
			report, log := runSuite(t, dir, server("test"), tests)
			wantVerdicts(t, report, log, "passed")

			// The port is free again only if the first server is gone.
			report, log = runSuite(t, dir, server("wrong"), tests)
			if report.NotRun != 1 || !strings.Contains(log, "authorization required") {
				t.Errorf("want a refusal:\n%s", log)
			}
		})
	}
}

func TestRunningServerWithPages(t *testing.T) {
	t.Parallel()
	paged := mcpserver.NewMCPServer("paged", "1", mcpserver.WithPaginationLimit(2))
	for name := range strings.FieldsSeq("a b c d e") {
		paged.AddTool(mcp.NewTool(name), nil)
	}
	running := httptest.NewServer(mcpserver.NewStreamableHTTPServer(paged))
	defer running.Close()
	const tests = `[{"type": "tools", "expect": {"tools": [{"name": "e"}, {"name": "a"}]}}, ` +
		`{"type": "tools", "expect": "tools.length === 5"}]`

	report, log := runSuite(t, t.TempDir(), fmt.Sprintf(`{"url": %q}`, running.URL), tests)
	wantVerdicts(t, report, log, "passed", "passed")

	_, log = runSuite(t, t.TempDir(), fmt.Sprintf(`{"url": %q, "command": "node"}`, running.URL), tests)
	if !strings.Contains(log, "something already listens") {
		t.Errorf("the wrong server was tested:\n%s", log)
	}
	running.Close()
	_, log = runSuite(t, t.TempDir(), fmt.Sprintf(`{"url": %q}`, running.URL), tests)
	if !strings.Contains(log, "no MCP server answers") {
		t.Errorf("want a failure to connect:\n%s", log)
	}
}
