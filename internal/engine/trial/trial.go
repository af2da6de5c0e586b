// Package trial decides which test file meets which mutant in which worker, and what each run proves.
//
// A trial is one run of a whole test file with one mutant on. It is fresh if it is its worker's first run, and warm if
// the worker has run that file before. A run with no mutant on is a survey if it is fresh, and a control if it is warm.
// A joint run is a fresh one with several mutants on, each of which has passed a warm trial.
package trial

import (
	"time"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Outcome is what one test file makes of one mutant.
type Outcome uint8

// The outcomes.
const (
	Unknown       Outcome = iota
	NotReached            // the test file never comes to the mutated place
	PassedWarm            // it passed in a worker whose state may have hidden the mutant
	PassedJointly         // it has also passed a joint run, and came to the mutant as often there
	PassedFresh           // it passed a fresh trial
	Killed                // it failed, or its worker crashed
	TimedOut              // it would not have ended, or not within a test's time limit
	OnlyFailing           // only tests that fail without the mutant come to it
	NoAnswer              // no run of it could be believed
)

// Detects reports whether the outcome fails the suite.
func (o Outcome) Detects() bool { return o == Killed || o == TimedOut }

// IsOfTrial reports whether the test file has run with the mutant, and passed or failed.
func (o Outcome) IsOfTrial() bool { return o.isProvisional() || o == PassedFresh || o.Detects() }

// Lasts reports whether the outcome holds for as long as the test file's inputs do.
func (o Outcome) Lasts() bool { return o == NotReached || o.IsOfTrial() }

func (o Outcome) isProvisional() bool { return o == PassedWarm || o == PassedJointly }

// Result is an outcome with its grounds.
type Result struct {
	Outcome Outcome
	// Detail is the name of the test that failed, or why there is no answer.
	Detail string
	// Hits is how often a warm trial that passed came to the mutant.
	Hits float64
}

// Overlay says what the workers get in the place of the source files: the id of the one mutant that is written in, or
// one of the constants.
type Overlay int

// The overlays that are not one mutant's.
const (
	Switched Overlay = -1 // every mutant, each behind a switch
	Plain    Overlay = -2 // the files as they are
)

// Order tells a worker what to do next.
type Order struct {
	Worker int `json:"worker"`
	// Start is set if the worker has yet to be started. Lane then numbers it among those that are alive, from 1.
	Start *testrun.Spec `json:"start,omitempty"`
	Lane  int           `json:"lane"`
	// End ends the worker. Otherwise it runs its test file with the switches of Mutants on.
	End     bool  `json:"end"`
	Mutants []int `json:"mutants"`
	// StopAtFailure skips what follows the first failure that is not among Ignored.
	StopAtFailure bool     `json:"stopAtFailure"`
	Ignored       []string `json:"ignored"`
	Limits        Limits   `json:"limits"`
}

// Limits end a run that would not end. None is by the clock, so a busy machine reaches none sooner.
type Limits struct {
	// A run is a runaway once it has passed MostHits switches, and then used the processor for GraceMillis more.
	MostHits    float64 `json:"mostHits"`
	GraceMillis float64 `json:"graceMillis"`
	// StretchMillis is the most that a worker may compute, or wait while it is free to run, within one test or hook.
	StretchMillis float64 `json:"stretchMillis"`
}

// Stretch returns StretchMillis.
func (l Limits) Stretch() time.Duration { return time.Duration(l.StretchMillis) * time.Millisecond }

// Run is what a worker saw of one run.
type Run struct {
	Failures []Failure `json:"failures"`
	// Runaway is set if it went past its limit of hits.
	Runaway bool `json:"runaway"`
	// Hits counts the switches that it passed, and MutantHits those of each of its order's mutants.
	Hits       float64   `json:"hits"`
	MutantHits []float64 `json:"mutantHits"`
	// Reached lists, in order, the mutants whose switches it passed: and ReachedByPassing those outside any test that
	// failed. Only a run with no mutant on has them.
	Reached          []int `json:"reached"`
	ReachedByPassing []int `json:"reachedByPassing"`
	// Millis and CPUMillis are its own times, and WorkerMillis the age of its worker.
	Millis       float64 `json:"millis"`
	CPUMillis    float64 `json:"cpuMillis"`
	WorkerMillis float64 `json:"workerMillis"`
	// LongestLimitMillis is the longest time limit of a test or a hook. Slow are the tests that took so much of
	// theirs that they may be waiting for another process.
	LongestLimitMillis float64  `json:"longestLimitMillis"`
	Slow               []string `json:"slow"`
	// CanRepeat is set if the worker can run the file again.
	CanRepeat bool `json:"canRepeat"`
	// Entered comes with a survey.
	Entered Functions `json:"entered"`
}

// Functions are the offsets of functions, by the project's file whose code holds them.
type Functions map[string][]int

// Unhandled is the ID of a failure by an error that no test caught.
const Unhandled = "unhandled"

// Failure is a test that failed, a suite whose hook did, a file that did not load, or an unhandled error.
type Failure struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// LimitMillis is the time limit that it ran out of, if it did.
	LimitMillis float64 `json:"limitMillis"`
	// Millis is its time by the clock. GivenMillis is the part of that in which it computed, or was free to.
	Millis      float64 `json:"millis"`
	GivenMillis float64 `json:"givenMillis"`
}

// Ending is why a worker is gone.
type Ending uint8

// The endings.
const (
	Ordered    Ending = iota // it was told to end
	Crashed                  // it ended in the middle of a run
	Endless                  // it went past its limit for one stretch
	Blocked                  // it neither computed nor answered for many times that limit
	NotStarted               // it never came to its test file
)

// End is the last that is heard of a worker.
type End struct {
	Ending Ending
	// Entered are the functions that it has entered since its survey, if it could tell.
	Entered Functions
	// Error is what Vitest said.
	Error string
}
