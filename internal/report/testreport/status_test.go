package testreport

import (
	"slices"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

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
