package clients

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"
)

var tool = server{command: "/opt/tool", limit: 5 * time.Minute}

var additions = []struct{ name, client, before, want string }{
	{
		"a table goes at the end", "codex",
		"# mine\r\nmodel = \"o\" # why\r\n\r\n[mcp_servers.db]\r\ncommand = \"db\"\r\n# the end",
		"# mine\r\nmodel = \"o\" # why\r\n\r\n[mcp_servers.db]\r\ncommand = \"db\"\r\n# the end\r\n\r\n" +
			"[mcp_servers.vitest]\r\ncommand = '/opt/tool'\r\ntool_timeout_sec = 3600\r\n",
	},
	{
		"a header in a string is text", "codex",
		"note = '''\n[mcp_servers.vitest]\ncommand = 'x'\n'''\n",
		"note = '''\n[mcp_servers.vitest]\ncommand = 'x'\n'''\n\n" +
			"[mcp_servers.vitest]\ncommand = '/opt/tool'\ntool_timeout_sec = 3600\n",
	},
	{
		"a table is switched in place", "codex",
		"[mcp_servers.\"a.b\"]\ncommand = \"npx\" # one\n" +
			"args = [\n  \"@djankies/vitest-mcp\", # two\n  \"-v\",\n] # three\n" +
			"[mcp_servers.\"a.b\".env]\nA = \"1\"\n",
		"[mcp_servers.\"a.b\"]\ncommand = '/opt/tool' # one\nargs = [\n  # two\n  '-v'] # three\n" +
			"tool_timeout_sec = 3600\n[mcp_servers.\"a.b\".env]\nA = \"1\"\n",
	},
	{
		"dotted keys", "codex",
		"[mcp_servers]\n'my tests'.command = 'vitest-mcp'\ndb.command = 'db'",
		"[mcp_servers]\n'my tests'.command = '/opt/tool'\n'my tests'.tool_timeout_sec = 3600\ndb.command = 'db'",
	},
	{
		"an inline entry", "codex",
		"[mcp_servers]\nv = { command = 'vitest-mcp', env = { A = '1' } }\n",
		"[mcp_servers]\nv = { command = '/opt/tool', env = { A = '1' }, tool_timeout_sec = 3600 }\n",
	},
	{
		"an inline list", "codex",
		"mcp_servers = { db = { command = 'db' } }\n",
		"mcp_servers = { vitest.command = '/opt/tool', vitest.tool_timeout_sec = 3600, db = { command = 'db' } }\n",
	},
	{
		"an empty inline list", "codex",
		"mcp_servers = {}\n",
		"mcp_servers = { vitest.command = '/opt/tool', vitest.tool_timeout_sec = 3600}\n",
	},
	{
		"a longer time-out stays", "codex",
		"[mcp_servers.v]\ncommand = \"/opt/tool\"\ntool_timeout_sec = 300.5\n",
		"[mcp_servers.v]\ncommand = \"/opt/tool\"\ntool_timeout_sec = 300.5\n",
	},
	{
		"a time-out that is only as long is raised", "cline",
		`{"mcpServers": {"vitest": {"command": "/opt/tool", "timeout": 300}}}`,
		`{"mcpServers": {"vitest": {"command": "/opt/tool", "timeout": 3600}}}`,
	},
	{
		"servers at the top", "copilot",
		`{"db": {"url": "x"}}`,
		"{\"db\": {\"url\": \"x\"},\n  \"vitest\": {\n    \"type\": \"stdio\",\n    \"command\": \"/opt/tool\",\n" +
			"    \"timeout\": 3600000\n  }\n}",
	},
	{
		"the layout of version 2", "opencode",
		`{"mcp": {"servers": {"v": {"command": ["/opt/tool"], "timeout": {"execution": 1}}}}}`,
		`{"mcp": {"servers": {"v": {"command": ["/opt/tool"], "timeout": {"execution": 3600000}}}}}`,
	},
	{
		"both layouts", "opencode",
		`{"mcp": {"servers": {"db": {"url": "x"}}, "v": {"command": ["bun", "x", "vitest-mcp", "-v"], "timeout": 5}}}`,
		"{\"mcp\": {\"servers\": {\"db\": {\"url\": \"x\"}}, \"v\": {\"command\": [\n  \"/opt/tool\",\n  \"-v\"\n], " +
			"\"timeout\": 3600000}}}",
	},
}

func addTo(t *testing.T, name string, before []byte) (Edit, error) {
	t.Helper()
	client, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	e := Edit{Path: "mcp.json", before: before}
	if name == "codex" {
		e.Path = "config.toml"
	}
	err = client.addServer(&e, tool)
	return e, err
}

func TestAddServer(t *testing.T) {
	for _, c := range additions {
		if e, err := addTo(t, c.client, []byte(c.before)); err != nil || string(e.after) != c.want {
			t.Errorf("%s:\ngot  %q, %v\nwant %q", c.name, e.after, err, c.want)
		}
	}
}

func TestBadTOMLIsRefused(t *testing.T) {
	for before, want := range map[string]string{
		"a = 1\nb = \n":     "config.toml:2 is not valid TOML",
		"mcp_servers = 3":   "expects a table as mcp_servers",
		"[[mcp_servers]]\n": "expects a table as mcp_servers",
	} {
		if _, err := addTo(t, "codex", []byte(before)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", before, err, want)
		}
	}
}

// FuzzAddServer checks that any file that is taken gains the server, keeps its other values, and then stays as it is.
func FuzzAddServer(f *testing.F) {
	for before := range insertions {
		f.Add([]byte(before))
	}
	for _, c := range additions {
		f.Add([]byte(c.before))
	}
	f.Add([]byte(`{"mcpServers": {"vitest": {"url": "x"}, "b": {"command": "npx", "args": ["vitest-mcp", "-v"]},}}`))
	f.Add([]byte(`{"mcpServers": {"a": {"command": "vitest-mcp"}, "a": {"command": "other"}}}`))
	f.Fuzz(func(t *testing.T, before []byte) {
		for client, key := range map[string]string{"claude-code": "mcpServers", "codex": "mcp_servers", "opencode": "mcp"} {
			first, err := addTo(t, client, before)
			if err != nil {
				continue
			}
			second, err := addTo(t, client, first.after)
			if err != nil || second.Needed() || !bytes.Contains(first.after, []byte(tool.command)) {
				t.Fatalf("%q\nthen %q, %v", first.after, second.after, err)
			}
			same := reflect.DeepEqual(othersIn(t, first.Path, before, key), othersIn(t, first.Path, first.after, key))
			if !same && !bytes.Contains(before, []byte("nan")) { // which equals nothing
				t.Errorf("other values changed: %q", first.after)
			}
		}
	})
}

func othersIn(t *testing.T, name string, text []byte, key string) map[string]any {
	t.Helper()
	doc, err := parseDocument(name, text)
	if err != nil {
		t.Fatal(err)
	}
	values, _ := doc.get().(map[string]any)
	delete(values, key)
	if len(values) == 0 {
		return nil
	}
	return values
}
