package trial

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// A nature is what a mutant does to one test file.
type nature string

const (
	unreached nature = "is not reached"
	harmless  nature = "does no harm"
	fails     nature = "fails a test"
	crashes   nature = "crashes its worker"
	// crawls runs a slow test out of time.
	crawls   nature = "crawls"
	spins    nature = "spins"
	runsAway nature = "runs away"
	// hides fails only a fresh worker, as when a package keeps the first value that it is given.
	hides nature = "is hidden by what an earlier run left"
	// pollutes passes, and fails every later run of its worker. trips fails the next run alone.
	pollutes nature = "pollutes its worker"
	trips    nature = "trips the next run"
	// clashes passes, but for a run in which another mutant is on.
	clashes nature = "fails beside another"
	// rejectsLate passes, and leaves an unhandled error in each later run that has a mutant on.
	rejectsLate nature = "leaves a timer that throws"
)

var natures = []nature{
	unreached, harmless, fails, crashes, crawls, spins, runsAway, hides, pollutes, trips, clashes, rejectsLate,
}

func (n nature) detected() bool {
	return slices.Contains([]nature{fails, crashes, crawls, spins, runsAway, hides}, n)
}

// A world stands in for the driver and its workers.
type world struct {
	t *rapid.T
	// natures are by test file and mutant.
	natures          map[*TestFile][]nature
	canRepeat        bool
	brokenBySwitches map[*TestFile]bool
	workers          map[int]*process
	waiting          []Order
	overlay          Overlay
	started          int
}

type process struct {
	test                       *TestFile
	runs                       int
	polluted, tripped, rejects bool
}

func (w *world) run(p *process, order Order) (Run, Ending) {
	run := Run{CanRepeat: w.canRepeat, Millis: 5, WorkerMillis: 300, Slow: []string{"slow"}}
	fail := func(id string) { run.Failures = append(run.Failures, Failure{ID: id, Name: id}) }
	if p.polluted || p.tripped || (w.brokenBySwitches[p.test] && w.overlay == Switched) {
		fail("other")
	}
	if p.tripped = false; p.rejects && len(order.Mutants) > 0 {
		fail(Unhandled)
	}
	for id, n := range w.natures[p.test] {
		if n != unreached && len(order.Mutants) == 0 {
			run.Reached, run.ReachedByPassing = append(run.Reached, id), append(run.ReachedByPassing, id)
		}
	}
	for _, id := range order.Mutants {
		run.MutantHits = append(run.MutantHits, 1)
		switch n := w.natures[p.test][id]; {
		case n == crashes:
			return run, Crashed
		case n == crawls:
			run.Failures = append(run.Failures, Failure{ID: "slow", LimitMillis: 1})
		case n == spins:
			return run, Endless
		case n == fails, n == hides && p.runs == 0, n == clashes && len(order.Mutants) > 1:
			fail("test")
		default:
			run.Runaway, p.polluted = run.Runaway || n == runsAway, p.polluted || n == pollutes
			p.tripped, p.rejects = p.tripped || n == trips, p.rejects || n == rejectsLate
		}
	}
	p.runs++
	return run, Ordered
}

func (w *world) give(plan *Plan, orders []Order, lanes int) {
	for _, order := range orders {
		if order.Start != nil {
			w.started++
			test := plan.workers[order.Worker].test
			for _, other := range w.workers {
				if test.Shares && other.test.Shares {
					w.t.Fatalf("%s and %s share something, and are alive at once", test.File, other.test.File)
				}
			}
			w.workers[order.Worker] = &process{test: test}
		}
	}
	w.waiting = append(w.waiting, orders...)
	if running := slices.DeleteFunc(slices.Clone(w.waiting), func(o Order) bool { return o.End }); len(running) > lanes {
		w.t.Fatalf("%d runs are under way in %d lanes", len(running), lanes)
	}
}

// carryOut has the workers answer in any order.
func (w *world) carryOut(plan *Plan, lanes int) {
	w.workers = map[int]*process{}
	for steps := 0; ; {
		var hasMore bool
		if w.overlay, hasMore = plan.NextOverlay(); !hasMore {
			return
		}
		if w.give(plan, plan.Orders(lanes), lanes); plan.IsIdle() {
			w.t.Fatalf("overlay %d has nothing to run", w.overlay)
		}
		for ; !plan.IsIdle(); steps++ {
			if len(w.waiting) == 0 || steps > 10_000 {
				w.t.Fatal("the plan does not end")
			}
			w.answer(plan, rapid.IntRange(0, len(w.waiting)-1).Draw(w.t, "next"), lanes)
			w.give(plan, plan.Orders(lanes), lanes)
		}
	}
}

