package suite

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// LoadsTarget returns a function that tells whether a recorded run loaded one of the target's files.
func LoadsTarget(l *ledger.Ledger, target choose.Target) func(*ledger.Record) bool {
	return l.LoadsAny(func(load *facts.Load, m *ledger.Module) bool {
		return target[load.File] || (m != nil && target.Holds(&m.Module))
	})
}

// reuser finds the records that stand in for runs.
type reuser struct {
	turn        *turn.Turn
	checker     *ledger.Checker
	runAlways   bool
	hasTarget   bool
	loadsTarget func(*ledger.Record) bool
}

// reuse returns a result for each candidate that need not run, and why the others must.
func reuse(
	t *turn.Turn,
	choice Choice,
	candidates []choose.Candidate,
	runAlways bool,
) (reused map[testrun.Spec]*Result, whyRun map[testrun.Spec]string, _ error) {
	now := ledger.Present{Root: t.Root, FirstChange: t.View().FirstChange, FailedAt: t.FailedAt(), Vouches: t.Vouches}
	if t.Config().Instruments() {
		now.NeedsCounters = choice.NeedsCounters
	}
	r := reuser{t, t.Ledger.NewChecker(now), runAlways, choice.Target != nil, LoadsTarget(t.Ledger.Ledger, choice.Target)}
	holding, reasons := map[testrun.Spec]*ledger.Record{}, map[testrun.Spec]string{}
	own := func(spec testrun.Spec) []*ledger.Record { return t.Ledger.Records[spec] }
	if err := r.tryAll(own, candidates, holding, reasons); err != nil {
		return nil, nil, err
	}
	if err := r.borrow(candidates, holding); err != nil {
		return nil, nil, err
	}
	r.dropPartsOfRuns(candidates, holding, reasons)
	reused, whyRun = map[testrun.Spec]*Result{}, map[testrun.Spec]string{}
	for _, c := range candidates {
		record := holding[c.Spec]
		if record == nil {
			unrecorded := effects.WhyNotRecorded(t.Config(), t.Config().Project(c.Project))
			whyRun[c.Spec] = cmp.Or(reasons[c.Spec], unrecorded, "no passing run of it is on record")
			r.logRun(c, whyRun[c.Spec])
			continue
		}
		file, err := record.FileResult(c.Spec)
		if err != nil {
			return nil, nil, err
		}
		reused[c.Spec] = &Result{FileResult: file, Record: record, Reused: true}
		if slices.Index(own(c.Spec), record) != 0 {
			t.Ledger.Keep(c.Spec, record)
			t.Ledger.Dirty = true
		}
		t.Ledger.Dirty = t.Ledger.History.Note(file, false) || t.Ledger.Dirty
	}
	return reused, whyRun, nil
}

// dropPartsOfRuns lets test files that share workers be reused only all together, and from one run: a module's top
// level runs, and is counted, for the first of them alone.
func (r reuser) dropPartsOfRuns(
	candidates []choose.Candidate,
	holding map[testrun.Spec]*ledger.Record,
	reasons map[testrun.Spec]string,
) {
	runs, mustRun := map[string]int64{}, map[string]bool{}
	for _, c := range candidates {
		if record := holding[c.Spec]; record != nil {
			runs[c.Project] = cmp.Or(runs[c.Project], record.Began)
		}
		mustRun[c.Project] = mustRun[c.Project] || holding[c.Spec] == nil || holding[c.Spec].Began != runs[c.Project]
	}
	for spec, record := range holding {
		if record.Shared && mustRun[spec.Project] {
			delete(holding, spec)
			reasons[spec] = "it shares a worker with a test file that has to run"
		}
	}
}

// borrow tries the records of the project's other checkouts, for as long as a tenth of what they could save.
func (r reuser) borrow(candidates []choose.Candidate, holding map[testrun.Spec]*ledger.Record) error {
	const workerMillis, bytesPerMilli = 300, 50 << 10
	t := r.turn
	isWanted := func(c choose.Candidate) bool {
		return holding[c.Spec] == nil && Obstacle(t.Ledger.Ledger, c.Spec).Cause == ""
	}
	var millis float64
	for _, c := range sets.Filter(candidates, isWanted) {
		millis += workerMillis + t.Ledger.History.Millis[c.Spec]
	}
	if millis == 0 || r.runAlways || t.IsFresh() {
		return nil
	}
	for other := range t.Ledger.Others(t.View(), int64(millis/10*bytesPerMilli)) {
		borrowed := sets.Memoize(func(spec testrun.Spec) []*ledger.Record { return t.Ledger.Borrow(other, spec) })
		err := r.tryAll(borrowed, sets.Filter(candidates, isWanted), holding, map[testrun.Spec]string{})
		if err != nil || !slices.ContainsFunc(candidates, isWanted) {
			return err
		}
	}
	return nil
}

// tryAll tries older records only where newer ones fail, since checking one may need the driver.
func (r reuser) tryAll(
	recordsOf func(testrun.Spec) []*ledger.Record,
	candidates []choose.Candidate,
	holding map[testrun.Spec]*ledger.Record,
	reasons map[testrun.Spec]string,
) error {
	for rank := range ledger.RecordsPerSpec {
		if err := r.try(recordsOf, rank, candidates, holding, reasons); err != nil {
			return err
		}
	}
	return nil
}

// try checks the records of one rank. It adds those that hold, brought up to date, and the first reason why one does
// not.
func (r reuser) try(
	recordsOf func(testrun.Spec) []*ledger.Record,
	rank int,
	candidates []choose.Candidate,
	holding map[testrun.Spec]*ledger.Record,
	reasons map[testrun.Spec]string,
) error {
	trials := map[testrun.Spec]*ledger.Record{}
	refuse := func(spec testrun.Spec, reason string) { reasons[spec] = cmp.Or(reasons[spec], reason) }
	for _, c := range candidates {
		records := recordsOf(c.Spec)
		if holding[c.Spec] != nil || rank >= len(records) {
			continue
		}
		reason := r.whyNoUse(c, records[rank])
		if reason == "" {
			reason = r.checker.StaleReason(c.Spec, records[rank])
		}
		if refuse(c.Spec, reason); reason == "" {
			trials[c.Spec] = records[rank]
		}
	}
	records := slices.Collect(maps.Values(trials))
	if err := r.turn.RefreshModules(r.checker.Modules(records)); err != nil {
		return err
	}
	if err := r.turn.Outline(r.checker.EditedModules(records), true); err != nil {
		return err
	}
	for spec, old := range trials {
		record, reason := r.checker.Carry(old)
		if refuse(spec, reason); record != nil {
			holding[spec] = record
		}
	}
	return nil
}

// whyNoUse lets a record whose result cannot be used still show that a test file in doubt does not load the target.
func (r reuser) whyNoUse(c choose.Candidate, record *ledger.Record) string {
	switch {
	case record.Unrepeatable == "" && !r.runAlways:
		return ""
	case r.hasTarget && c.Doubt != "" && !r.loadsTarget(record):
		return ""
	case r.runAlways:
		return "it was asked for"
	}
	return "it " + record.Unrepeatable
}

func (r reuser) logRun(c choose.Candidate, reason string) {
	t := r.turn
	details := []any{"test", t.Relative(c.File), "project", c.Project, "because", reason}
	if c.Doubt != "" {
		details = append(details, "doubt", c.Doubt)
	}
	t.Log.Debug("running", details...)
}
