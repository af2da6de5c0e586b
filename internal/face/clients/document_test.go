package clients

import (
	"bytes"
	"reflect"
	"testing"
)

var insertions = map[string]string{
	"":                                  "{\n  \"s\": {\n    \"v\": 1\n  }\n}\n",
	`{"s": {}}`:                         "{\"s\": {\n  \"v\": 1\n}}",
	`{"s": 0, "s": {"v": 0 /* old */}}`: `{"s": 0, "s": {"v": 1 /* old */}}`,
	"{\r\n\t\"s\": {\r\n\t\t\"a\": 0 // why\r\n\t}\r\n}": "{\r\n\t\"s\": {\r\n\t\t\"a\": 0, // why\r\n" +
		"\t\t\"v\": 1\r\n\t}\r\n}",
	"{\n    \"a\": 0,\n    // \"s\": {}\n} // at the end": "{\n    \"a\": 0,\n    // \"s\": {}\n    \"s\": {\n" +
		"        \"v\": 1\n    },\n} // at the end",
}

func TestSetFollowsTheStyleOfTheFile(t *testing.T) {
	for before, want := range insertions {
		doc, err := parseDocument("mcp.json", []byte(before))
		if err == nil {
			err = doc.set(1, "s", "v")
		}
		if err != nil || string(doc.text) != want {
			t.Errorf("%q\nbecame %q, %v\nwant   %q", before, doc.text, err, want)
		}
	}
}

// FuzzAddServer checks that any file that parses gains the server, keeps its other values, and then stays as it is.
func FuzzAddServer(f *testing.F) {
	for before := range insertions {
		f.Add([]byte(before))
	}
	f.Add([]byte(`{"mcpServers": {"vitest": {"url": "x"}, "b": {"command": "npx", "args": ["vitest-mcp", "-v"]},}}`))
	f.Add([]byte(`{"mcpServers": {"a": {"command": "vitest-mcp"}, "a": {"command": "other"}}}`))
	f.Fuzz(func(t *testing.T, before []byte) {
		first := Edit{Path: "mcp.json", before: before}
		if ClaudeCode.addServer(&first, "/opt/tool") != nil {
			return
		}
		second := Edit{Path: "mcp.json", before: first.after}
		if err := ClaudeCode.addServer(&second, "/opt/tool"); err != nil || second.Needed() ||
			!bytes.Contains(first.after, []byte("/opt/tool")) {
			t.Fatalf("%q\nthen %q, %v", first.after, second.after, err)
		}
		if !reflect.DeepEqual(othersIn(t, before), othersIn(t, first.after)) {
			t.Errorf("other values changed: %q", first.after)
		}
	})
}

func othersIn(t *testing.T, text []byte) map[string]any {
	t.Helper()
	doc, err := parseDocument("mcp.json", text)
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]any{}
	decode(&doc.tree, &values)
	delete(values, "mcpServers")
	return values
}
