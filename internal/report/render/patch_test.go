package render_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func changeOf(files ...gitdiff.File) *gitdiff.Change {
	return &gitdiff.Change{Base: "main", MergeBase: strings.Repeat("a", 40), Files: files}
}

func TestALargeChangeFitsEveryLimit(t *testing.T) {
	for _, size := range []struct{ files, lines int }{{1, 20_000}, {2000, 6}} {
		m := generatedRun(t, size.files, size.lines)
		m.Change = changeOf()
		for _, file := range m.Files[:size.files] {
			m.Change.Files = append(m.Change.Files, gitdiff.File{Path: file.Path, Whole: true})
		}
		for i := range 200 {
			errs := []testrun.Error{{Message: strings.Repeat("é", 500+i)}}
			failure := testrun.Test{Name: "fails", State: testrun.Fail, Errors: errs}
			m.Outcome.Files[0].Tests = append(m.Outcome.Files[0].Tests, failure)
		}
		whole, uncovered := reportOf(t, m), size.files*size.lines/2

		for _, format := range []render.Format{render.Summary, render.Detailed, render.JSON} {
			text, reply := render.CoverageReply(whole, format, fit.Room{Bytes: budget.Reply})
			if len(text) > budget.Reply || budget.JSONSize(reply) > budget.Reply ||
				!strings.Contains(text, "call analyze_coverage with changed") {
				t.Errorf("%v %s: %d bytes of text, %d of JSON", size, format, len(text), budget.JSONSize(reply))
			}
			p := reply.Patch
			if p.Lines.Total != 2*uncovered || len(p.Files) == 0 ||
				(len(p.Files[0].Gaps) == 0) != (format == render.Summary) {
				t.Errorf("%v %s: %s", size, format, budget.JSON(p))
			}
		}
		text, leftOut := render.Markdown(whole), "Left out: "+english.Plural(uncovered-50, "more gap")
		if len(text) > render.MarkdownBytes || !strings.Contains(text, leftOut) {
			t.Errorf("%v: %d bytes of Markdown, ending %s", size, len(text), text[len(text)-200:])
		}
		annotations := render.Annotations(whole, render.Checkout{})
		if strings.Count(annotations, "::warning ") != 10 || strings.Count(annotations, "::error ") != 10 ||
			!strings.Contains(annotations, "more annotations did not fit") {
			t.Errorf("%v: %s", size, annotations)
		}
	}
}

func TestTheWholeProjectGetsTheRoomThatAChangeLeaves(t *testing.T) {
	m := generatedRun(t, 2000, 6)
	change := m
	change.Files, change.Change = m.Files[:1], changeOf(gitdiff.File{Path: m.Files[0].Path, Whole: true})
	m.OfChange = &change
	both := reportOf(t, m)

	text, reply := render.CoverageReply(both, "", fit.Room{Bytes: budget.Reply})
	if len(text) > budget.Reply || !strings.Contains(text, "files with less to cover") ||
		!strings.Contains(text, "Changes since main") || !strings.Contains(text, m.Files[0].Path+" has 3 gaps") {
		t.Errorf("%d bytes:\n%s", len(text), text)
	}
	if budget.JSONSize(reply) > budget.Reply || reply.Totals != both.Totals || len(reply.Files) < 2 ||
		reply.Patch.Lines.Total != 6 {
		t.Errorf("got %s", budget.JSON(reply))
	}
	if text := render.Markdown(both); !strings.Contains(text, "The whole project: 2000 files not fully covered") ||
		!strings.Contains(text, "Left out: 1950 more files") {
		t.Error(text)
	}
}

func TestMarkdownGivesUpItemsToFitAComment(t *testing.T) {
	m := generatedRun(t, 60, 2)
	for _, file := range m.Files {
		file.Path = strings.Repeat("deep/", 180) + file.Path
	}
	text := render.Markdown(reportOf(t, m))
	if len(text) > render.MarkdownBytes || len(text) < render.MarkdownBytes*3/4 {
		t.Errorf("%d bytes", len(text))
	}
}

