package testreport

import (
	"slices"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func TestABriefStatusListsOnlyWhatFailedOrIsToCome(t *testing.T) {
	file := func(path string, states ...testrun.State) *testrun.FileResult {
		result := &testrun.FileResult{Spec: testrun.Spec{File: path}}
		for _, state := range states {
			result.Tests = append(result.Tests, testrun.Test{State: state})
		}
		return result
	}
	whole := NewStatus(Suite{
		Files:   []*testrun.FileResult{file("/a", testrun.Pass, testrun.Skip), file("/b", testrun.Pass, testrun.Fail)},
		Pending: []testrun.Spec{{File: "/c"}},
	})
	brief, want := whole.Brief(), []TestStatus{{File: "/b", State: "fail"}, {File: "/c", State: "queued"}}
	if !slices.Equal(brief.Tests, want) || !slices.Equal(brief.Order, []string{"/b"}) || len(brief.Files) != 1 ||
		brief.Summary.Total != 4 || brief.LeftOut == "" || len(whole.Tests) != 5 || len(whole.Files) != 2 {
		t.Errorf("got %+v from %+v", brief, whole)
	}
}

func TestAPendingFileIsQueuedAndCountsAsNoTest(t *testing.T) {
	status := NewStatus(Suite{
		Files: []*testrun.FileResult{{
			Spec:  testrun.Spec{File: "/a.test.ts"},
			Tests: []testrun.Test{{ID: "1", Name: "adds", State: testrun.Pass}},
		}},
		Pending: []testrun.Spec{{File: "/b.test.ts", Project: "ui"}},
	})
	want := []TestStatus{
		{File: "/b.test.ts", Project: "ui", State: "queued"},
		{ID: "1", Name: "adds", File: "/a.test.ts", State: "pass"},
	}
	if !slices.Equal(status.Tests, want) || status.Summary != (Counts{Total: 1, Passed: 1}) {
		t.Errorf("got %+v", status)
	}
}
