package analysis

import (
	"path"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/filekind"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suite"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suspect"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// MostSourceBytes is the largest file whose lines are looked at: for edits, for the tests at a line, and for values.
const MostSourceBytes = 4 << 20

// explain tells an outcome's old failures from its new ones, and finds the uncommitted lines that each has run. That
// takes a second run of the failing test files, so a run that passes costs nothing more.
func explain(t *turn.Turn, outcome *testrun.Outcome) error {
	how := t.Explaining()
	if how.Compares {
		t.Told, outcome.Folding = t.Told.Compare(outcome), how.Folding
	}
	failing := worthTracing(t, outcome)
	if !how.Edits || len(failing) == 0 {
		return nil
	}
	edits := uncommittedEdits(t)
	if len(edits) == 0 {
		return nil
	}
	traced, err := suite.Trace(t, runAgain(failing, edits))
	if err != nil && t.Context().Err() != nil {
		return err
	} else if err != nil { // The failures stand without their edits.
		t.Log.Debug("the failing tests were not traced", "cause", err)
	}
	suspects := suspect.Find(edits, traced)
	for i, file := range outcome.Files {
		if file.Failed() {
			outcome.Files[i] = file.WithErrors(func(test *testrun.Test, err *testrun.Error) {
				err.Edits = suspects.Of(file.Spec, test, err)
			})
		}
	}
	return nil
}

// runAgain asks for just the tests that have run, and for what they run of the edited files.
func runAgain(results []*testrun.FileResult, edits []suspect.Edit) suite.TraceRequest {
	request := suite.TraceRequest{
		Only: map[string]vitest.Only{}, Millis: map[testrun.Spec]float64{},
		Files: slices.Compact(sets.Map(edits, func(e suspect.Edit) string { return e.File })),
	}
	for _, file := range results {
		request.Specs, request.Millis[file.Spec] = append(request.Specs, file.Spec), file.Millis
		if len(file.FilteredOut) > 0 {
			ids := sets.Map(file.Tests, func(test testrun.Test) string { return test.ID })
			request.Only[file.File] = vitest.Only{IDs: append(request.Only[file.File].IDs, ids...)}
		}
	}
	return request
}

// worthTracing returns the test files that have a new failure and, unless those are folded, the others that failed.
func worthTracing(t *turn.Turn, outcome *testrun.Outcome) []*testrun.FileResult {
	var withNew, others []*testrun.FileResult
	for _, file := range sets.Filter(outcome.Files, (*testrun.FileResult).Failed) {
		hasNew := false
		file.WithErrors(func(_ *testrun.Test, err *testrun.Error) { hasNew = hasNew || !err.Old })
		switch {
		case slices.Contains(t.Ledger.Setup.Listing.TypeSpecs, file.Spec):
		case hasNew:
			withNew = append(withNew, file)
		case outcome.Folding != testrun.FoldAlways:
			others = append(others, file)
		}
	}
	return append(withNew, others...)
}

// uncommittedEdits leaves out the files that no test has loaded, and new test files, every line of which is new.
// Outside git, or before the first commit, there are none.
func uncommittedEdits(t *turn.Turn) []suspect.Edit {
	change, err := gitdiff.Load(t.Context(), t.Root, "HEAD")
	if err != nil {
		t.Log.Debug("no edits are shown", "cause", err)
		return nil
	}
	tests := sets.Of(filesOf(t.Ledger.Setup.Listing.Specs))
	var edits []suspect.Edit
	for i, changed := range change.Files {
		file := path.Join(t.Root, changed.Path)
		if !filekind.IsCode(file) || !t.HasTransformed(file) || (changed.Whole && tests[file]) {
			continue
		}
		if text, err := textfile.Read(file, MostSourceBytes); err == nil {
			edits = append(edits, suspect.EditsOf(file, string(text), &change.Files[i])...)
		}
	}
	return edits
}
