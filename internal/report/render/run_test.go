package render_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// failedRun returns a project, and a run of it with one failure of each kind.
func failedRun(t *testing.T) (root string, outcome *testrun.Outcome) {
	t.Helper()
	root = filepath.ToSlash(t.TempDir())
	source, test := root+"/cart.ts", root+"/cart.test.ts"
	if err := errors.Join(
		os.WriteFile(source, []byte("\uFEFFexport function total(items) {\r\n"+
			"  if (!items.length) throw new TypeError('empty')\r\n}\r\n"), 0o644),
		os.WriteFile(test, []byte("test('sums', () => {\n  expect(total([1])).toBe(2)\n})\n"), 0o644),
	); err != nil {
		t.Fatal(err)
	}
	runner := testrun.Frame{File: root + "/node_modules/vitest/run.js", Line: 9}
	thrown := func(line int) []testrun.Error {
		stack := []testrun.Frame{
			{File: source, Line: 2, Function: "total"},
			{File: test, Line: line},
			runner,
			{File: "node:internal/timers", Line: 1},
		}
		return []testrun.Error{{
			Name: "TypeError", Message: "empty", Stack: stack, Cause: &testrun.Error{Name: "Error", Message: "no rows"},
		}}
	}
	return root, &testrun.Outcome{
		Ran: 2, Snapshots: testrun.Snapshots{Added: 1},
		Unhandled: []testrun.Error{{Name: "Error", Message: "late", Kind: "Unhandled Rejection", File: test}},
		Files: []*testrun.FileResult{
			{Spec: testrun.Spec{File: test}, Tests: []testrun.Test{
				{ID: "0", Name: "adds", State: testrun.Pass, Errors: thrown(4)},
				{ID: "1", Name: "sums", State: testrun.Fail, Errors: []testrun.Error{
					{
						Name: "AssertionError", Message: "expected 1 to be 2",
						Stack: []testrun.Frame{{File: test, Line: 2}, runner},
					},
				}},
				{ID: "2", Name: "cart > empty", State: testrun.Fail, Errors: append(thrown(5), thrown(5)...)},
				{ID: "3", Name: "cart > cleared", State: testrun.Fail, Errors: thrown(6)},
				{ID: "4", Name: "refunds", State: testrun.Todo},
			}, Logs: []testrun.Log{
				{Stream: "stdout", Text: "loading\n", Count: 1},
				{TestID: "0", Stream: "stdout", Text: "two\nlines\n", Count: 1},
				{TestID: "1", Stream: "stderr", Text: "\x1b[31mretrying\x1b[0m\n", Count: 3},
			}},
			{Spec: testrun.Spec{File: root + "/mail.test.ts", Project: "mail"}, Errors: []testrun.Error{
				{Name: "Error", Message: "Cannot find module './gone' imported from " + root + "/mail.test.ts"},
			}},
		},
	}
}

func TestRunExplainsEachCauseOnce(t *testing.T) {
	root, outcome := failedRun(t)
	got := render.Run(testreport.NewRun(root, outcome, testreport.EveryFile, 400*time.Millisecond), render.Style{})
	want := `FAIL [mail] mail.test.ts (failed to load)
  Error: Cannot find module './gone' imported from mail.test.ts

FAIL cart.test.ts (unhandled rejection)
  Error: late

FAIL cart.test.ts:5 cart > empty
FAIL cart.test.ts:6 cart > cleared
  TypeError: empty
  Caused by Error: no rows
  at cart.ts:2 in total
  at cart.test.ts:5
    1  export function total(items) {
  > 2    if (!items.length) throw new TypeError('empty')
    3  }

FAIL cart.test.ts:2 sums
  AssertionError: expected 1 to be 2
    1  test('sums', () => {
  > 2    expect(total([1])).toBe(2)
    3  })

LOGS cart.test.ts sums
  [stderr] retrying (×3)

LOGS cart.test.ts
  [stdout] loading

LOGS cart.test.ts adds
  [stdout] two
    lines

✗ cart.test.ts: 3 tests failed, 1 passed, 1 skipped (0 ms)
  skipped refunds
✗ [mail] mail.test.ts: 1 error outside any test, no test ran (0 ms)

2 errors outside any test, 3 tests failed, 1 passed, 1 skipped in 2 files (0.4 s). Wrote 1 new snapshot.
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestRunSummaryNamesFailuresWithoutTheirCode(t *testing.T) {
	root, outcome := failedRun(t)
	got := render.Run(testreport.NewRun(root, outcome, testreport.FailuresInBrief, 0), render.Style{})
	if !strings.Contains(got, "FAIL cart.test.ts:6 cart > cleared\n  TypeError: empty\n\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestSuiteWithAFileThatDoesNotLoadIsAnError(t *testing.T) {
	root, outcome := failedRun(t)
	suite := testreport.Suite{
		Root: root, Files: outcome.Files, Unhandled: outcome.Unhandled, Done: true, Updated: time.Unix(0, 0),
	}
	want := `Status error at 1970-01-01T00:00:00.000Z: 2 errors outside any test, 3 tests failed, 1 passed, 1 skipped.
mail.test.ts failed to load: Error: Cannot find module './gone' imported from mail.test.ts
✗ cart.test.ts: 3 tests failed, 1 passed, 1 skipped
✗ mail.test.ts: 1 error outside any test, no test ran
fail cart.test.ts sums
fail cart.test.ts cart > empty
fail cart.test.ts cart > cleared
todo cart.test.ts refunds
pass cart.test.ts adds
`
	if got := render.Status(fit.Status(testreport.NewStatus(suite), budget.Reply, 100)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	failing := fit.Failing(testreport.NewFailing(suite), budget.Reply)
	if failing.Count != 5 || len(failing.FailingTests) != 5 {
		t.Errorf("got %s", budget.JSON(failing))
	}
}

func TestListSaysWhereTheRestIs(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	var specs []testrun.Spec
	for _, name := range []string{"b/2", "a/1", "b/3", "c/4", "b/5"} {
		specs = append(specs, testrun.Spec{File: root + "/" + name + ".test.ts", Project: "node"})
	}
	specs = append(specs, testrun.Spec{File: root + "/a/1.test.ts", Project: "dom"})
	want := `a/1.test.ts [dom, node]
b/2.test.ts [node]
Left out: 3 files. Give a narrower path to see them; most are in b (2), c (1).
5 test files.
`
	list := testreport.NewList(testreport.Listing{Root: root, Specs: specs})
	if got := render.List(fit.List(list, budget.Reply, 2), render.Style{}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
