package istanbul_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// anyFile draws from a grid so small that ranges often coincide, nest, overlap and run backwards.
func anyFile() *rapid.Generator[*istanbul.File] {
	hits := rapid.Int64Range(-1, 3)
	ranges := rapid.Custom(func(t *rapid.T) istanbul.Range {
		line := rapid.IntRange(1, 4).Draw(t, "line")
		return at(line, rapid.IntRange(0, 2).Draw(t, "column"), max(line+rapid.IntRange(-1, 2).Draw(t, "lines"), 1),
			rapid.SampledFrom([]int{1, 2, 3, istanbul.EndOfLine}).Draw(t, "end"))
	})
	return rapid.Custom(func(t *rapid.T) *istanbul.File {
		file := &istanbul.File{Path: "a.js", Placeholder: rapid.IntRange(0, 30).Draw(t, "placeholder") == 7}
		for _, r := range rapid.SliceOfN(ranges, 0, 12).Draw(t, "statements") {
			file.Statements = append(file.Statements, istanbul.Statement{Range: r, Hits: hits.Draw(t, "hits")})
		}
		for _, r := range rapid.SliceOfN(ranges, 0, 5).Draw(t, "functions") {
			file.Functions = append(file.Functions, istanbul.Function{
				Name: "f", Decl: r, Loc: r, Hits: hits.Draw(t, "hits"),
			})
		}
		for _, r := range rapid.SliceOfN(ranges, 0, 5).Draw(t, "branches") {
			branch := istanbul.Branch{Type: istanbul.Logical, Loc: r}
			for _, arm := range rapid.SliceOfN(ranges, 1, 3).Draw(t, "arms") {
				branch.Arms = append(branch.Arms, istanbul.Arm{Range: arm, Hits: hits.Draw(t, "hits")})
			}
			file.Branches = append(file.Branches, branch)
		}
		return file
	})
}

// mergeInNode merges pairs with the library that its argument names, and counts the results.
const mergeInNode = `
import fs from 'node:fs'
const library = await import(process.argv[1])
const { createFileCoverage } = library.default ?? library
const revive = (key, value) => (key === 'column' && value === null ? Infinity : value)
const pairs = JSON.parse(fs.readFileSync(0, 'utf8'), revive)
console.log(JSON.stringify(pairs.map(([a, b]) => {
  const merged = createFileCoverage(a)
  merged.merge(createFileCoverage(b))
  for (const f of Object.values(merged.fnMap)) f.name = ''
  const uncovered = merged.getUncoveredLines().map(Number)
  return { merged, summary: merged.toSummary(), percentages: merged.toSummary(), uncovered }
})))`

type libraryResult struct {
	Merged      *istanbul.File
	Summary     istanbul.Summary
	Percentages map[istanbul.Metric]struct{ Pct float64 }
	Uncovered   []int
}

func askLibrary(t *testing.T, major int, library string, pairs [][2]*istanbul.File) (results []libraryResult) {
	t.Helper()
	input, err := json.Marshal(pairs)
	if err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), testenv.Must(t, testenv.Node), "--input-type=module", "-e",
		mergeInNode, library)
	node.Dir = testenv.Must(t, func() (string, error) { return testenv.Vitest(major) })
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	output, err := node.Output()
	if err == nil {
		err = json.Unmarshal(output, &results)
	}
	if err != nil || len(results) != len(pairs) {
		t.Fatalf("%d results: %v", len(results), err)
	}
	return results
}

func TestMergesAndCountsEqualTheRealLibraries(t *testing.T) {
	var pairs [][2]*istanbul.File
	for seed := range 1000 {
		pairs = append(pairs, [2]*istanbul.File{anyFile().Example(2 * seed), anyFile().Example(2*seed + 1)})
	}
	for _, first := range recorded.Runs {
		for _, second := range recorded.Runs {
			others := recorded.Files(t, second)
			for i, file := range recorded.Files(t, first) {
				pairs = append(pairs, [2]*istanbul.File{file, others[i]})
			}
		}
	}
	for _, library := range []struct {
		name  string
		major int
		merge func(a, b *istanbul.File) *istanbul.File
	}{{"istanbul-lib-coverage", 4, istanbul.Merge}, {"@vitest/istanbul-lib-coverage", 5, istanbul.MergeAligned}} {
		t.Run(library.name, func(t *testing.T) {
			for i, want := range askLibrary(t, library.major, library.name, pairs) {
				assertSame(t, library.merge(pairs[i][0], pairs[i][1]), want)
			}
		})
	}
}

func assertSame(t *testing.T, got *istanbul.File, want libraryResult) {
	t.Helper()
	unnamed := *got
	unnamed.Functions = slices.Clone(got.Functions)
	for i := range unnamed.Functions {
		unnamed.Functions[i].Name = "" // Vitest 5 renames those that share a name
	}
	gotJSON, _ := unnamed.MarshalJSON()
	wantJSON, _ := want.Merged.MarshalJSON()
	if !bytes.Equal(gotJSON, wantJSON) {
		t.Fatalf("got\n%s\nwant\n%s", gotJSON, wantJSON)
	}
	for _, metric := range istanbul.Metrics() {
		if count := got.Summary().Of(metric); count != want.Summary.Of(metric) ||
			count.Pct() != want.Percentages[metric].Pct {
			t.Fatalf("%s: got %v, want %v in\n%s", metric, count, want.Summary.Of(metric), gotJSON)
		}
	}
	var uncovered []int
	for _, line := range got.LineHits() {
		holdsLine := func(run [2]int) bool { return run[0] <= line.Line && line.Line <= run[1] }
		if slices.ContainsFunc(got.UncoveredLines(), holdsLine) {
			uncovered = append(uncovered, line.Line)
		}
	}
	if !slices.Equal(uncovered, want.Uncovered) {
		t.Fatalf("uncovered lines %v, want %v", uncovered, want.Uncovered)
	}
}

func TestMergeChangesNeitherArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pair := []*istanbul.File{anyFile().Draw(t, "a"), anyFile().Draw(t, "b")}
		before, _ := json.Marshal(pair)
		istanbul.Merge(pair[0], pair[1])
		istanbul.MergeAligned(pair[0], pair[1])
		if after, _ := json.Marshal(pair); !bytes.Equal(before, after) {
			t.Fatalf("they became %s", after)
		}
	})
}

func TestUncoveredRunsEndAtCoveredLinesOnly(t *testing.T) {
	file := &istanbul.File{}
	for line, hits := range map[int]int64{1: 0, 4: 0, 5: 1, 6: 0, 8: 1, 9: 0} {
		file.Statements = append(file.Statements,
			istanbul.Statement{Range: at(line, 0, line, 1), Hits: hits},
			istanbul.Statement{Range: at(line, 2, line, 3)})
	}
	if got := file.UncoveredLines(); !reflect.DeepEqual(got, [][2]int{{1, 4}, {6, 6}, {9, 9}}) {
		t.Errorf("got %v", got)
	}
}
