package shards

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func TestRelocate(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFiles(t, root, map[string]string{
		"src/a.ts": "", "src/b.ts": "", "src/index.ts": "", "index.ts": "", "app/src/b.ts": "",
	})
	for _, c := range []struct{ paths, want string }{
		{
			"/ci/x/src/a.ts /ci/x/src/index.ts /ci/x/generated.ts /ci/lib/c.ts",
			"src/a.ts src/index.ts generated.ts ../lib/c.ts",
		},
		{"/src/src/a.ts", "src/a.ts"},
		{`c:\w\src\a.ts C:\w\src\b.ts`, "src/a.ts src/b.ts"},
		{"./src/index.ts", "src/index.ts"},
		{filepath.Join(root, "src", "index.ts"), "src/index.ts"},
		{"/ci/app/src/b.ts", "its paths are ambiguous"},
		{"/ci/other/src/a.ts /ci/other/src/x.ts /ci/other/src/y.ts", "only 1 of its 3 files"},
		{"/ci/x.ts", "none of its files"},
	} {
		var files []*istanbul.File
		for path := range strings.FieldsSeq(c.paths) {
			files = append(files, &istanbul.File{Path: path})
		}
		err := Checkout{Root: root}.relocate(files)
		var got []string
		for _, file := range files {
			got = append(got, file.Path)
		}
		if err != nil && !strings.HasPrefix(err.Error(), c.want) || err == nil && strings.Join(got, " ") != c.want {
			t.Errorf("%s became %s (%v), want %s", c.paths, got, err, c.want)
		}
	}
}

func statementsAt(path string, hits int64, lines ...int) *istanbul.File {
	file := &istanbul.File{Path: path}
	for _, line := range lines {
		at := istanbul.Range{
			Start: istanbul.Position{Line: line, Column: 2},
			End:   istanbul.Position{Line: line, Column: istanbul.EndOfLine},
		}
		file.Statements = append(file.Statements, istanbul.Statement{Range: at, Hits: hits})
	}
	return file
}

func TestOnlyImportsMayDifferBetweenShards(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFiles(t, root, map[string]string{"a.ts": "import { sep } from 'node:path'\none(sep)\ntwo()\n"})
	for _, c := range []struct {
		other *istanbul.File
		lines int // 0 for a conflict
	}{
		{statementsAt("a.ts", 1, 1, 2), 2},
		{statementsAt("a.ts", 0, 1, 2), 1},
		{statementsAt("a.ts", 1, 2, 3), 0},
		{statementsAt("a.ts", 0, 3), 0},
	} {
		m := merger{root: root, files: map[string]mergedFile{"a.ts": {File: statementsAt("a.ts", 1, 2)}}}
		err := m.add("second", c.other)
		got := m.files["a.ts"].Summary().Lines.Total
		if (err != nil) != (c.lines == 0) || err == nil && got != c.lines {
			t.Errorf("with %v: %d lines, error %v; want %d", c.other.Statements, got, err, c.lines)
		}
	}
}

func TestAnySplitOfARunMergesBack(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFiles(t, root, map[string]string{"src/a.ts": ""})
	rapid.Check(t, func(t *rapid.T) {
		// Some statements share a place, as source maps can make them.
		lines := rapid.SliceOfN(rapid.IntRange(1, 9), 1, 12).Draw(t, "lines")
		whole := statementsAt("src/a.ts", 0, lines...)
		var reports []string
		for i := range rapid.IntRange(1, 4).Draw(t, "shards") {
			shard := statementsAt(fmt.Sprintf("/runner%d/src/a.ts", i), 0, lines...)
			for j := range lines {
				shard.Statements[j].Hits = rapid.Int64Range(0, 2).Draw(t, "hits")
				whole.Statements[j].Hits += shard.Statements[j].Hits
			}
			value, _ := shard.MarshalJSON()
			reports = append(reports, fmt.Sprint(i, ".json"))
			text := fmt.Appendf(nil, "{%q:%s}", shard.Path, value)
			if err := os.WriteFile(filepath.Join(root, reports[i]), text, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		slices.Reverse(reports)
		merged, err := Checkout{Root: root}.Load(t.Context(), root, reports)
		if err != nil || len(merged) != 1 || !reflect.DeepEqual(merged[0].Statements, whole.Statements) {
			t.Fatalf("merged %v (%v), want %v", merged, err, whole)
		}
	})
}
