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

func TestChosenTestsThatAreAllSkippedAreNoPass(t *testing.T) {
	line := RunRequest{Lines: map[string][]int{"/app/a.test.ts": {3}}}
	for name, test := range map[string]struct {
		request   RunRequest
		states    []testrun.State // of one file each
		isRefused bool
	}{
		"a line":           {line, []testrun.State{testrun.Skip}, true},
		"a name":           {RunRequest{TestName: "a"}, []testrun.State{testrun.Todo, testrun.Skip}, true},
		"what failed":      {RunRequest{Failed: true}, []testrun.State{testrun.Skip}, true},
		"another passes":   {line, []testrun.State{testrun.Skip, testrun.Pass}, false},
		"another fails":    {line, []testrun.State{testrun.Skip, testrun.Fail}, false},
		"nothing narrowed": {RunRequest{}, []testrun.State{testrun.Skip}, false},
	} {
		outcome := &testrun.Outcome{}
		for _, state := range test.states {
			outcome.Files = append(outcome.Files, &testrun.FileResult{Tests: []testrun.Test{{State: state}}})
		}
		if err := test.request.CheckMatched(outcome); (err != nil) != test.isRefused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
