package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// app is the project's root. On Windows a path is absolute only with a drive.
var app = filepath.VolumeName(os.TempDir()) + "/app"

// failingEach returns the reply about so many tests, the nth of which fails on line n with an error of its own.
func failingEach(count int, folding testrun.Folding, change func(n int, err *testrun.Error)) (text string, bytes int) {
	file := &testrun.FileResult{Spec: testrun.Spec{File: app + "/a.test.ts"}}
	for n := 1; n <= count; n++ {
		err := testrun.Error{
			Name: "AssertionError", Message: fmt.Sprint("wrong ", n, "\n", strings.Repeat("<div />\n", 300)),
			Stack: []testrun.Frame{{File: file.File, Line: n}},
		}
		change(n, &err)
		test := testrun.Test{Name: fmt.Sprint("t", n), State: testrun.Fail, Errors: []testrun.Error{err}}
		file.Tests = append(file.Tests, test)
	}
	outcome := &testrun.Outcome{Files: []*testrun.FileResult{file}, Folding: folding}
	run := fit.Run(testreport.NewRun(app, outcome, testreport.FailuresInFull, 0), budget.Reply, 100)
	return render.Run(run, render.Style{}), budget.JSONSize(run)
}

func TestOldFailuresComeLastAndTakeOneLine(t *testing.T) {
	const folded = "\nFAIL a.test.ts:1 t1 (as before): AssertionError: wrong 1\n"
	for _, c := range []struct {
		tests   int
		folding testrun.Folding
		want    bool
	}{
		{2, testrun.FoldNever, false}, {2, testrun.FoldBesideNew, true}, {1, testrun.FoldBesideNew, false},
		{1, testrun.FoldAlways, true},
	} {
		text, _ := failingEach(c.tests, c.folding, func(n int, err *testrun.Error) { err.Old = n == 1 })
		if strings.Contains("\n"+text, folded) != c.want || !strings.HasPrefix(text, fmt.Sprint("FAIL a.test.ts:", c.tests)) {
			t.Errorf("%+v:\n%s", c, text)
		}
	}
}

func TestFailuresThatPointAtOneEditShareItsRoom(t *testing.T) {
	text, _ := failingEach(40, testrun.FoldAlways, func(_ int, err *testrun.Error) {
		err.Edits = []testrun.Edit{{File: app + "/a.ts", Line: 7, Code: "a >= b", Was: "a > b"}}
	})
	if !strings.Contains(text, "a.ts:7  a >= b\n      was: a > b\n") || !strings.Contains(text, ",38,39,40\n") ||
		len(text) > 3000 {
		t.Errorf("%d bytes:\n%s", len(text), text)
	}
}

func TestNoFailureIsLeftOutWhileThereIsRoomForItsLine(t *testing.T) {
	text, bytes := failingEach(80, testrun.FoldAlways, func(int, *testrun.Error) {})
	if strings.Count(text, "FAIL ") != 80 || bytes > budget.Reply || !strings.Contains(text, "<div />") {
		t.Errorf("%d bytes:\n%s", bytes, text)
	}
	if text, bytes = failingEach(800, testrun.FoldAlways, func(int, *testrun.Error) {}); bytes < budget.Reply*9/10 ||
		bytes > budget.Reply || !strings.Contains(text, "Left out: ") {
		t.Errorf("%d bytes:\n%s", bytes, text)
	}
}