func (w *world) answer(plan *Plan, at, lanes int) {
	order := w.waiting[at]
	w.waiting = slices.Delete(w.waiting, at, at+1)
	ending := Ordered
	if !order.End {
		var run Run
		if run, ending = w.run(w.workers[order.Worker], order); ending == Ordered {
			w.give(plan, plan.TakeRun(order.Worker, run), lanes)
			return
		}
	}
	delete(w.workers, order.Worker)
	plan.TakeEnd(order.Worker, End{Ending: ending})
}

func survivorsOf(mutants []*Mutant) func() []*Mutant {
	return func() []*Mutant {
		return slices.DeleteFunc(slices.Clone(mutants), func(m *Mutant) bool {
			outcome, _ := m.Verdict()
			return !outcome.isProvisional()
		})
	}
}

func TestEachVerdictIsThatOfFreshWorkers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{t: t, natures: map[*TestFile][]nature{}, brokenBySwitches: map[*TestFile]bool{}}
		rarely := func(label string) bool { return rapid.IntRange(0, 5).Draw(t, label) == 5 }
		w.canRepeat = !rarely("fresh only")
		mutants := make([]*Mutant, rapid.IntRange(1, 8).Draw(t, "mutants"))
		for id := range mutants {
			mutants[id] = &Mutant{ID: id, WrittenIn: rarely("written in"), Alone: rarely("alone")}
		}
		for i := range rapid.IntRange(1, 3).Draw(t, "test files") {
			test := &TestFile{Spec: testrun.Spec{File: fmt.Sprint(i)}, Shares: rarely("shares")}
			w.brokenBySwitches[test] = rarely("broken")
			for _, m := range mutants {
				w.natures[test] = append(w.natures[test], rapid.SampledFrom(natures).Draw(t, "nature"))
				m.Pairs = append(m.Pairs, &Pair{Test: test})
			}
		}
		w.carryOut(NewPlan(mutants, survivorsOf(mutants)), rapid.IntRange(1, 3).Draw(t, "lanes"))
		for _, m := range mutants {
			want := slices.ContainsFunc(m.Pairs, func(p *Pair) bool { return w.natures[p.Test][m.ID].detected() })
			got, _ := m.Verdict()
			if got.Detects() != want || (!want && got != NotReached && !m.IsConfirmedBy(got)) {
				t.Fatalf("mutant %d has the outcome %d", m.ID, got)
			}
		}
	})
}

func TestHowManyWorkersAPlanStarts(t *testing.T) {
	for name, c := range map[string]struct {
		natures []nature
		kept    []Outcome
		alone   bool
		want    int
	}{
		"kills need one":             {natures: []nature{fails, fails, runsAway, unreached}, want: 1},
		"survivors share a second":   {natures: []nature{fails, harmless, harmless, harmless}, want: 2},
		"unless each is to be alone": {natures: []nature{fails, harmless, harmless, harmless}, alone: true, want: 4},
		"a spin costs one":           {natures: []nature{spins, fails, fails}, want: 2},
		"what is kept needs none":    {natures: []nature{fails, harmless}, kept: []Outcome{Killed, PassedJointly}},
		"or two to confirm it alone": {natures: []nature{harmless}, kept: []Outcome{PassedJointly}, alone: true, want: 2},
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			test := &TestFile{}
			w := &world{t: t, natures: map[*TestFile][]nature{test: c.natures}, canRepeat: true}
			var mutants []*Mutant
			for id := range c.natures {
				mutants = append(mutants, &Mutant{ID: id, Alone: c.alone, Pairs: []*Pair{{Test: test}}})
				if c.kept != nil {
					mutants[id].Pairs[0].Outcome = c.kept[id]
				}
			}
			if w.carryOut(NewPlan(mutants, survivorsOf(mutants)), 1); w.started != c.want {
				t.Fatalf("%d workers were started, want %d", w.started, c.want)
			}
		}))
	}
}

func TestAWrittenInMutantRestsOnAllThatItEntered(t *testing.T) {
	pair := &Pair{Test: &TestFile{survey: survey{baseline: newBaseline(Run{Entered: Functions{"a.js": {0}}})}}}
	w := &worker{test: pair.Test, overlay: 1, runs: 1, tried: []*Pair{pair}}
	pair.lastWorker = w
	w.takeEnd(End{Entered: Functions{"a.js": {0}, "lazy.js": {0}}})
	if want := []string{"a.js", "lazy.js"}; !slices.Equal(pair.Strayed, want) {
		t.Errorf("got %q, want %q", pair.Strayed, want)
	}
}
