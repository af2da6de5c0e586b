package render_test

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// recordedRun returns a run of the recorded project, narrowed to some of its files.
func recordedRun(t *testing.T, paths ...string) report.Measurement {
	t.Helper()
	m := report.Measurement{
		Root: t.TempDir(), Targets: paths, Config: "vitest.config.js", Provider: "istanbul", VitestVersion: "4.1.12",
		Files: slices.DeleteFunc(recorded.Files(t, "vitest4-istanbul"), func(f *istanbul.File) bool {
			return !slices.Contains(paths, f.Path)
		}),
		Outcome: &testrun.Outcome{Ran: 1, Reused: 1, Files: []*testrun.FileResult{
			{Tests: []testrun.Test{{State: testrun.Pass}, {State: testrun.Pass}}},
		}},
		AllTests: []string{"test/cart.test.ts", "test/shapes.test.ts"},
		Reaching: map[string][]report.Reach{
			"src/cart.ts": {{Test: "test/cart.test.ts"}},
			"src/wide.js": {{Test: "test/shapes.test.ts", Direct: true}},
		},
		Rules:   []thresholds.Rule{{Limits: map[istanbul.Metric]float64{istanbul.Branches: 80}}},
		Command: "vitest related " + strings.Join(paths, " ") + " --run --coverage", Elapsed: 240 * time.Millisecond,
	}
	testenv.WriteFiles(t, m.Root, recorded.Project())
	return m
}

