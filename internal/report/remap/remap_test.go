package remap

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// generated has one statement, in the columns 2 to 9 of its second line.
func generated(sourceMap string) *istanbul.File {
	at := istanbul.Range{Start: istanbul.Position{Line: 2, Column: 2}, End: istanbul.Position{Line: 2, Column: 9}}
	return &istanbul.File{
		Path: "/app/dist/a.js", Statements: []istanbul.Statement{{Range: at, Hits: 3}}, SourceMap: []byte(sourceMap),
	}
}

func withMappings(mappings string) string {
	return `{"version":3,"sources":["../src/a.ts",null],"mappings":"` + mappings + `"}`
}

func TestSources(t *testing.T) {
	for sourceMap, want := range map[string]string{
		withMappings(";EAIE"):                    "/app/src/a.ts {5 2} to the end of 5",
		withMappings(";EAIE,OAAO"):               "/app/src/a.ts {5 2} to {5 9}",
		withMappings(";IAIE"):                    "/app/src/a.ts {5 2} to the end of 5",
		fmt.Sprintf("%q", withMappings(";EAIE")): "/app/src/a.ts {5 2} to the end of 5",
		withMappings(""):                         "",
		withMappings("AAAA;"):                    "",
		withMappings(";EAIE,E"):                  "",
		withMappings(";ECIE"):                    "",

		withMappings(";EA!E"):         "its mappings are not base 64",
		withMappings(";EEIE"):         "a source or a name that it does not list",
		withMappings(";EAIEA"):        "a source or a name that it does not list",
		`{"version":2}`:               "its version is 2, not 3",
		`{"version":3,"sections":[]}`: "it is an index map",
		`[1]`:                         "the inputSourceMap of /app/dist/a.js: it is not a source map",
	} {
		files, err := Sources(generated(sourceMap))
		got := ""
		for _, file := range files {
			at := file.Statements[0].Range
			if got = fmt.Sprint(file.Path, " ", at.Start, " to ", at.End); at.End.Column == istanbul.EndOfLine {
				got = fmt.Sprint(file.Path, " ", at.Start, " to the end of ", at.End.Line)
			}
		}
		if err == nil && got != want || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q and %v, want %q", sourceMap, got, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct{ generated, root, source, want string }{
		{"/app/dist/a.js", "", "a é.ts", "/app/dist/a é.ts"},
		{"/app/dist/a.js", "../src", "./a.ts", "/app/src/a.ts"},
		{"/app/dist/a.js", "/lib/", "a.ts", "/lib/a.ts"},
		{"/app/dist/a.js", "/lib/", "/app/a.ts", "/app/a.ts"},
		{"/app/dist/a.js", "", "file:///app/a%20b.ts", "/app/a b.ts"},
		{"dist/a.js", "", "../src/a.ts", "src/a.ts"},
		{`C:\app\dist\a.js`, "", "../src/a.ts", "C:/app/src/a.ts"},
		{`C:\app\dist\a.js`, "", `D:\a.ts`, "D:/a.ts"},
		{`C:\app\dist\a.js`, "", "file:///C:/app/a.ts", "C:/app/a.ts"},
	} {
		if got := resolve(c.generated, c.root, c.source); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func FuzzSources(f *testing.F) {
	f.Add(";EAIE,OAAO")
	f.Add("g;EADD,g")
	f.Fuzz(func(t *testing.T, mappings string) {
		files, _ := Sources(generated(withMappings(mappings)))
		for _, file := range files {
			text, _ := file.MarshalJSON()
			var again istanbul.File
			if err := again.UnmarshalJSON(text); err != nil || again.Summary() != file.Summary() {
				t.Errorf("%s: %v", text, err)
			}
		}
	})
}
