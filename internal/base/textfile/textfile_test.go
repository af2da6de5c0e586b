package textfile_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
)

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my réglages.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadJSONTakesFilesAsEditorsSaveThem(t *testing.T) {
	const clean = `{"name": "café ["}`
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for name, content := range map[string]string{
		"clean":               clean,
		"BOM":                 "\uFEFF" + clean,
		"UTF-16 LE":           utf16(unicode.LittleEndian),
		"UTF-16 BE":           utf16(unicode.BigEndian),
		"CRLF, comma":         "{\r\n\"name\": \"café [\",\r\n}\r\n",
		"comment at the end":  clean + " // no line break",
		"brackets in comment": "/* it's " + strings.Repeat("[", 200) + " */" + clean,
	} {
		t.Run(name, func(t *testing.T) {
			text, err := textfile.ReadJSON(save(t, content), 1<<20)
			if err != nil {
				t.Fatal(err)
			}
			var got map[string]string
			if err := json.Unmarshal(text, &got); err != nil || got["name"] != "café [" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

func TestReadJSONNamesTheFileAndTheCause(t *testing.T) {
	for want, content := range map[string]string{
		"is empty":            " \n",
		"line 2, column 5":    "{\n\"a\" 1}",
		"limit of 1 MiB":      strings.Repeat(" ", 1<<20+1),
		"limit of 100 levels": strings.Repeat(`{"\/]":`, textfile.MaxDepth+1),
	} {
		path := save(t, content)
		_, err := textfile.ReadJSON(path, 1<<20)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
}

func TestReadJSONTakesAFileAtTheLimits(t *testing.T) {
	content := strings.Repeat("[", textfile.MaxDepth) + strings.Repeat("]", textfile.MaxDepth)
	if _, err := textfile.ReadJSON(save(t, content), len(content)); err != nil {
		t.Error(err)
	}
}
