package settings

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema and the manual's table from the code")

// checkGenerated fails unless the file at path is as generate, given its present content, would have it.
func checkGenerated(t *testing.T, path string, generate func(present string) string) {
	t.Helper()
	present, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := []byte(generate(string(present)))
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	} else if changes := diff.Diff(path, present, "generated", want); changes != nil {
		t.Errorf("run go test ./internal/face/settings -update\n%s", changes)
	}
}

func TestSchemaMatchesTheCode(t *testing.T) {
	type object = map[string]any
	newSection := func() object {
		return object{"type": "object", "additionalProperties": false, "properties": object{}}
	}
	schema := newSection()
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "vitest-mcp settings"
	for _, k := range fileKeys() {
		property := object{"description": k.doc}
		if k.doc == "" {
			property["description"] = "Accepted, and without effect."
		}
		if err := json.Unmarshal([]byte(k.kind.schema), &property); err != nil {
			t.Fatal(err)
		}
		properties, levels := schema["properties"].(object), strings.Split(k.name, ".")
		for _, level := range levels[:len(levels)-1] {
			if properties[level] == nil {
				properties[level] = newSection()
			}
			properties = properties[level].(object)["properties"].(object)
		}
		properties[levels[len(levels)-1]] = property
	}
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	checkGenerated(t, "../../../docs/settings.schema.json", func(string) string { return string(text) + "\n" })
}

func TestManualMatchesTheCode(t *testing.T) {
	code := func(prefix, name string) string {
		if name == "" {
			return ""
		}
		return "`" + prefix + name + "`"
	}
	var table strings.Builder
	table.WriteString("| key | server flag | variable | value | meaning |\n|---|---|---|---|---|\n")
	for _, k := range keys {
		flags := strings.TrimSpace(code("--", k.flag) + " " + code("-", k.short))
		fmt.Fprintf(&table, "| %s | %s | %s | %s | %s |\n", code("", k.name), flags,
			code("", k.env), k.kind.want, k.doc)
	}
	checkGenerated(t, "../../../docs/settings.md", func(manual string) string {
		for _, k := range inertKeys {
			if !strings.Contains(manual, code("", k.name)) {
				t.Errorf("the manual does not list %s", k.name)
			}
		}
		before, after, ok := strings.Cut(manual, "| key |")
		if !ok {
			t.Fatal("the manual has no table of keys")
		}
		return before + table.String() + regexp.MustCompile(`\A.*\n(\|.*\n)*`).ReplaceAllString(after, "")
	})
}
