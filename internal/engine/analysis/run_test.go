package analysis

import (
	"errors"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

func TestALineWhoseTestDidNotFailIsNotTakenForARename(t *testing.T) {
	outcome := &testrun.Outcome{Files: []*testrun.FileResult{{FilteredOut: []string{"passed", "failed"}}}}
	request := RunRequest{Failed: true, Lines: map[string][]int{"/app/a.test.ts": {3}}}
	if err := request.CheckMatched(outcome); !errors.Is(err, ErrNoFailures) {
		t.Errorf("got %v", err)
	}
}
