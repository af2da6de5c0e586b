package trial

import (
	"cmp"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

// survey is how far it is known what a test file does with no mutant on.
//
// A survey that fails more than the coverage run did is repeated, and then made on the plain files. That tells chance
// from a test that the switches break, such as one that reads a function's text, and both from one that fails anyway.
type survey struct {
	baseline *baseline
	// lapses counts the surveys in a row that have failed unexpectedly, and withSwitches is the last of them to end.
	lapses       int
	withSwitches *Run
	underWay     bool
	// switchesBreakIt has every mutant written in for this test file.
	switchesBreakIt bool
	// again asks for another survey, since something outside the workers may be failing the test file: what a mutant left
	// on disk, or the load of the machine. held are the failures that count only if the next one passes, and checking
	// those that wait for the one under way.
	again          bool
	held, checking []*suspect
}

const triesWithSwitches = 2

func (s *survey) isDue() bool { return s.baseline == nil || s.again }

func (s *survey) overlay() Overlay {
	if s.switchesBreakIt || (s.baseline == nil && s.lapses >= triesWithSwitches) {
		return Plain
	}
	return Switched
}

// takeSurvey is given nil and a reason if the run did not end. It reports whether the worker may go on.
func (t *TestFile) takeSurvey(run *Run, reason string) bool {
	s := &t.survey
	s.underWay = false
	switch {
	case s.again:
		return t.takeRepeatedSurvey(run)
	case s.overlay() == Switched && run != nil && len(run.Failures) <= t.KnownFailures:
		t.adopt(*run)
		return true
	case s.overlay() == Switched:
		s.lapses, s.withSwitches = s.lapses+1, run
	case run == nil:
		t.giveUp(cmp.Or(reason, "does not run to its end by itself"))
	case s.withSwitches != nil && len(newBaseline(*run).newFailures(*s.withSwitches)) == 0:
		t.adopt(*s.withSwitches)
	default:
		s.switchesBreakIt = true
		t.adopt(*run)
	}
	return false
}

func (t *TestFile) takeRepeatedSurvey(run *Run) bool {
	s := &t.survey
	passed := run != nil && len(s.baseline.newFailures(*run)) == 0
	for _, held := range s.checking {
		switch {
		case passed:
		case held.found.weight == once: // Either the mutant broke something out there, or it found that broken.
			held.found.weight = twice
		default:
			held.found = tooBusy
		}
		held.pair.settle(held.found)
		held.pair.busy = false
	}
	if s.checking = nil; passed {
		s.again, s.lapses = len(s.held) > 0, 0
	} else if s.lapses++; s.lapses >= mostDoubts {
		t.giveUp("has begun to fail with no mutant: one has left something behind, or the machine is too busy")
	}
	return passed
}

// adopt makes a run the baseline, and closes the pairs that need no trial.
func (t *TestFile) adopt(run Run) {
	t.survey.baseline, t.survey.lapses, t.Failing = newBaseline(run), 0, run.Failures
	t.freshMillis, t.onlyFresh = run.WorkerMillis, t.onlyFresh || !run.CanRepeat
	reached, byPassing := sets.Of(run.Reached), sets.Of(run.ReachedByPassing)
	for _, p := range t.open {
		switch id := p.mutant.ID; {
		case p.Outcome != Unknown:
		case p.isWrittenIn():
			if p.mutant.Uncovered {
				p.set(Result{Outcome: NotReached})
			}
		case !reached[id]:
			p.set(t.passed(p, NotReached))
			p.Strayed = []string{}
		case !byPassing[id]:
			p.set(t.passed(p, OnlyFailing))
		}
	}
}

// passed returns the result of a mutant that nothing new has failed for. That proves nothing if a test fails here that
// passes under Vitest, since it might have noticed.
func (t *TestFile) passed(p *Pair, outcome Outcome) Result {
	b := t.survey.baseline
	if len(b.Failures) <= t.KnownFailures {
		return Result{Outcome: outcome}
	}
	// A test that fails stops early, so it may be meant to come to any mutant that has coverage.
	if outcome == NotReached && p.mutant.Uncovered {
		return Result{Outcome: outcome}
	}
	return Result{Outcome: NoAnswer, Detail: "fails when it runs by itself"}
}