func TestAChangeShowsOnlyItsOwnGapsAtItsOwnLines(t *testing.T) {
	m := recordedRun(t)
	testenv.WriteFiles(t, m.Root, map[string]string{
		"long.ts": "function old() {\n  old()\n}\nfunction long() {\n" +
			strings.Repeat("  step()\n", 60) + "  edited()\n}\n",
	})
	at := func(line, column, last int) istanbul.Range {
		return istanbul.Range{
			Start: istanbul.Position{Line: line, Column: column},
			End:   istanbul.Position{Line: last, Column: istanbul.EndOfLine},
		}
	}
	file := &istanbul.File{
		Path: "long.ts",
		Functions: []istanbul.Function{
			{Name: "old", Decl: at(1, 9, 1), Loc: at(1, 15, 3)},
			{Name: "long", Decl: at(4, 9, 4), Loc: at(4, 16, 66)},
		},
		Statements: []istanbul.Statement{{Range: at(2, 2, 2)}},
	}
	for line := 5; line <= 65; line++ {
		file.Statements = append(file.Statements, istanbul.Statement{Range: at(line, 2, line)})
	}
	m.Files, m.Change = []*istanbul.File{file}, changeOf(gitdiff.File{Path: "long.ts", Lines: [][2]int{{65, 66}}})
	m.Reaching = map[string][]report.Reach{"long.ts": {{Test: "long.test.ts"}}}

	lines := strings.Split(render.Coverage(reportOf(t, m), "", render.Style{}), "\n")
	if !slices.Contains(lines, "  long.ts  lines 0/1  branches 0/0  uncovered 65") ||
		!slices.Contains(lines, "  65  edited()") ||
		slices.ContainsFunc(lines, func(line string) bool {
			return strings.Contains(line, "old()") || strings.Contains(line, "step()")
		}) {
		t.Error(strings.Join(lines, "\n"))
	}
}

func TestAChangeNamesTheTestFileOfItsOwnGaps(t *testing.T) {
	m := recordedRun(t, "src/cart.ts")
	testenv.WriteFiles(t, m.Root, map[string]string{"a.test.ts": "total([])", "b.test.ts": "parse('')"})
	m.Reaching["src/cart.ts"] = []report.Reach{{Test: "a.test.ts"}, {Test: "b.test.ts"}}
	m.Change = changeOf(gitdiff.File{Path: "src/cart.ts", Lines: [][2]int{{46, 47}}})
	c := reportOf(t, m)
	text := render.Coverage(c, "", render.Style{})
	if c.Files[0].TestFile != "a.test.ts" || !strings.Contains(text, "1 gap. Add tests to b.test.ts.\n") ||
		strings.Contains(text, "extend") {
		t.Errorf("the file has %s, and the change:\n%s", c.Files[0].TestFile, text)
	}
}

func TestTheProgressOfAChangeSaysWhatItCounts(t *testing.T) {
	answer := func(wholeProject bool, coveredLines ...int) *report.Coverage {
		m := recordedRun(t, "src/cart.ts")
		for i, statement := range m.Files[0].Statements {
			if slices.Contains(coveredLines, statement.Start.Line) {
				m.Files[0].Statements[i].Hits = 1
			}
		}
		change := m
		change.Change = changeOf(gitdiff.File{Path: "src/cart.ts", Lines: [][2]int{{46, 46}}})
		if m.OfChange = &change; !wholeProject {
			m = change
		}
		return reportOf(t, m)
	}
	for wholeProject, want := range map[bool]string{
		false: "changed lines 0 → 1 of 1, 1 gap closed",
		true:  "changed lines 0 → 1 of 1, the whole project's lines 11 → 13 of 17, 1 gap closed",
	} {
		if got := report.Compare(answer(wholeProject), answer(wholeProject, 46, 47)).Text; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFileThatAHintHidesIsCounted(t *testing.T) {
	m := recordedRun(t)
	testenv.WriteFiles(t, m.Root, map[string]string{
		"hidden.ts": "/* v8 ignore file */\nexport function one() {\n  return 1\n}\n",
	})
	m.Change = changeOf(gitdiff.File{Path: "hidden.ts", Whole: true})
	if c := reportOf(t, m); c.Patch.IgnoredLines != 1 || c.Patch.Coverable() {
		t.Errorf("got %s", budget.JSON(c.Patch))
	}
}
