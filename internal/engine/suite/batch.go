package suite

import (
	"slices"
	"strings"
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// batch is one run of some test files, with the effects of each judged.
type batch struct {
	*vitest.Ran
	run   vitest.Run
	reply host.Reply
	began time.Time
	// recorded lacks a test file that left no record, or several.
	recorded map[testrun.Spec]*recording
}

// recording is what one worker recorded, with its inputs as they were at the end of the run.
type recording struct {
	effects.Verdict
	loads, groups []inputs.Digest
	// unsettled is an input whose state during the run is not known, if there is one.
	unsettled inputs.Input
}

func newBatch(t *turn.Turn, run vitest.Run, ran *vitest.Ran, reply host.Reply, began time.Time) *batch {
	b := &batch{Ran: ran, run: run, reply: reply, began: began, recorded: map[testrun.Spec]*recording{}}
	ids := make([]inputs.Digest, len(ran.Records.Loads))
	for i := range ids {
		ids[i] = t.Ledger.AddLoad(&ran.Records.Loads[i])
	}
	for _, raw := range ran.Records.Tests {
		reply.Excuse(effects.Rewritten(raw.Effects))
	}
	groups := newGrouper(t, reply, &ran.Records)
	counts := map[testrun.Spec]int{}
	var trace host.Trace
	for _, raw := range ran.Records.Tests {
		rec := b.judge(t, raw, ids)
		if run.Hits {
			groups.fill(rec, raw.WorkerKind)
		}
		trace.Add(rec.Verdict)
		b.recorded[raw.Spec] = rec
		if counts[raw.Spec]++; counts[raw.Spec] > 1 {
			delete(b.recorded, raw.Spec)
		}
	}
	for _, spec := range run.Specs {
		trace.WritesUnseen = trace.WritesUnseen || (b.recorded[spec] == nil && !run.Types)
		if !b.knowsReadsOf(spec) {
			t.NoteUnseenReads()
		}
	}
	t.Note(trace)
	return b
}

// knowsReadsOf reports whether the view has looked at all that a test file's result rests on. One that failed to load
// may have failed on a file that nothing names.
func (b *batch) knowsReadsOf(spec testrun.Spec) bool {
	rec, file := b.recorded[spec], b.Files[spec]
	return b.run.Hits && rec != nil && rec.Unrepeatable == "" && file != nil && len(file.Tests) > 0
}

func (b *batch) judge(t *turn.Turn, raw vitest.Record, ids []inputs.Digest) *recording {
	rec := &recording{}
	run := effects.TestRun{
		Spec:           raw.Spec,
		Environment:    raw.Environment,
		SawEnvironment: raw.SawEnvironment,
		Vouched:        t.Vouches(raw.File),
		Effects:        raw.Effects,
		LateLookups:    b.Records.LateLookups,
	}
	for _, at := range raw.Loads {
		rec.loads = append(rec.loads, ids[at])
		if m := t.Ledger.Setup.Modules[b.Records.Loads[at].Module]; m != nil {
			run.Modules = append(run.Modules, &m.Module)
			if !b.reply.TransformIsSettled(m.File) {
				rec.unsettled = inputs.File.Of(m.File)
			}
		}
	}
	rec.Verdict = effects.JudgeTest(b.reply.Place(), t.Config(), run)
	return rec
}

// record returns a test file's record, and why it must not go into the ledger, if so.
func (b *batch) record(t *turn.Turn, spec testrun.Spec) (*ledger.Record, string) {
	rec := b.recorded[spec]
	record := &ledger.Record{
		Loads:        rec.loads,
		Groups:       rec.groups,
		Began:        b.began.UnixNano(),
		RunSize:      len(b.run.Specs),
		Unrepeatable: rec.Unrepeatable,
		Shared:       t.Config().Project(spec.Project).SharesWorkers(),
		ReachesOut:   rec.Shares,
	}
	if rec.Unrepeatable == "" {
		record.Vouched = rec.Unseen
	}
	switch {
	case record.SetResult(b.Files[spec]) != nil:
		return record, "its result cannot be stored"
	case rec.unsettled == "":
		return record, ""
	}
	return record, rec.obstacle(t).Cause
}

// obstacle says what keeps a recording from being reused, if anything.
func (rec *recording) obstacle(t *turn.Turn) testrun.Obstacle {
	switch kind, name := rec.unsettled.Split(); {
	case rec.Unrepeatable != "":
		return testrun.Obstacle{Cause: "it " + rec.Unrepeatable, Cure: rec.Cure}
	case t.SetupIsForThisQuestionAlone() && slices.Contains(rec.Inputs, inputs.ThisSetup):
		return testrun.Obstacle{
			Cause: "it has a computed import, or a hook judges it, and the config or a plugin " + t.Ledger.Setup.Opaque,
			Cure:  "leave that out when process.env.VITEST is set",
		}
	case rec.unsettled == "":
		return testrun.Obstacle{}
	case kind == inputs.Clock:
		cause := ledger.DescribeChange(t.Root, rec.unsettled)
		if readers := slices.Compact(slices.Sorted(slices.Values(rec.DateReaders))); readers != nil && readers[0] != "" {
			cause += " (through " + strings.Join(readers, ", ") + ")"
		}
		return testrun.Obstacle{Cause: cause, Cure: "give it a fixed date, as by vi.setSystemTime in a set-up file"}
	case kind == inputs.Refusal:
		return testrun.Obstacle{Cause: ledger.DescribeChange(t.Root, rec.unsettled)}
	case kind == inputs.Absent:
		return testrun.Obstacle{Cause: ledger.DescribeChange(t.Root, rec.unsettled), Cure: "remove it when the test ends"}
	default:
		return testrun.Obstacle{Cause: t.Relative(name) + " changed while it ran, or cannot be tracked"}
	}
}

// filesRunBy returns a test file with the project's files that it is known to have loaded or read.
func (b *batch) filesRunBy(t *turn.Turn, spec testrun.Spec) []string {
	files := []string{spec.File}
	if rec := b.recorded[spec]; rec != nil {
		files = append(files, sets.Map(rec.loads, func(id inputs.Digest) string { return t.Ledger.Loads[id].File })...)
		for _, in := range rec.Inputs {
			kind, file := in.Split()
			if dir, _ := inputs.PackageOf(file); kind == inputs.File && dir == "" {
				files = append(files, file)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

// specOf returns a spec of the test file that was running when an error went unhandled, if that is known.
func (b *batch) specOf(e testrun.Error) testrun.Spec {
	if at := slices.IndexFunc(b.run.Specs, func(spec testrun.Spec) bool { return spec.File == e.File }); at >= 0 {
		return b.run.Specs[at]
	}
	return testrun.Spec{}
}

func (b *batch) leftErrorUnhandled(spec testrun.Spec) bool {
	return slices.ContainsFunc(b.Unhandled, func(e testrun.Error) bool { return e.File == spec.File })
}

func (b *batch) hasFailed(spec testrun.Spec) bool {
	return b.Files[spec].Failed() || b.leftErrorUnhandled(spec)
}

func (b *batch) failed() []testrun.Spec {
	var specs []testrun.Spec
	for spec := range b.Files {
		if b.hasFailed(spec) {
			specs = append(specs, spec)
		}
	}
	return specs
}

func (b *batch) mayHaveClashed(t *turn.Turn) (rerun, undecidable []testrun.Spec) {
	var neighbours []choose.Neighbour
	for _, spec := range b.run.Specs {
		if b.Files[spec] == nil {
			continue
		}
		neighbour := choose.Neighbour{Spec: spec, Failed: b.hasFailed(spec), Shares: true}
		if rec := b.recorded[spec]; rec != nil {
			neighbour.Shares, neighbour.Inputs, neighbour.Written = rec.Shares, rec.Inputs, rec.Written
			neighbour.Altered = neighbour.Failed && b.altered(rec.Found, t.Written())
		}
		neighbours = append(neighbours, neighbour)
	}
	return choose.MayHaveClashed(neighbours)
}

// altered reports whether the run has left a file in the place of one of the inputs, or in a directory among them.
func (b *batch) altered(found []inputs.Input, written []string) bool {
	left := sets.Filter(written, fspath.Exists)
	return slices.ContainsFunc(b.reply.Settle(found), func(seen inputs.Seen) bool {
		kind, file := seen.Input.Split()
		concerns := func(each string) bool { return seen.Input.Concerns(each, true) }
		return seen.Digest == 0 && ((kind == inputs.File && fspath.Exists(file)) || slices.ContainsFunc(left, concerns))
	})
}

// drop removes test files that have run again.
func (b *batch) drop(specs []testrun.Spec) {
	for _, spec := range specs {
		delete(b.Files, spec)
		b.Unhandled = slices.DeleteFunc(b.Unhandled, func(e testrun.Error) bool { return e.File == spec.File })
	}
}
