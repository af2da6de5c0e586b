package gaps_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func TestGapsOfRecordedRuns(t *testing.T) {
	project := recorded.Project()
	for _, run := range recorded.Runs {
		var text strings.Builder
		for _, file := range recorded.Files(t, run) {
			found := gaps.Find(file, gaps.NewSource(project[file.Path]))
			assertSound(t, file, found)
			for _, gap := range found {
				fmt.Fprintf(&text, "%s:%d-%d %s [%s] %s %v\n", file.Path, gap.Line, gap.EndLine, gap.Kind, gap.Function, gap.Text, gap.Gain)
				for _, line := range gap.Code {
					fmt.Fprintf(&text, "  %2d %s\n", line.Line, line.Text)
				}
			}
		}
		recorded.Golden(t, run+".txt", text.String())
	}
}

// assertSound holds for any coverage of any text: everything uncovered is in exactly one gap.
func assertSound(t rapid.TB, file *istanbul.File, found []gaps.Gap) {
	t.Helper()
	s := file.Summary()
	rest := gaps.Gain{Lines: s.Lines.Uncovered(), Statements: s.Statements.Uncovered(), Functions: s.Functions.Uncovered(), Branches: s.Branches.Uncovered()}
	for i, gap := range found {
		rest.Lines -= gap.Gain.Lines
		rest.Statements -= gap.Gain.Statements
		rest.Functions -= gap.Gain.Functions
		rest.Branches -= gap.Gain.Branches
		if gap.Text == "" || gap.Line < 1 || gap.EndLine < gap.Line || gap.Gain.Size() == 0 || i > 0 && gap.Gain.Size() > found[i-1].Gain.Size() {
			t.Fatalf("%s: gap %d is %+v", file.Path, i, gap)
		}
	}
	if rest != (gaps.Gain{}) {
		t.Fatalf("%s: the gains are off by %+v", file.Path, rest)
	}
}

func TestAByteOrderMarkAndCRLFChangeNothing(t *testing.T) {
	project := recorded.Project()
	for _, run := range recorded.Runs {
		found := map[string][]gaps.Gap{}
		for _, file := range recorded.Files(t, run) {
			for _, gap := range gaps.Find(file, gaps.NewSource(project[file.Path])) {
				gap.Within = istanbul.Range{}
				found[file.Path] = append(found[file.Path], gap)
			}
		}
		if saved, clean := found["src/saved.js"], found["src/wide.js"]; len(clean) == 0 || !reflect.DeepEqual(saved, clean) {
			t.Errorf("%s: got %+v, want %+v", run, saved, clean)
		}
	}
}

func TestAnyHitsAndAnySourceGiveSoundGaps(t *testing.T) {
	project := recorded.Project()
	var files []*istanbul.File
	for _, run := range recorded.Runs {
		files = append(files, recorded.Files(t, run)...)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			file := withAnyHits(t, *rapid.SampledFrom(files).Draw(t, "file"))
			text := project[file.Path]
			assertSound(t, file, gaps.Find(file, gaps.NewSource(text)))

			from := rapid.IntRange(0, len(text)).Draw(t, "from")
			stale := text[:from] + text[rapid.IntRange(0, len(text)).Draw(t, "to"):]
			assertSound(t, file, gaps.Find(file, gaps.NewSource(stale)))
		}
	})
}

func withAnyHits(t *rapid.T, file istanbul.File) *istanbul.File {
	hits := func() int64 { return rapid.Int64Range(0, 1).Draw(t, "hits") }
	file.Statements, file.Functions, file.Branches = slices.Clone(file.Statements), slices.Clone(file.Functions), slices.Clone(file.Branches)
	for i := range file.Statements {
		file.Statements[i].Hits = hits()
	}
	for i := range file.Functions {
		file.Functions[i].Hits = hits()
	}
	for i := range file.Branches {
		arms := slices.Clone(file.Branches[i].Arms)
		for j := range arms {
			arms[j].Hits = hits()
		}
		file.Branches[i].Arms = arms
	}
	return &file
}

