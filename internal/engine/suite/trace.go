package suite

import (
	"errors"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suspect"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// A trace only adds to an answer that is already there, so it gets a few test files, by the time they last took.
const (
	mostTraced     = 4
	mostTracedTime = 10 * time.Second
)

// Trace runs the first few of the specs, and takes what each test runs of the files. It keeps no result, and changes no
// verdict. A run that the time limit cuts short gives nothing.
func Trace(t *turn.Turn, specs []testrun.Spec, only map[string]vitest.Only, files []string) ([]suspect.Traced, error) {
	run := vitest.Run{RunOptions: vitest.RunOptions{Only: only, Traced: files}}
	left := mostTracedTime
	if deadline, has := t.Context().Deadline(); has {
		left = min(left, time.Until(deadline)/4)
	}
	for _, spec := range specs {
		takes := time.Duration(t.Ledger.History.Millis[spec]) * time.Millisecond
		isRecorded := effects.WhyNotRecorded(t.Config(), t.Config().Project(spec.Project)) == ""
		if isRecorded && takes < left && len(run.Specs) < mostTraced {
			run.Specs, run.Recorded, left = append(run.Specs, spec), append(run.Recorded, spec.Project), left-takes
		}
	}
	if run.Specs == nil {
		return nil, nil
	}
	owners := setupsDue(t, Choice{Candidates: choose.All(run.Specs)}, run.Specs)
	if _, err := t.SetUp(owners); err != nil || t.SetupFailed() {
		return nil, err
	}
	t.Log.Debug("running again to see what each test runs", "tests", len(run.Specs))
	b, err := runOnce(t, run, nil)
	if _, isLate := errors.AsType[vitest.TimeLimitError](err); isLate {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var traced []suspect.Traced
	for _, record := range b.Records.Tests {
		if file := b.Files[record.Spec]; file != nil {
			traced = append(traced, suspect.Traced{FileResult: file, Trace: record.Trace})
		}
	}
	return traced, nil
}
