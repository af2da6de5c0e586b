package trial

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
)

const (
	// A mutant that makes code run hitFactor times as often, and then for graceMillis, is taken to make it run for ever.
	hitFactor, spareHits, graceMillis = 100, 1000, 250
	// surveyStretchMillis stands in for the limit of a test file whose own are not known yet.
	surveyStretchMillis = 600_000
	// A test was starved if it was kept from running for a quarter of its time, and for at least noticeableMillis.
	starvedShare, noticeableMillis = 0.25, 300
)

// weight says how often a failure must be seen before it counts.
type weight uint8

const (
	once weight = iota
	twice
	never
)

// finding is a run that has failed, with how far that can be believed. One that never counts has its reason as Detail.
type finding struct {
	Result
	weight weight
	// onlyUnhandled is set if no test failed. In a warm worker such an error may be left from another run.
	onlyUnhandled bool
}

var tooBusy = finding{Result: Result{Outcome: NoAnswer, Detail: "runs out of time on this busy machine"}, weight: never}

// baseline is what a test file does with no mutant on.
type baseline struct {
	Run
	ignored []string
}

func newBaseline(run Run) *baseline {
	return &baseline{run, sets.Map(run.Failures, func(f Failure) string { return f.ID })}
}

func (b *baseline) limits() Limits {
	if b == nil {
		return Limits{StretchMillis: surveyStretchMillis}
	}
	return Limits{
		MostHits: b.Hits*hitFactor + spareHits, GraceMillis: graceMillis + b.CPUMillis,
		StretchMillis: 1.2*b.LongestLimitMillis + 3*max(b.Millis, b.CPUMillis),
	}
}

func (b *baseline) newFailures(run Run) []Failure {
	return sets.Filter(run.Failures, func(f Failure) bool { return !slices.Contains(b.ignored, f.ID) })
}

// isRepeatedBy reports whether a control went as the survey did. One that takes another way through the code has found
// something that an earlier run left, as behind `if (!customElements.get(name))`, and a mutant there could fail for
// that alone.
func (b *baseline) isRepeatedBy(control Run) bool {
	return len(b.newFailures(control)) == 0 && !control.Runaway && slices.Equal(b.Reached, control.Reached)
}

// judge returns nil for a trial that passed. With switched, the run tells whether it came to the mutant.
func (b *baseline) judge(run Run, switched bool) *finding {
	failures := b.newFailures(run)
	switch {
	case len(failures) == 0 && !run.Runaway:
		return nil
	case switched && run.MutantHits[0] == 0:
		return &finding{Result: Result{Outcome: NoAnswer, Detail: "fails by chance"}, weight: never}
	case run.Runaway:
		return &finding{Result: Result{Outcome: TimedOut}}
	}
	best := b.weigh(failures[0])
	for _, failure := range failures[1:] {
		if other := b.weigh(failure); other.weight < best.weight && !other.onlyUnhandled {
			best = other
		}
	}
	return &best
}

func (b *baseline) weigh(f Failure) finding {
	starved := f.Millis-f.GivenMillis > max(noticeableMillis, starvedShare*f.Millis)
	found := finding{Result: Result{Outcome: Killed, Detail: f.Name}, onlyUnhandled: f.ID == Unhandled}
	switch {
	case f.LimitMillis == 0:
		if starved { // It may have a limit of its own, as `waitFor` has.
			found.weight = twice
		}
	case starved && f.GivenMillis < f.LimitMillis:
		return tooBusy
	default:
		if found.Outcome = TimedOut; slices.Contains(b.Slow, f.ID) {
			found.weight = twice
		}
	}
	return found
}

// judgeEnding is for a worker that is gone in the middle of a trial.
func judgeEnding(ending Ending) finding {
	switch ending {
	case Crashed:
		return finding{Result: Result{Outcome: Killed}}
	case Endless:
		return finding{Result: Result{Outcome: TimedOut}}
	case Blocked:
		return finding{Result: Result{Outcome: NoAnswer, Detail: "blocks its worker"}, weight: never}
	default:
		return finding{Result: Result{Outcome: NoAnswer, Detail: "has a worker that does not start"}, weight: never}
	}
}

// strayed returns the files in which functions were entered that the survey did not enter.
func (b *baseline) strayed(entered Functions) []string {
	files := []string{}
	for file, offsets := range entered {
		known := sets.Of(b.Entered[file])
		if slices.ContainsFunc(offsets, func(at int) bool { return !known[at] }) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return files
}
