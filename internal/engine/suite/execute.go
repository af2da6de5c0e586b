package suite

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// execute runs specs, and keeps what may be used again.
func (r *Results) execute(t *turn.Turn, request Request, specs []testrun.Spec) error {
	run := r.describeRun(t, request, specs)
	first, err := runOnce(t, run, request.OnFile)
	if first == nil {
		return err
	}
	batches := []*batch{first}
	var suspects, undecidable []testrun.Spec
	if err == nil && run.AllCores {
		suspects, undecidable = first.mayHaveClashed(t)
		t.Ledger.History.Clashes = len(undecidable) > 0
	}
	if len(suspects) > 0 {
		t.Log.Debug("running again with Vitest's own number of workers", "tests", len(suspects))
		run.Specs, run.AllCores = suspects, false
		var second *batch
		if second, err = runOnce(t, run, request.OnFile); second == nil {
			second = &batch{Ran: &vitest.Ran{}}
		}
		first.drop(slices.Collect(maps.Keys(second.Files)))
		t.Ledger.History.Clashes = len(undecidable) > 0 || len(second.failed()) < len(second.Files)
		batches = append(batches, second)
	}
	var loaded []facts.Key
	for _, b := range batches {
		loaded = append(loaded, r.take(t, b, err != nil)...)
	}
	if err != nil {
		return err
	}
	// The outlines are of the code that ran, which is gone after the next edit.
	return t.Outline(loaded, false)
}

func (r *Results) describeRun(t *turn.Turn, request Request, specs []testrun.Spec) vitest.Run {
	config := t.Config()
	inDoubt := slices.ContainsFunc(r.Candidates, func(c choose.Candidate) bool { return c.Doubt != "" })
	run := vitest.Run{RunOptions: request.Options, Specs: specs, AsVitest: r.AsVitest}
	run.Hits = (!request.ResultsAlone || inDoubt) && len(run.Overlay) == 0
	for _, p := range config.Projects {
		if effects.WhyNotRecorded(config, p) == "" && !run.Types && !r.AsVitest {
			run.Recorded = append(run.Recorded, p.Name)
		}
	}
	// A spare worker that waits for the next question holds those files too.
	if run.ListsPreloaded = run.Hits || t.IsWarm(); run.ListsPreloaded {
		run.ListedKinds = listedKinds(t)
	}
	if run.Hits {
		for _, spec := range specs {
			t.LookAt(spec.File)
		}
	}
	// A worker is added only where a clash that it causes can be seen, and put right.
	isTraced := func(spec testrun.Spec) bool {
		return slices.Contains(run.Recorded, spec.Project) && !config.Project(spec.Project).SharesWorkers()
	}
	run.AllCores = config.Abilities.IdleCore && !t.Ledger.History.Clashes && config.Reporters.Attached == 0 &&
		!slices.ContainsFunc(specs, func(spec testrun.Spec) bool { return !isTraced(spec) })
	return run
}

// runOnce may return a batch beside an error, if the run was cut short.
func runOnce(t *turn.Turn, run vitest.Run, onFile func(*testrun.FileResult)) (*batch, error) {
	began := time.Now()
	ran, reply, err := t.Run(run, onFile)
	if ran == nil {
		return nil, err
	}
	b := newBatch(t, run, ran, reply, began)
	if err != nil {
		return b, err
	}
	for spec, file := range ran.Files {
		isMissing := slices.Contains(run.Recorded, spec.Project) && b.recorded[spec] == nil
		if run.Hits && isMissing && !file.Failed() && len(ran.Unhandled) == 0 {
			return nil, fmt.Errorf("%s passed, but its coverage was not taken: check that the config runs each test file "+
				"by itself, with Vitest's own runner", t.Relative(spec.File))
		}
	}
	return b, nil
}

// take adds a batch to the results and to the ledger. It returns the modules that the kept records have hits of.
func (r *Results) take(t *turn.Turn, b *batch, cutShort bool) (loaded []facts.Key) {
	r.unhandled, r.Unrecorded = append(r.unhandled, b.Unhandled...), append(r.Unrecorded, b.Coverage...)
	r.snapshots.Add(b.Snapshots)
	void := b.failed()
	if slices.ContainsFunc(b.Unhandled, func(e testrun.Error) bool { return b.Files[b.specOf(e)] == nil }) && !cutShort {
		void = slices.Collect(maps.Keys(b.Files))
	}
	t.VoidPasses(void, func(spec testrun.Spec) []string { return b.filesRunBy(t, spec) })
	isVoid := sets.Of(void)
	// A reporter's or a hook's objection shows only as the exit code, which an error or a cancellation sets as well.
	unjudged := t.Config().Judges() && (cutShort || len(b.Unhandled) > 0)
	for spec, file := range b.Files {
		// A file can be both a type test and a test, and then has failed if either has.
		if !b.run.Types || file.Failed() || !slices.Contains(t.Ledger.Setup.Listing.Specs, spec) {
			t.Ledger.History.Note(file, b.leftErrorUnhandled(spec))
		}
		result := &Result{FileResult: file}
		r.BySpec[spec] = result
		if b.recorded[spec] == nil || !b.run.Hits {
			continue
		}
		var reason string
		result.Record, reason = b.record(t, spec)
		t.Ledger.History.NotKept[spec] = b.recorded[spec].obstacle(t)
		switch {
		case file.Failed():
			if reason == "" && len(file.Tests) == 0 && !cutShort {
				keepLoads(t, spec, *result.Record)
			}
			reason = "it failed"
		case isVoid[spec] || unjudged:
			reason = "an error went unhandled, or the run failed outside any test"
		case !b.run.IsPlain():
			reason = "it was filtered, or its snapshots were to be updated"
		case reason == "":
			t.Ledger.Keep(spec, result.Record)
			loaded = append(loaded, modulesWithHits(t, spec, result)...)
			if result.Record.Unrepeatable != "" {
				reason = "it " + result.Record.Unrepeatable
			}
		}
		if reason != "" {
			t.Log.Debug("not kept", "test", t.Relative(spec.File), "project", spec.Project, "because", reason)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(loaded)))
}

// keepLoads keeps the record of a test file that failed to load, which shows only what it had loaded by then. Its error
// stays out of the cache.
func keepLoads(t *turn.Turn, spec testrun.Spec, record ledger.Record) {
	const cause = "failed to load"
	record.Unrepeatable, record.Began = cause, t.FailedAt()[spec]+1
	if record.SetResult(&testrun.FileResult{Errors: []testrun.Error{{Message: cause}}}) == nil {
		t.Ledger.Keep(spec, &record)
	}
}

func modulesWithHits(t *turn.Turn, spec testrun.Spec, result *Result) []facts.Key {
	var keys []facts.Key
	for _, id := range result.Record.Loads {
		if load := t.Ledger.Loads[id]; load.Module != "" && load.File != spec.File && len(load.Scripts) > 0 {
			keys = append(keys, load.Module)
		}
	}
	return keys
}
