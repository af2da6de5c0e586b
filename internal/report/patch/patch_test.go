package patch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// The margin of testdata/kinds.txt has a column for each of these ways to measure. It holds the line's state when
// the whole file is new: + covered, ~ partly covered, - uncovered, h hidden by a hint, or nothing.
var columns = []struct {
	provider string
	majors   []int
}{{"v8", []int{3}}, {"istanbul", []int{3}}, {"v8", []int{4, 5}}, {"istanbul", []int{4, 5}}}

const kindsTest = `import { test } from 'vitest'
import { block, called, later, partlyHidden } from './kinds'
test('calls some', () => { called({ id: 1 }); block({ id: 1 }); partlyHidden(false); later({}, false) })`

func TestEveryKindOfLineOnRealVitest(t *testing.T) {
	annotated, err := os.ReadFile("testdata/kinds.txt")
	if err != nil {
		t.Fatal(err)
	}
	var margins []string
	var text strings.Builder
	for line := range strings.Lines(string(annotated)) {
		margin, code, _ := strings.Cut(line, "|")
		margins = append(margins, margin)
		text.WriteString(code)
	}
	source := gaps.NewSource(text.String())
	for column, way := range columns {
		for _, major := range way.majors {
			t.Run(fmt.Sprint(way.provider, major), func(t *testing.T) {
				t.Parallel()
				loaded, unloaded := measure(t, major, way.provider, source.Text())
				checkPartsAddUp(t, loaded, source)
				for i, margin := range margins {
					if got := mark(loaded, source, i+1); got != margin[column] {
						t.Errorf("line %d is %q, want %q: %s", i+1, got, margin[column], source.Line(i+1))
					}
				}
				file := Measure(unloaded, source, &gitdiff.File{Whole: true})
				if file.Count().Covered+file.Branches.Covered > 0 || len(file.Lines) < 50 || file.Branches.Total == 0 {
					t.Errorf("a file that no test loads has lines %v and branches %v", file.Count(), file.Branches)
				}
				checkStaleness(t, loaded, source)
			})
		}
	}
}