func reportOf(t *testing.T, m report.Measurement) *report.Coverage {
	t.Helper()
	c, err := report.NewCoverage(m)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCoverageFormats(t *testing.T) {
	one, unreached := reportOf(t, recordedRun(t, "src/cart.ts")), reportOf(t, recordedRun(t, "src/unloaded.ts"))
	m := recordedRun(t, "src/cart.ts", "src/unloaded.ts", "src/wide.js")
	m.Outcome.Files = append(m.Outcome.Files, &testrun.FileResult{
		Spec: testrun.Spec{File: m.Root + "/test/cart.test.ts"},
		Tests: []testrun.Test{{
			Name: "cart > sums", State: testrun.Fail,
			Errors: []testrun.Error{{Name: "TypeError", Message: "items is not iterable"}},
		}},
	})
	several := reportOf(t, m)
	several.Progress = report.Compare(one, several)
	for name, text := range map[string]string{
		"coverage-file.txt":      render.Coverage(one, "", render.Style{}),
		"coverage-unreached.txt": render.Coverage(unreached, render.Summary, render.Style{}),
		"coverage-summary.txt":   render.Coverage(several, "", render.Style{}),
		"coverage-detailed.txt":  render.Coverage(several, render.Detailed, render.Style{}),
		"coverage.json":          render.Coverage(unreached, render.JSON, render.Style{}),
	} {
		recorded.Golden(t, name, text)
	}

	colored := render.Coverage(several, render.Detailed, render.Style{Color: true})
	uncolored := render.Coverage(several, render.Detailed, render.Style{})
	if colored == uncolored || regexp.MustCompile(`\x1b\[\d+m`).ReplaceAllString(colored, "") != uncolored {
		t.Errorf("colour is missing, or changes the layout:\n%s", colored)
	}
}

func TestUsersTextNeverActsOnATerminal(t *testing.T) {
	const hostile = "\x1b[2J\a\r\u009b\x7f"
	m := recordedRun(t, "src/cart.ts", "src/unloaded.ts")
	source := strings.ReplaceAll(recorded.Project()["src/cart.ts"], "coupon", "c"+hostile)
	testenv.WriteFiles(t, m.Root, map[string]string{"src/cart.ts": source})
	if runtime.GOOS != "windows" { // No file can have such a name there.
		m.Files[1].Path += hostile + "\nFAIL"
	}
	m.Config, m.DefaultExcluded, m.Reaching["src/cart.ts"][0].Test = hostile, []string{hostile}, hostile
	m.Rules[0].PerFile = true
	for _, files := range [][]*istanbul.File{m.Files, m.Files[:1], m.Files[1:]} {
		m.Files = files
		for _, format := range []render.Format{render.Summary, render.Detailed, render.JSON} {
			text := render.Coverage(reportOf(t, m), format, render.Style{})
			isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' }
			if strings.ContainsFunc(text, isControl) || strings.Contains(text, "\nFAIL") {
				t.Errorf("%s: %q", format, text)
			}
		}
	}
}

// generatedRun has files in which every other line is uncovered, and misses a threshold in each.
func generatedRun(t *testing.T, files, lines int) report.Measurement {
	t.Helper()
	m := recordedRun(t)
	m.Rules = []thresholds.Rule{{PerFile: true, Limits: map[istanbul.Metric]float64{istanbul.Lines: 100}}}
	var statements []istanbul.Statement
	for line := 1; line <= lines; line++ {
		at := istanbul.Range{
			Start: istanbul.Position{Line: line, Column: 1},
			End:   istanbul.Position{Line: line, Column: istanbul.EndOfLine},
		}
		statements = append(statements, istanbul.Statement{Range: at, Hits: int64(line % 2)})
	}
	sources := map[string]string{}
	for i := range files {
		file := &istanbul.File{Path: fmt.Sprintf("src/größe/module%04d.ts", i), Statements: statements}
		m.Files, sources[file.Path] = append(m.Files, file), strings.Repeat(" step(\"<&>\");\n", lines)
	}
	testenv.WriteFiles(t, m.Root, sources)
	m.Files = append(m.Files, &istanbul.File{Path: "src/whole.ts", Statements: statements[:1]})[:files+min(files-1, 1)]
	m.Command = strings.Repeat("src/a.ts ", files)
	return m
}

func TestAReplyFitsTheBudgetAndAccountsForTheRest(t *testing.T) {
	for _, size := range []struct{ files, lines int }{{1, 20_000}, {3, 4000}, {5000, 6}} {
		m := generatedRun(t, size.files, size.lines)
		for i := range 500 {
			errs := []testrun.Error{{Message: strings.Repeat(fmt.Sprint(i), 200)}}
			failure := testrun.Test{Name: "fails", State: testrun.Fail, Errors: errs}
			m.Outcome.Files[0].Tests = append(m.Outcome.Files[0].Tests, failure)
		}
		whole := reportOf(t, m)
		for _, format := range []render.Format{render.Summary, render.Detailed, render.JSON} {
			text, reply := render.CoverageReply(whole, format, fit.Room{Bytes: budget.Reply})
			bytes := budget.JSONSize(reply)
			if len(text) > budget.Reply || bytes > budget.Reply || bytes < budget.Reply*3/4 {
				t.Errorf("%v %s: %d bytes of text, %d of JSON", size, format, len(text), budget.JSONSize(reply))
			}
			if !strings.Contains(text, "Left out: ") || !strings.Contains(text, "module0000.ts") {
				t.Errorf("%v %s: %s", size, format, text)
			}
			shown, want := 0, size.files*size.lines/2
			for _, file := range reply.Files {
				shown += len(file.Gaps)
			}
			if format == render.Summary {
				want = 0
			}
			o := reply.Omitted
			if len(reply.Files)+o.Files != size.files || shown+o.Gaps != want || (shown == 0) != (want == 0) ||
				len(reply.ThresholdViolations)+o.ThresholdViolations != size.files || reply.Totals != whole.Totals {
				t.Errorf("%v %s: %d files and %d gaps, without %+v", size, format, len(reply.Files), shown, o)
			}
		}
	}
}

func TestAReplyListsNoMoreFilesThanAskedFor(t *testing.T) {
	text, reply := render.CoverageReply(
		reportOf(t, generatedRun(t, 4, 4)),
		render.Detailed,
		fit.Room{Bytes: budget.Reply, MaxFiles: 2},
	)
	recorded.Golden(t, "coverage-reply.txt", text)
	if len(reply.Files) != 2 || reply.Omitted.Files != 2 || reply.Omitted.CoveredFiles != 1 {
		t.Errorf("got %s", budget.JSON(reply))
	}
}

func TestASmallReplyLeavesNothingOut(t *testing.T) {
	c := reportOf(t, recordedRun(t, "src/cart.ts"))
	text, reply := render.CoverageReply(c, "", fit.Room{Bytes: budget.Reply})
	if text != render.Coverage(c, "", render.Style{}) {
		t.Errorf("got %s", text)
	}
	recorded.Golden(t, "coverage-reply.json", render.IndentedJSON(reply))
}

func TestTheStructuredReplyHoldsAboutAsManyGapsAsTheText(t *testing.T) {
	for _, size := range []struct{ files, lines int }{{1, 600}, {25, 40}, {200, 20}} {
		whole := reportOf(t, generatedRun(t, size.files, size.lines))
		text, reply := render.CoverageReply(whole, render.Detailed, fit.Room{Bytes: budget.Reply})
		inText, inData := strings.Count(text, "nothing ran after"), 0
		for _, file := range reply.Files {
			inData += len(file.Gaps)
		}
		// Each gap here has <, & and > twice, which JSON spells in six bytes each.
		if inText < 50 || 10*inData < 6*inText {
			t.Errorf("%v: %d gaps in the text, and %d in the data", size, inText, inData)
		}
	}
}

func TestAGapNamesItsWayInOnceAndATestFileOnlyIfItIsAnother(t *testing.T) {
	c := reportOf(t, recordedRun(t, "src/cart.ts"))
	gap := func(line int, test string) report.Gap {
		return report.Gap{TestFile: test, Gap: gaps.Gap{
			Line: line, Function: "check(n)", Entry: "check", Text: "never", When: []string{"`a`", "not `b`"},
			Via: []string{"pay(sum)", "`check(1)`"},
		}}
	}
	c.Files[0].Gaps = []report.Gap{gap(1, "test/cart.test.ts"), gap(2, "test/pay.test.ts"), gap(3, "")}
	const when = "  when `a`, not `b`\n"
	want := "Add tests to test/cart.test.ts, unless a gap names another file.\n\n" +
		"src/cart.ts:1 in check(n): never\n  via pay(sum) → `check(1)`\n" + when +
		"src/cart.ts:2 in check(n): never; extend test/pay.test.ts\n" + when +
		"src/cart.ts:3 in check(n): never\n" + when
	if got := render.Coverage(c, "", render.Style{}); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
	want = "Reached via pay(sum) → `check(1)`. Only when `a`, not `b`. Test it in `test/pay.test.ts`."
	if got := render.Markdown(c); !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestTheManualNamesEveryFieldAndShowsARealReport(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/reports.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range []any{
		report.Coverage{}, report.File{}, report.Gap{}, report.Omitted{}, report.Progress{}, testreport.Tests{},
		thresholds.Violation{},
	} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(value)) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" && !strings.Contains(string(manual), "`"+name+"`") {
				t.Errorf("docs/reports.md lacks %T's %s", value, name)
			}
		}
	}
	printed := render.Coverage(reportOf(t, recordedRun(t, "src/cart.ts")), "", render.Style{}) +
		render.Coverage(reportOf(t, recordedRun(t, "src/cart.ts", "src/unloaded.ts", "src/wide.js")),
			"", render.Style{})
	for _, example := range regexp.MustCompile("(?s)```text\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		if !strings.Contains(printed, example[1]) {
			t.Errorf("no report holds this example:\n%s", example[1])
		}
	}
}
