package gaps_test

import (
	"bytes"
	"fmt"
	"os"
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
			text.WriteString(listed(file.Path, found))
		}
		recorded.Golden(t, run+".txt", text.String())
	}
}

// The coverage is that of Vitest 4's v8 provider, with Svelte 5 and Astro 7, after each was rendered without props.
func TestGapsOfSvelteAndAstro(t *testing.T) {
	coverage, err := os.ReadFile("testdata/components/coverage.json")
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	err = istanbul.Read(bytes.NewReader(coverage), func(file *istanbul.File) error {
		source, err := os.ReadFile("testdata/components/" + file.Path)
		found := gaps.Find(file, gaps.NewSource(string(source)))
		assertSound(t, file, found)
		text.WriteString(listed(file.Path, found))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	recorded.Golden(t, "components.txt", text.String())
}

func listed(path string, found []gaps.Gap) string {
	var text strings.Builder
	for _, gap := range found {
		fmt.Fprintf(&text, "%s:%d-%d %s [%s] %s %v\n",
			path, gap.Line, gap.EndLine, gap.Kind, gap.Function, gap.Text, gap.Gain)
		if len(gap.Via)+len(gap.When) > 0 {
			fmt.Fprintf(&text, "  via %q when %q\n", gap.Via, gap.When)
		}
		for _, line := range gap.Code {
			fmt.Fprintf(&text, "  %2d %s\n", line.Line, line.Text)
		}
	}
	return text.String()
}

// assertSound holds for any coverage of any text: everything uncovered is in exactly one gap.
func assertSound(t rapid.TB, file *istanbul.File, found []gaps.Gap) {
	t.Helper()
	s := file.Summary()
	rest := gaps.Gain{
		Lines: s.Lines.Uncovered(), Statements: s.Statements.Uncovered(),
		Functions: s.Functions.Uncovered(), Branches: s.Branches.Uncovered(),
	}
	held := map[gaps.Item]bool{}
	for i, gap := range found {
		if len(gap.Items) != gap.Gain.Size()-gap.Gain.Lines {
			t.Fatalf("%s: gap %d has the items %v for the gain %+v", file.Path, i, gap.Items, gap.Gain)
		}
		for _, item := range gap.Items {
			if held[item] || isCovered(file, item) {
				t.Fatalf("%s: gap %d holds %+v", file.Path, i, item)
			}
			held[item] = true
		}
		rest.Lines -= gap.Gain.Lines
		rest.Statements -= gap.Gain.Statements
		rest.Functions -= gap.Gain.Functions
		rest.Branches -= gap.Gain.Branches
		if gap.Text == "" || gap.Line < 1 || gap.EndLine < gap.Line || gap.Gain.Size() == 0 ||
			i > 0 && gap.Gain.Size() > found[i-1].Gain.Size() {
			t.Fatalf("%s: gap %d is %+v", file.Path, i, gap)
		}
	}
	if rest != (gaps.Gain{}) {
		t.Fatalf("%s: the gains are off by %+v", file.Path, rest)
	}
}

func isCovered(file *istanbul.File, item gaps.Item) bool {
	switch item.Metric {
	case istanbul.Statements:
		return file.Statements[item.Index].Covered()
	case istanbul.Functions:
		return file.Functions[item.Index].Covered()
	default:
		return file.Branches[item.Index].Arms[item.Arm].Covered()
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
		saved, clean := found["src/saved.js"], found["src/wide.js"]
		if len(clean) == 0 || !reflect.DeepEqual(saved, clean) {
			t.Errorf("%s: got %+v, want %+v", run, saved, clean)
		}
	}
}

func TestCROnlyLineEndsChangeNothing(t *testing.T) {
	project := recorded.Project()
	for _, file := range recorded.Files(t, "vitest4-v8") {
		want := gaps.Find(file, gaps.NewSource(project[file.Path]))
		withCR := strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(project[file.Path])
		if got := gaps.Find(file, gaps.NewSource(withCR)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", file.Path, got, want)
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
	file.Statements, file.Functions = slices.Clone(file.Statements), slices.Clone(file.Functions)
	file.Branches = slices.Clone(file.Branches)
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
		Branches: []istanbul.Branch{{Type: istanbul.Logical, Loc: whole,
			Arms: []istanbul.Arm{{Range: on(start, column), Hits: 1}, {Range: on(column, istanbul.EndOfLine)}}}},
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

// In each source, « stands before the first arm and » before the second, which was never taken.
func TestAGapQuotesTheWholeOperandOrCondition(t *testing.T) {
	for _, c := range []struct{ kind, source, want string }{
		{istanbul.Logical, "«a ?? »new Map<string, number>()",
			"1: `a` was never null or undefined, so `new Map<string, number>()` never ran"},
		{istanbul.Logical, "<div>{«a && »<p>Error: {a}, it's</p>}</div>",
			"1: `a` was never truthy, so `<p>Error: {a}, it's</p>` never ran"},
		{istanbul.Logical, "«f<A, B>(a) || »g(() => { b })",
			"1: `f<A, B>(a)` was never falsy, so `g(() => { b })` never ran"},
		{istanbul.Ternary, "log(n)\n!n ? «a : »b", "2: the condition `!n` was never false"},
		{istanbul.Ternary, "i++\nn > (max ?? 0) ? «a : »b", "2: the condition `n > (max ?? 0)` was never false"},
		{istanbul.Ternary, "let a: B<C>\nn ? «a : »b", "2: the condition `n` was never false"},
		{istanbul.Logical, "no grammar; «a || »b", "1: `a` was never falsy, so `b` was never used"},
	} {
		from := func(mark, other string) istanbul.Range {
			before, _, _ := strings.Cut(strings.ReplaceAll(c.source, other, ""), mark)
			line, column := strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")-1
			return istanbul.Range{
				Start: istanbul.Position{Line: line, Column: column},
				End:   istanbul.Position{Line: line, Column: istanbul.EndOfLine},
			}
		}
		arms := []istanbul.Arm{{Range: from("«", "»"), Hits: 1}, {Range: from("»", "«")}}
		branch := istanbul.Branch{Type: c.kind, Loc: arms[0].Range, Arms: arms}
		file := &istanbul.File{Path: "a.tsx", Branches: []istanbul.Branch{branch}}
		found := gaps.Find(file, gaps.NewSource(strings.NewReplacer("«", "", "»", "").Replace(c.source)))
		if len(found) != 1 || fmt.Sprint(found[0].Line, ": ", found[0].Text) != c.want {
			t.Errorf("got %+v, want %s", found, c.want)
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
		for _, kind := range []string{
			istanbul.If, istanbul.Ternary, istanbul.Logical, istanbul.Switch, istanbul.DefaultArg, istanbul.Block,
		} {
			file := &istanbul.File{
				Statements: []istanbul.Statement{{Range: on(0, a), Hits: 1}, {Range: on(min(c, 0), c)}},
				Functions: []istanbul.Function{
					{Decl: on(a, b), Loc: on(b, c), Hits: int64(a % 2)}, {Decl: on(c, a), Loc: on(c, a)},
				},
				Branches: []istanbul.Branch{
					{Type: kind, Loc: on(a, c), Arms: []istanbul.Arm{{Range: on(a, b)}, {Range: on(b, c)}, {}}},
				},
			}
			if c%2 == 0 {
				file.Statements[1].Range = on(c, c+b)
			}
			paths := []string{"a.js", "a.ts"}
			if component {
				paths = []string{"A.vue", "A.svelte", "A.astro"}
			}
			for _, file.Path = range paths {
				assertSound(t, file, gaps.Find(file, gaps.NewSource(text)))
			}
		}
	})
}