func measure(t *testing.T, major int, provider, source string) (loaded, unloaded *istanbul.File) {
	t.Helper()
	project := map[string]string{"kinds.ts": source, "unloaded.ts": source, "kinds.test.ts": kindsTest}
	dir, node := testenv.Project(t, major, project), testenv.Must(t, testenv.Node)
	vitest := exec.CommandContext(t.Context(), node, "../node_modules/vitest/vitest.mjs", "run",
		"--coverage.enabled", "--coverage.reporter=json", "--coverage.include=*.ts", "--coverage.provider="+provider)
	vitest.Dir, vitest.Env = dir, testenv.Environ(t)
	if out, err := vitest.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	report, err := os.Open(filepath.Join(dir, "coverage", "coverage-final.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer report.Close()
	files := map[string]*istanbul.File{}
	keep := func(file *istanbul.File) error { files[filepath.Base(file.Path)] = file; return nil }
	if err := istanbul.Read(report, keep); err != nil {
		t.Fatal(err)
	}
	return files["kinds.ts"], files["unloaded.ts"]
}

func mark(coverage *istanbul.File, source *gaps.Source, number int) byte {
	for _, line := range Measure(coverage, source, &gitdiff.File{Whole: true}).Lines {
		if line.Number == number {
			return "-~+"[line.State]
		}
	}
	return " h"[Measure(coverage, source, &gitdiff.File{Lines: [][2]int{{number, number}}}).Hidden]
}

// checkPartsAddUp holds any change to the lines that it shares with the whole file.
func checkPartsAddUp(t *testing.T, coverage *istanbul.File, source *gaps.Source) {
	t.Helper()
	whole := Measure(coverage, source, &gitdiff.File{Whole: true})
	if want := coverage.Summary().Branches; whole.Branches != want {
		t.Errorf("the whole file has branches %v, want %v", whole.Branches, want)
	}
	rapid.Check(t, func(t *rapid.T) {
		ends := rapid.SliceOfDistinct(rapid.IntRange(1, source.LineCount()), rapid.ID).Draw(t, "ends")
		slices.Sort(ends)
		changed := &gitdiff.File{}
		for pair := range slices.Chunk(ends, 2) {
			changed.Lines = append(changed.Lines, [2]int{pair[0], pair[len(pair)-1]})
		}
		part := Measure(coverage, source, changed)
		isUnchanged := func(line Line) bool { return !changed.Touches(line.Number) }
		agree := func(a, b Line) bool {
			return a.Number == b.Number && (a.State == Uncovered) == (b.State == Uncovered)
		}
		want := slices.DeleteFunc(slices.Clone(whole.Lines), isUnchanged)
		if !slices.EqualFunc(part.Lines, want, agree) {
			t.Fatalf("lines %v, want %v", part.Lines, want)
		}
		inRuns := 0
		for _, run := range part.Runs(Uncovered) {
			for number := run[0]; number <= run[1]; number++ {
				if !changed.Touches(number) || slices.Contains(part.Lines, Line{number, Covered}) ||
					slices.Contains(part.Lines, Line{number, Partial}) {
					t.Fatalf("the run %v holds line %d", run, number)
				}
				if slices.Contains(part.Lines, Line{number, Uncovered}) {
					inRuns++
				}
			}
		}
		if inRuns != part.Count().Uncovered() {
			t.Fatalf("the runs hold %d uncovered lines of %d", inRuns, part.Count().Uncovered())
		}
	})
}

func checkStaleness(t *testing.T, coverage *istanbul.File, source *gaps.Source) {
	t.Helper()
	text := source.Text()
	for name, edited := range map[string]string{
		"":                    text,
		"with CRLF and a BOM": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"with a line added":   "// moved\n" + text,
		"with a new function": text + "\nexport function fresh() {\n  return 1\n}\n",
		"cut short":           text[:len(text)/2],
	} {
		want := edited != text && !strings.Contains(name, "CRLF")
		line := StaleLine(coverage, gaps.NewSource(edited), &gitdiff.File{Path: "kinds.ts", Whole: true})
		if line > 0 != want {
			t.Errorf("the source %s is stale at line %d", name, line)
		}
	}
}

func TestArmsCountWithTheirConditionOrTheirOwnLine(t *testing.T) {
	source := gaps.NewSource("x = a &&\n  b\n  ? c\n  : d\n")
	at := func(line, column, last int) istanbul.Range {
		return istanbul.Range{
			Start: istanbul.Position{Line: line, Column: column},
			End:   istanbul.Position{Line: last, Column: istanbul.EndOfLine},
		}
	}
	coverage := &istanbul.File{
		Statements: []istanbul.Statement{{Range: at(1, 0, 4), Hits: 1}},
		Branches: []istanbul.Branch{{Type: istanbul.Ternary, Loc: at(1, 4, 4),
			Arms: []istanbul.Arm{{Range: at(3, 4, 3), Hits: 1}, {Range: at(4, 4, 4)}}}},
	}
	for number, want := range map[int]struct {
		state          State
		covered, total int
	}{1: {Partial, 1, 2}, 2: {Partial, 1, 2}, 3: {Covered, 1, 1}, 4: {Uncovered, 0, 1}} {
		got := Measure(coverage, source, &gitdiff.File{Lines: [][2]int{{number, number}}})
		if !slices.Equal(got.Lines, []Line{{number, want.state}}) ||
			got.Branches != (istanbul.Count{Covered: want.covered, Total: want.total}) {
			t.Errorf("line %d: %v and branches %v, want %+v", number, got.Lines, got.Branches, want)
		}
	}
}

func TestNoTextOrLineEndTakesALineOutOfTheGate(t *testing.T) {
	for _, text := range []string{
		"a = <p>image/* files</p>\nf(\n  b,\n)\n/** c */",
		"a = <p>a ` sign</p>\nf(\n  b,\n)\n// `",
		"// a\rf(\r  b,\r)\r",
		"a b /*\nf(\n  b,\n)\n*/",
	} {
		call := istanbul.Range{Start: istanbul.Position{Line: 2}, End: istanbul.Position{Line: 4, Column: 1}}
		coverage := &istanbul.File{Statements: []istanbul.Statement{{Range: call}}}
		source, changed := gaps.NewSource(text), &gitdiff.File{Path: "a.tsx", Lines: [][2]int{{3, 3}}}
		for _, got := range []File{Measure(coverage, source, changed), Unmeasured(source, changed)} {
			if !slices.Equal(got.Lines, []Line{{3, Uncovered}}) {
				t.Errorf("%q: the lines that count are %v", text, got.Lines)
			}
		}
	}
}

// Vitest 3's v8 provider writes no statement for such a file in TypeScript, and one for all of it in JavaScript.
func TestCoverageThatEndsNoLineAtCRCoversNothing(t *testing.T) {
	text := "// a\rf(\r  b,\r)\r"
	whole := istanbul.Range{Start: istanbul.Position{Line: 1}, End: istanbul.Position{Line: 1, Column: len(text)}}
	source, changed := gaps.NewSource(text), &gitdiff.File{Path: "a.js", Whole: true}
	for _, coverage := range []*istanbul.File{{}, {Statements: []istanbul.Statement{{Range: whole, Hits: 1}}}} {
		got := Measure(coverage, source, changed)
		if !got.Misnumbered || !slices.Equal(got.Lines, []Line{{2, Uncovered}, {3, Uncovered}}) {
			t.Errorf("got %+v", got)
		}
		if line := StaleLine(coverage, source, changed); line > 0 {
			t.Errorf("stale at line %d", line)
		}
	}
}
