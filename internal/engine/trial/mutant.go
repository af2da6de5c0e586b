package trial

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// mostDoubts is how many runs that prove nothing one pair gets.
const mostDoubts = 3

// Mutant is one edit, with the test files that could notice it.
type Mutant struct {
	// ID is the number of its switch.
	ID int
	// WrittenIn is set if it has no switch.
	WrittenIn bool
	// Uncovered is set if coverage says that its statement never ran. That decides only where no switch can tell.
	Uncovered bool
	// Alone is set if no joint run may confirm it.
	Alone bool
	// Pairs are in the order in which to try them.
	Pairs []*Pair
	// Ran is set once a test file has run with it.
	Ran bool

	detected, confirm bool
}

// Pair is one mutant and one test file.
type Pair struct {
	Test *TestFile
	// Result may be given, from the cache. IsNew is set if it was not.
	Result
	IsNew bool
	// Strayed are the files in which its worker entered a function that the test file does not enter by itself. It is
	// nil if that is not known.
	Strayed []string

	// round keeps apart mutants whose joint run has failed: only those of one round run jointly.
	round           int
	mutant          *Mutant
	lastWorker      *worker
	busy, onlyFresh bool
	doubts          int
	failedBefore    bool
}

// TestFile is a spec that may reach a mutant.
type TestFile struct {
	testrun.Spec
	// Shares is set if it uses something outside its worker that another run could be using.
	Shares bool
	// KnownFailures counts the failures that it had when its coverage was taken.
	KnownFailures int
	// Failing is what fails in it with no mutant on, once it has been surveyed.
	Failing []Failure

	// bestRank is the earliest place that it has among any mutant's pairs.
	bestRank int
	// open holds the pairs that may still need a run.
	open    []*Pair
	workers []*worker
	survey  survey
	// rounds is the highest round of its pairs.
	rounds int
	// repeats is set once a control has passed, and onlyFresh once warm runs have proved to be of no use.
	repeats, onlyFresh      bool
	freshMillis, warmMillis float64
}

var byPrecedence = []Outcome{Killed, TimedOut, Unknown, NoAnswer, PassedWarm, PassedJointly, PassedFresh, OnlyFailing}

// Verdict is what the test files together make of a mutant. It is NotReached if none comes to it, and Unknown while
// one has yet to tell. The pair is the one that decides, if one does.
func (m *Mutant) Verdict() (Outcome, *Pair) {
	for _, outcome := range byPrecedence {
		if at := slices.IndexFunc(m.Pairs, func(p *Pair) bool { return p.Outcome == outcome }); at >= 0 {
			return outcome, m.Pairs[at]
		}
	}
	return NotReached, nil
}

// IsConfirmedBy reports whether an outcome shows the mutant to survive in a fresh worker.
func (m *Mutant) IsConfirmedBy(o Outcome) bool {
	return o == PassedFresh || (o == PassedJointly && !m.Alone)
}

func (p *Pair) needsRun() bool {
	m := p.mutant
	return !m.detected && (p.Outcome == Unknown || (m.confirm && p.Outcome.isProvisional() && !m.IsConfirmedBy(p.Outcome)))
}

func (p *Pair) canRunJointly() bool {
	return p.Outcome == PassedWarm && !p.mutant.Alone && !p.onlyFresh && !p.isWrittenIn()
}

func (p *Pair) isWrittenIn() bool { return p.mutant.WrittenIn || p.Test.survey.switchesBreakIt }

// canRunWarm reports whether a worker that has run before could decide the pair.
func (p *Pair) canRunWarm() bool {
	return p.Outcome == Unknown && !p.onlyFresh && !p.Test.onlyFresh && !p.isWrittenIn()
}

func (p *Pair) overlay() Overlay {
	if p.isWrittenIn() {
		return Overlay(p.mutant.ID)
	}
	return Switched
}

// isDue reports whether every test file that is likelier to notice the mutant has let it pass.
func (p *Pair) isDue() bool {
	return p.mutant.confirm || p.mutant.Pairs[slices.IndexFunc(p.mutant.Pairs, (*Pair).needsRun)] == p
}

func (p *Pair) set(result Result) {
	if p.Outcome.isProvisional() && result.Outcome.Detects() {
		p.Test.distrustWarmPasses()
	}
	p.Result, p.IsNew, p.Strayed = result, true, nil
	p.mutant.detected = p.mutant.detected || result.Outcome.Detects()
}

// settle takes a failure that is the mutant's doing, unless it is the machine's.
func (p *Pair) settle(found finding) {
	if found.weight == once || (found.weight == twice && p.failedBefore) {
		p.set(found.Result)
		return
	}
	p.failedBefore, p.onlyFresh = p.failedBefore || found.weight == twice, true
	if p.doubts++; p.doubts >= mostDoubts && found.weight == never {
		p.set(found.Result)
	}
}

// distrustWarmPasses is for a test file whose warm worker has been seen to hide a mutant.
func (t *TestFile) distrustWarmPasses() {
	t.onlyFresh = true
	for _, p := range t.open {
		if p.Outcome.isProvisional() {
			p.mutant.confirm, p.mutant.Alone = true, true
		}
	}
}

// waiting returns the pairs that need a run and have none under way.
func (t *TestFile) waiting(yield func(*Pair) bool) {
	t.open = slices.DeleteFunc(t.open, func(p *Pair) bool {
		return p.mutant.detected || (p.Outcome != Unknown && !p.Outcome.isProvisional())
	})
	for _, p := range t.open {
		if !p.busy && p.needsRun() && !yield(p) {
			return
		}
	}
}

// next returns the first waiting pair that is wanted, or nil.
func (t *TestFile) next(wanted func(*Pair) bool) *Pair {
	for p := range t.waiting {
		if wanted(p) {
			return p
		}
	}
	return nil
}

// giveUp leaves the pairs that still need a run without an answer.
func (t *TestFile) giveUp(reason string) {
	for _, p := range t.open {
		if p.Outcome == Unknown || p.Outcome.isProvisional() {
			p.set(Result{Outcome: NoAnswer, Detail: reason})
		}
	}
}
