package suite

import (
	"errors"
	"math"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/suspect"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// A trace only adds to an answer that is already there, so it gets a few test files, and little time.
const (
	mostTraced     = 4
	mostTracedTime = 10 * time.Second
	// traceSlack is for what a test file's own time leaves out, such as the start of its worker.
	traceSlack = 10 * time.Second
)

// TraceRequest asks what each test runs of some files.
type TraceRequest struct {
	// Specs come in the order of their worth. Only narrows some of them, and Millis is how long each then takes.
	Specs  []testrun.Spec
	Only   map[string]vitest.Only
	Millis map[testrun.Spec]float64
	Files  []string
}

// affordable returns the first few of the specs that are quick enough, and the time after which to give up on them: a
// second run can hang on what the first has left behind. left is what remains of the question's time.
func (r TraceRequest) affordable(left time.Duration) (specs []testrun.Spec, limit time.Duration) {
	var total time.Duration
	for _, spec := range r.Specs {
		takes := time.Duration(r.Millis[spec]) * time.Millisecond
		if total+takes < min(mostTracedTime, left/4) && len(specs) < mostTraced {
			specs, total = append(specs, spec), total+takes
		}
	}
	return specs, min(2*total+traceSlack, left/2)
}

// Trace runs some of the specs again. It keeps no result, and changes no verdict. A run that takes too long gives
// nothing.
func Trace(t *turn.Turn, request TraceRequest) ([]suspect.Traced, error) {
	request.Specs = sets.Filter(request.Specs, func(spec testrun.Spec) bool {
		return effects.WhyNotRecorded(t.Config(), t.Config().Project(spec.Project)) == ""
	})
	left := time.Duration(math.MaxInt64)
	if deadline, has := t.Context().Deadline(); has {
		left = time.Until(deadline)
	}
	specs, limit := request.affordable(left)
	run := vitest.Run{
		RunOptions: vitest.RunOptions{Only: request.Only, Traced: request.Files},
		Specs:      specs,
		Recorded:   sets.Map(specs, func(spec testrun.Spec) string { return spec.Project }),
	}
	if run.Specs == nil {
		return nil, nil
	}
	owners := setupsDue(t, Choice{Candidates: choose.All(run.Specs)}, run.Specs)
	if _, err := t.SetUp(owners); err != nil || t.SetupFailed() {
		return nil, err
	}
	if err := t.StartDriver(); err != nil {
		return nil, err
	}
	defer t.Limit(limit)()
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
