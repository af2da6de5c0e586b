package shards

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/neelance/sourcemap"
	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func projectWithNyc(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := testenv.Scratch(t, testenv.Must(t, func() (string, error) { return testenv.Install("nyc") }))
	testenv.WriteFiles(t, dir, files)
	testenv.WriteFiles(t, dir, map[string]string{"package.json": "{}"})
	return dir
}

func runNode(t *testing.T, dir string, args ...string) {
	t.Helper()
	node := exec.CommandContext(t.Context(), testenv.Must(t, testenv.Node), args...)
	node.Dir, node.Env = dir, testenv.Environ(t)
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// compareWithNyc holds each item of the coverage in .nyc_output to the place and the hits that nyc gives it.
func compareWithNyc(t *testing.T, dir string) {
	t.Helper()
	runNode(t, dir, "../node_modules/nyc/bin/nyc.js", "report", "--reporter=json")
	load := func(path string) (items []string) {
		files, err := Checkout{Root: dir}.Load(t.Context(), dir, []string{path})
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			describe := func(item ...any) string { return file.Path + fmt.Sprintf(" %+v", item) }
			items = slices.Concat(items,
				sets.Map(file.Statements, func(s istanbul.Statement) string { return describe(s.Range, s.Hits) }),
				// Of two bundles, either may give a function its name and its body, and a branch its extent.
				sets.Map(file.Functions, func(f istanbul.Function) string { return describe("function", f.Decl, f.Hits) }),
				sets.Map(file.Branches, func(b istanbul.Branch) string { return describe(b.Arms) }))
		}
		slices.Sort(items)
		return items
	}
	got, want := load(".nyc_output"), load("coverage")
	if t.Logf("%d items", len(want)); len(want) < 100 {
		t.Error("nyc has too few items for a comparison")
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("got %s\nnyc has %s", got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("got %d items, nyc has %d", len(got), len(want))
	}
}

func TestRealBuildsMapBackAsInNyc(t *testing.T) {
	script, err := os.ReadFile("testdata/bundle.cjs")
	if err != nil {
		t.Fatal(err)
	}
	for _, build := range []string{"compiled", "bundled", "overlapping"} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			files := recorded.Project()
			files["bundle.cjs"] = string(script)
			dir := projectWithNyc(t, files)
			runNode(t, dir, "bundle.cjs", build)
			compareWithNyc(t, dir)
		})
	}
}

// The maps are small and crowded, so that segments share positions, lack sources and come in any order.
func TestAnyMapMapsBackAsInNyc(t *testing.T) {
	t.Parallel()
	dir := projectWithNyc(t, nil)
	line, column := rapid.IntRange(1, 3), rapid.IntRange(1, 8)
	anyRange := rapid.Custom(func(t *rapid.T) istanbul.Range {
		position := func() istanbul.Position {
			return istanbul.Position{Line: line.Draw(t, "line"), Column: column.Draw(t, "column")}
		}
		return istanbul.Range{Start: position(), End: position()}
	})
	report := map[string]*istanbul.File{}
	for seed := range 300 {
		sources := []string{fmt.Sprint(seed, "/a é.js"), fmt.Sprint(seed, "/b.js"), ""}
		testenv.WriteFiles(t, dir, map[string]string{sources[0]: "", sources[1]: ""})
		file := rapid.Custom(func(t *rapid.T) *istanbul.File {
			m := sourcemap.Map{Version: 3}
			for _, at := range rapid.SliceOfN(anyRange, 5, 20).Draw(t, "segments") {
				m.AddMapping(&sourcemap.Mapping{
					GeneratedLine: at.Start.Line, GeneratedColumn: at.Start.Column,
					OriginalFile: rapid.SampledFrom(sources).Draw(t, "source"),
					OriginalLine: at.End.Line, OriginalColumn: at.End.Column,
				})
			}
			m.EncodeMappings()
			m.Sources, m.Names = append(m.Sources, "unused.js"), []string{}
			file := &istanbul.File{Path: filepath.Join(dir, fmt.Sprint(seed, ".js")), SourceMap: budget.JSON(m)}
			for i := range int64(8) {
				a, b := anyRange.Draw(t, "a"), anyRange.Draw(t, "b")
				file.Statements = append(file.Statements, istanbul.Statement{Range: a, Hits: i})
				file.Functions = append(file.Functions, istanbul.Function{Name: "f", Decl: a, Loc: b, Hits: i})
				arms := []istanbul.Arm{{Range: a, Hits: i}, {Range: b}, {Hits: 1}}
				file.Branches = append(file.Branches, istanbul.Branch{Type: istanbul.If, Loc: b, Arms: arms})
			}
			return file
		}).Example(seed)
		report[file.Path] = file
	}
	testenv.WriteFiles(t, dir, map[string]string{".nyc_output/out.json": string(budget.JSON(report))})
	compareWithNyc(t, dir)
}
