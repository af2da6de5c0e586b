package report_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/recorded"
	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// measured returns one file of the recorded project, after a run in which a test passed.
func measured(t *testing.T, run, path string) report.Measurement {
	t.Helper()
	root := t.TempDir()
	testenv.WriteFiles(t, root, map[string]string{path: recorded.Project()[path]})
	return report.Measurement{
		Root: root, Targets: []string{path},
		Files:   slices.DeleteFunc(recorded.Files(t, run), func(f *istanbul.File) bool { return f.Path != path }),
		Outcome: &testrun.Outcome{Ran: 1, Files: []*testrun.FileResult{{Tests: []testrun.Test{{State: testrun.Pass}}}}},
	}
}

func mustCover(t *testing.T, m report.Measurement) *report.Coverage {
	t.Helper()
	c, err := report.NewCoverage(m)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCoverageVerdict(t *testing.T) {
	failed := &testrun.FileResult{
		Spec:  testrun.Spec{File: "doubt.test.ts"},
		Tests: []testrun.Test{{State: testrun.Fail}},
	}
	missed := []thresholds.Rule{{Limits: map[istanbul.Metric]float64{istanbul.Lines: 90}}}
	for name, test := range map[string]struct {
		change func(*report.Measurement)
		want   gate.Verdict
		says   string
	}{
		"no thresholds": {func(*report.Measurement) {}, gate.Passed, "1 test passed; ran 1 test file, reused 0."},
		"a missed threshold": {
			func(m *report.Measurement) { m.Rules = missed },
			gate.ThresholdMissed, "judged on the target's files",
		},
		"a failed test too": {func(m *report.Measurement) {
			m.Rules, m.Outcome.Files = missed, append(m.Outcome.Files, failed)
		}, gate.TestsFailed, `"summary":"1 test failed`},
		"an unhandled error": {
			func(m *report.Measurement) { m.Outcome.Unhandled = []testrun.Error{{Message: "late"}} },
			gate.TestsFailed, "late",
		},
		"a failure that never loaded the target": {
			func(m *report.Measurement) { m.Doubtful = []*testrun.FileResult{failed} },
			gate.Passed, "does not count: doubt.test.ts",
		},
		"default excludes": {
			func(m *report.Measurement) { m.DefaultExcluded = []string{"a", "b", "c", "d"} },
			gate.Passed, "left out 4 files (a, b, c and 1 more)",
		},
		"a type test": {
			func(m *report.Measurement) { m.TypeTestsLeftOut = 1 },
			gate.Passed, "1 type test file was not run",
		},
		"type tests": {
			func(m *report.Measurement) { m.TypeTestsLeftOut = 2 },
			gate.Passed, "2 type test files were not run",
		},
		"no run": {func(m *report.Measurement) { m.Outcome = nil }, gate.Passed, `functions 3/4."`},
	} {
		m := measured(t, "vitest4-v8", "src/cart.ts")
		test.change(&m)
		c := mustCover(t, m)
		text := string(budget.JSON(c))
		if c.Verdict() != test.want || c.Success != (test.want == gate.Passed) || !strings.Contains(text, test.says) {
			t.Errorf("%s: got verdict %d and %s", name, c.Verdict(), text)
		}
	}
}

func TestAFileThatNoTestReachesIsSaidToBe(t *testing.T) {
	for _, run := range recorded.Runs {
		c := mustCover(t, measured(t, run, "src/unloaded.ts"))
		file := c.Files[0]
		if !strings.HasPrefix(c.Summary, "no test reaches src/unloaded.ts: 0%") ||
			!file.Unreached || !file.NewTestFile {
			t.Errorf("%s: got %s", run, budget.JSON(c))
		}
	}
}

func TestASourceThatIsGoneOrChangedKeepsItsCountsAndShowsNoCode(t *testing.T) {
	for _, spoil := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 100) }} {
		m := measured(t, "vitest4-v8", "src/cart.ts")
		if err := spoil(filepath.Join(m.Root, "src", "cart.ts")); err != nil {
			t.Fatal(err)
		}
		c := mustCover(t, m)
		noted := strings.Contains(strings.Join(c.Notes, ""), "No gaps are shown for src/cart.ts")
		if c.Totals.Lines.Total != 17 || len(c.Files[0].Gaps) > 0 || !noted {
			t.Errorf("got %s", budget.JSON(c))
		}
	}
}

func TestAFileAndItsGapsNameTheirTestFiles(t *testing.T) {
	m := measured(t, "vitest4-v8", "src/cart.ts")
	testenv.WriteFiles(t, m.Root, map[string]string{"c.test.ts": "total([])", "d.test.ts": "shipping('DE')"})
	m.Reaching = map[string][]report.Reach{"src/cart.ts": {
		{Test: "a.test.ts"}, {Test: "c.test.ts"}, {Test: "d.test.ts"},
	}}
	file := mustCover(t, m).Files[0]
	inShipping := func(gap report.Gap) bool { return strings.HasPrefix(gap.Function, "shipping") }
	gap := file.Gaps[slices.IndexFunc(file.Gaps, inShipping)]
	if file.TestFile != "c.test.ts" || gap.TestFile != "d.test.ts" {
		t.Errorf("got %s and %s", file.TestFile, gap.TestFile)
	}
}

func shiftDown(file *istanbul.File, lines int) {
	shift := func(r *istanbul.Range) {
		if r.Located() {
			r.Start.Line, r.End.Line = r.Start.Line+lines, r.End.Line+lines
		}
	}
	for i := range file.Statements {
		shift(&file.Statements[i].Range)
	}
	for i := range file.Functions {
		shift(&file.Functions[i].Decl)
		shift(&file.Functions[i].Loc)
	}
	for i := range file.Branches {
		shift(&file.Branches[i].Loc)
		for j := range file.Branches[i].Arms {
			shift(&file.Branches[i].Arms[j].Range)
		}
	}
}

func TestCompare(t *testing.T) {
	const path = "src/cart.ts"
	before := mustCover(t, measured(t, "vitest4-v8", path))
	if report.Compare(nil, before) != nil {
		t.Error("a first answer has progress")
	}

	m := measured(t, "vitest4-v8", path)
	file := m.Files[0]
	testenv.WriteFiles(t, m.Root, map[string]string{path: "// one\n// two\n" + recorded.Project()[path]})
	shiftDown(file, 2)
	if got := report.Compare(before, mustCover(t, m)).Text; got != "no change" {
		t.Errorf("after lines shifted: got %q", got)
	}

	// A test calls refund, with an order that was paid.
	const line = 27 + 2
	file.Functions[1].Hits = 1
	statement := slices.IndexFunc(file.Statements, func(s istanbul.Statement) bool { return s.Start.Line == line })
	file.Statements[statement].Hits = 1
	branch := slices.IndexFunc(file.Branches, func(b istanbul.Branch) bool { return b.Loc.Start.Line == line })
	file.Branches[branch].Arms[0].Hits = 1
	const want = "lines 11 → 12 of 17, branches 6 → 7 of 15, functions 3 → 4 of 4, 1 gap closed, 1 new"
	if got := report.Compare(before, mustCover(t, m)).Text; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
