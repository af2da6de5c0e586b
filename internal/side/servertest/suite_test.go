package servertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/side/servertest/jsonmatch"
)

func withTests(tests string) string {
	return `{"server": {"command": "node"},` + "\n" + `"tests": ` + tests + "}"
}

func withServer(server string) string {
	return `{"tests": [{"type": "tools"}],` + "\n" + `"server": ` + server + "}"
}

const snapshotTest = `{"type": "tools", "snapshot": true}`

var badSuites = map[string]string{
	withTests(`[` + snapshotTest + `, ` + snapshotTest + `]`): `s.json:2:48: another test named "tools"`,

	`[]`:                                             `s.json:1:1: the suite is []; make it an object`,
	`{"server": {"command": "node"}}`:                `s.json:1:1: "tests" is missing`,
	`{"tests": [{"type": "tools"}]}`:                 `s.json:1:1: "server" is missing`,
	`{"name": "é", "test": []}`:                      `s.json:1:15: unknown key "test"; use one of name,`,
	`{"name": }`:                                     `s.json is not valid JSON: line 1, column 10`,
	withTests(`[]`):                                  `s.json:2:10: the suite has no tests`,
	withTests(`{"tools": {}}`):                       `s.json:2:10: the suite has no tests`,
	withTests(`null`):                                `s.json:2:10: "tests" is null`,
	withTests(`[3]`):                                 `s.json:2:11: an item of "tests" is 3; make it an object`,
	withTests(`[{}]`):                                `s.json:2:11: "type" is missing`,
	withTests(`[{"type": "tol"}]`):                   `s.json:2:20: unknown type "tol"; use one of capabilities,`,
	withTests(`[{"type": "tool"}]`):                  `s.json:2:11: "tool" is missing`,
	withTests(`[{"type": "tools", "expects": {}}]`):  `s.json:2:29: unknown key "expects"`,
	withTests(`[{"type": "tools", "tool": "a"}]`):    `s.json:2:29: unknown key "tool"`,
	withTests(`[{"type": "tools", "expect": null}]`): `s.json:2:39: "expect" is null`,
	withTests(`[{"type": "tools", "expect": {"a": 1, "a": 2}}]`): `s.json:2:48: the key "a" appears twice`,
	withTests(`[{"type": "tools", "timeout": 0}]`):               `s.json:2:40: "timeout" is 0`,
	withTests(`{"tool": ["a"]}`):                                 `s.json:2:11: unknown key "tool"`,
	withTests(`{"tools": {"a": {"arguments": {}}}}`):             `s.json:2:27: unknown key "arguments"`,
	withTests(`{"tools": {"a": {"expect": "x ="}}}`):             `s.json:2:37: cannot read this condition`,
	withTests(`{"tools": {"a": {"shouldThrow": "yes"}}}`): `s.json:2:42: "shouldThrow" is "yes";` +
		` make it true or false`,
	withTests(`{"tools": {"a": {"snapshot": {"exclude": [""]}}}}`): `s.json:2:52: this is not a path`,
	withTests(`{"prompts": {"a": {"args": {"n": 1}}}}`):            `s.json:2:43: "n" is 1; make it a string`,
	withTests(strings.Repeat("[", 101) + strings.Repeat("]", 101)): `nests deeper than the limit of 100`,
	withServer(`{}`):                                         `s.json:2:11: the server has no "command" and no "url"`,
	withServer(`{"transport": "ws"}`):                        `s.json:2:25: unknown transport "ws"`,
	withServer(`{"transport": "sse"}`):                       `s.json:2:11: "url" is missing`,
	withServer(`{"url": "localhost:3000"}`):                  `s.json:2:19: "url" is not an HTTP address`,
	withServer(`{"command": "node", "headers": {"a": "b"}}`): `s.json:2:11: a server over stdio takes no`,
}

func TestBadSuitesAreRefusedWithAPosition(t *testing.T) {
	for text, want := range badSuites {
		if _, err := parse("s.json", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestSuiteFilesAsEditorsSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "é suite.json")
	write(t, path, "\ufeff// note\r\n"+
		withTests("[\r\n{\"type\": \"tools\", \"expect\": {\"a\": [1,], /* b */},},\r\n]"))
	s, err := load(path)
	if err != nil || len(s.tests) != 1 || jsonmatch.Show(s.tests[0].fields) != `{"a":[1]}` {
		t.Fatalf("got %+v, %v", s, err)
	}
	write(t, path, withTests("[]")+strings.Repeat(" ", maxSuiteBytes))
	if _, err := load(path); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("got %v, want a refusal of the size", err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func FuzzParse(f *testing.F) {
	for text := range badSuites {
		f.Add([]byte(text))
	}
	for _, name := range []string{"greeter.json", "by-name.json"} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := parse("s.json", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s.json") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		if len(s.tests) == 0 || s.server.command == "" && s.server.url == nil {
			t.Errorf("accepted a suite that cannot test anything: %+v", s)
		}
		for _, test := range s.tests {
			if test.ask == nil {
				t.Errorf("%q asks nothing", test.title)
			}
		}
	})
}
