package fit_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// drawOutcome draws runs from tiny to far past any budget, with text that grows when it is written as JSON.
func drawOutcome(t *rapid.T, root string) *testrun.Outcome {
	text := func(label string) string {
		unit := rapid.SampledFrom([]string{"x", "é\"", "a\n", "- \\\n+ \t\n"}).Draw(t, label)
		return strings.Repeat(unit, rapid.SampledFrom([]int{1, 40, 1500}).Draw(t, label+"s"))
	}
	name, message, diff, log := text("name"), text("message"), text("diff"), text("log")
	files, tests := rapid.SampledFrom([]int{1, 3, 120}).Draw(t, "files"), rapid.IntRange(1, 4).Draw(t, "tests")
	causes := rapid.SampledFrom([]int{1, 5, 1000}).Draw(t, "causes")
	logs := rapid.SampledFrom([]int{0, 1, 6}).Draw(t, "logs")
	outcome := &testrun.Outcome{Ran: files}
	for f := range files {
		file := &testrun.FileResult{Spec: testrun.Spec{File: fmt.Sprintf("%s/test/%d/%d.test.ts", root, f%50, f)}}
		for i := range tests {
			test := testrun.Test{ID: fmt.Sprint(i), Name: fmt.Sprint(i, name), State: testrun.Pass}
			if i%2 == 0 {
				test.State = testrun.Fail
				test.Errors = []testrun.Error{{
					Name: "Error", Message: fmt.Sprint((f*tests+i)%causes, message),
					Diff: diff, Expected: diff, Actual: log,
				}}
			}
			file.Tests = append(file.Tests, test)
			for range logs {
				file.Logs = append(file.Logs, testrun.Log{TestID: test.ID, Stream: "stdout", Text: log, Count: 1})
			}
		}
		outcome.Files = append(outcome.Files, file)
	}
	return outcome
}

func TestRunFitsItsLimitAndAccountsForEveryFailure(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		whole := testreport.NewRun(root, drawOutcome(t, root), testreport.EveryFile, 0)
		fitted := fit.Run(whole, budget.Reply, 20)
		switch {
		case budget.JSONSize(fitted) > budget.Reply || len(fitted.Files) > 20:
			t.Fatalf("%d bytes, %d files", budget.JSONSize(fitted), len(fitted.Files))
		case len(fitted.Causes) == 0 || len(fitted.Causes)+fitted.CausesOmitted != len(whole.Causes):
			t.Fatalf("shows %d and omits %d of %d causes", len(fitted.Causes), fitted.CausesOmitted, len(whole.Causes))
		case len(whole.ByTest) > 0 && (len(fitted.ByTest) == 0 || !fitted.ByTest[0].Failed):
			t.Fatal("shows no log of a failed test")
		case fitted.CausesOmitted+fitted.FilesOmitted+fitted.LinesOmitted > 0 && fitted.LeftOut == "":
			t.Fatal("does not say what it left out")
		}
	})
}

func TestSuiteReportsFitTheirLimit(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		suite := testreport.Suite{Root: root, Files: drawOutcome(t, root).Files, Done: true}
		status := fit.Status(testreport.NewStatus(suite), budget.Reply, 100)
		failing := fit.Failing(testreport.NewFailing(suite), budget.Reply)
		switch {
		case budget.JSONSize(status) > budget.Reply || budget.JSONSize(failing) > budget.Reply:
			t.Fatalf("%d and %d bytes", budget.JSONSize(status), budget.JSONSize(failing))
		case failing.Count != status.Summary.Failed || len(failing.FailingTests) == 0:
			t.Fatalf("counts %d of %d failures, and shows %d",
				failing.Count, status.Summary.Failed, len(failing.FailingTests))
		case status.Tests[0].State != testrun.Fail:
			t.Fatalf("lists %+v first", status.Tests[0])
		case (len(failing.FailingTests) < failing.Count) != (failing.LeftOut != ""):
			t.Fatalf("shows %d of %d, and says %q", len(failing.FailingTests), failing.Count, failing.LeftOut)
		}
	})
}

func TestLogsKeepBothEndsAndPutFailedTestsFirst(t *testing.T) {
	file := &testrun.FileResult{
		Spec:  testrun.Spec{File: "/p/a.test.ts"},
		Tests: []testrun.Test{{ID: "passes", State: testrun.Pass}, {ID: "fails", State: testrun.Fail}},
	}
	for i := range 1000 {
		for _, test := range file.Tests {
			file.Logs = append(file.Logs, testrun.Log{TestID: test.ID, Stream: "stdout", Text: fmt.Sprint(test.ID, i)})
		}
	}
	run := testreport.NewRun("/p", &testrun.Outcome{Files: []*testrun.FileResult{file}}, testreport.FailuresInFull, 0)
	fitted := fit.Run(run, 2000, 10)
	lines := fitted.ByTest[0].Lines
	shown := len(lines) - 1 // one line stands for the rest
	if len(fitted.ByTest) != 1 || lines[0] != "[stdout] fails0" || lines[shown] != "[stdout] fails999" ||
		!strings.HasPrefix(fitted.LeftOut, fmt.Sprintf("Left out: %d log lines.", 2000-shown)) {
		t.Errorf("got %s", budget.JSON(fitted))
	}
}

func TestFailuresLoseDetailBeforeCauses(t *testing.T) {
	var all failure.Failures
	for range 4 {
		cause := failure.Cause{Tests: make([]failure.TestRef, 30), Error: strings.Repeat("x", 900)}
		all.Causes = append(all.Causes, cause)
	}
	for _, test := range []struct{ limit, causes, tests, errorBytes int }{
		{budget.Unlimited, 4, 30, 900},
		{6000, 4, 20, 900},
		{4000, 4, 10, 500},
		{1200, 4, 3, 200},
		{700, 2, 3, 200},
	} {
		got := fit.Failures(all, test.limit)
		first := got.Causes[0]
		if len(got.Causes) != test.causes || got.CausesOmitted != 4-test.causes ||
			len(first.Tests) != test.tests || first.TestsOmitted != 30-test.tests ||
			len(first.Error) != test.errorBytes {
			t.Errorf("%d bytes: got %s", test.limit, budget.JSON(got))
		}
	}
}

func TestListCountsTheFilesThatOnlyImportLast(t *testing.T) {
	list := testreport.NewList(testreport.Listing{
		Root:       "/p",
		Specs:      []testrun.Spec{{File: "/p/a/1.test.ts"}, {File: "/p/a/2.test.ts"}},
		OnlyImport: []testrun.Spec{{File: "/p/b/3.test.ts"}},
	})
	for _, test := range []struct {
		maxFiles, files, onlyImport int
		leftOut                     string
	}{
		{3, 2, 1, ""},
		{2, 2, 0, "Left out: 1 file. Give a narrower path to see them; most are in b (1)."},
		{1, 1, 0, "Left out: 2 files. Give a narrower path to see them; most are in a (1), b (1)."},
	} {
		got := fit.List(list, budget.Reply, test.maxFiles)
		if len(got.Files) != test.files || len(got.OnlyImport) != test.onlyImport || got.LeftOut != test.leftOut {
			t.Errorf("at most %d: got %s", test.maxFiles, budget.JSON(got))
		}
	}
}