func on(from, to int) istanbul.Range {
	return istanbul.Range{Start: istanbul.Position{Line: 1, Column: from}, End: istanbul.Position{Line: 1, Column: to}}
}

// secondOperandMissed is the coverage of a line whose only branch did not take the arm that starts at column.
func secondOperandMissed(start, column int) *istanbul.File {
	whole := on(start, istanbul.EndOfLine)
	return &istanbul.File{
		Statements: []istanbul.Statement{{Range: whole, Hits: 1}},
		Branches:   []istanbul.Branch{{Type: istanbul.Logical, Loc: whole, Arms: []istanbul.Arm{{Range: on(start, column), Hits: 1}, {Range: on(column, istanbul.EndOfLine)}}}},
	}
}

// No provider counts these as branches yet, but one does once a transform has lowered them.
func TestLogicalAssignment(t *testing.T) {
	for source, want := range map[string]string{
		"a.b ??= next()": "`a.b` was never null or undefined, so `next()` was never assigned",
		"a.b ||= next()": "`a.b` was never falsy, so `next()` was never assigned",
		"a.b &&= next()": "`a.b` was never truthy, so `next()` was never assigned",
	} {
		if got := gaps.Find(secondOperandMissed(0, 8), gaps.NewSource(source)); len(got) != 1 || got[0].Text != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestAVeryLongLineIsShownAroundTheGap(t *testing.T) {
	padding := strings.Repeat("é();", 50_000)
	found := gaps.Find(secondOperandMissed(200_000, 200_007), gaps.NewSource(padding+"left ||right();"+padding))
	if len(found) != 1 || found[0].Text != "`left` was never falsy, so `right()` never ran" {
		t.Fatalf("got %+v", found)
	}
	if code := found[0].Code[0].Text; len(code) > 160 || !strings.Contains(code, "left ||right();") {
		t.Errorf("got %q", code)
	}
}

func TestLongCodeIsCutAndCounted(t *testing.T) {
	body := istanbul.Range{Start: istanbul.Position{Line: 1, Column: 13}, End: istanbul.Position{Line: 52, Column: 1}}
	file := &istanbul.File{Functions: []istanbul.Function{{Decl: on(9, 10), Loc: body}}}
	found := gaps.Find(file, gaps.NewSource("function f() {\n"+strings.Repeat("  step()\n  // why\n", 25)+"}\n"))
	if len(found) != 1 || len(found[0].Code) != 20 || found[0].MoreCode != 5 || found[0].EndLine != 50 {
		t.Errorf("got %+v", found)
	}
}

func FuzzFind(f *testing.F) {
	f.Add("if (a && b) { f((x) => `${x ? 1 : 2}`) } else switch (c) { case 1: }", 4, 9, 30, false)
	f.Add(`<script>class A { b = () => {} }</script><p v-if="a">{{ b }}</p>`, 18, 22, 45, true)
	f.Fuzz(func(t *testing.T, text string, a, b, c int, component bool) {
		for _, kind := range []string{istanbul.If, istanbul.Ternary, istanbul.Logical, istanbul.Switch, istanbul.DefaultArg, istanbul.Block} {
			file := &istanbul.File{
				Statements: []istanbul.Statement{{Range: on(0, a), Hits: 1}, {Range: on(min(c, 0), c)}},
				Functions:  []istanbul.Function{{Decl: on(a, b), Loc: on(b, c), Hits: int64(a % 2)}, {Decl: on(c, a), Loc: on(c, a)}},
				Branches:   []istanbul.Branch{{Type: kind, Loc: on(a, c), Arms: []istanbul.Arm{{Range: on(a, b)}, {Range: on(b, c)}, {}}}},
			}
			if c%2 == 0 {
				file.Statements[1].Range = on(c, c+b)
			}
			if component {
				file.Path = "A.vue"
			}
			assertSound(t, file, gaps.Find(file, gaps.NewSource(text)))
		}
	})
}
