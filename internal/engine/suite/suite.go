// Package suite gets a result for each test file that a question needs: from a record that holds, or else by running
// it.
package suite

import (
	"cmp"
	"os"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/choose"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// mostLooks bounds how often the tests are chosen again because a plugin writes while they are being chosen.
const mostLooks = 4

// Request says which results are wanted, and how.
type Request struct {
	// Choose is called again whenever the set-up or a test may have changed its answer.
	Choose func() (Choice, error)
	// RunAlways reuses no result. A record then only tells that a test file in doubt does not load the target.
	RunAlways bool
	// ResultsAlone spares the workers the taking of coverage, unless a test file is in doubt. It leaves no records.
	ResultsAlone bool
	// VerifyPercent is the share of the reusable test files to run all the same.
	VerifyPercent float64
	// QuickFirst is for someone who waits for the first result, not for the last.
	QuickFirst bool
	Options    vitest.RunOptions
	// OnPlan is called before any test runs, and again if more turn out to be needed.
	OnPlan func(known []*testrun.FileResult, pending []testrun.Spec)
	OnFile func(*testrun.FileResult)
}

// Choice is the test files that a question needs.
type Choice struct {
	Candidates []choose.Candidate
	// Target is nil for the whole project and for a change, where every failure counts.
	Target choose.Target
	// NeedsCounters is as in [ledger.Present].
	NeedsCounters func(file string) bool
	// AllOrNone runs every candidate, unless their records are those of one whole run.
	AllOrNone bool
	// AsVitest runs every candidate as `vitest run --coverage` does, with the provider in the workers and no record.
	AsVitest bool
	// Suite is all the test files, if the question stands for a run of them all. Their global set-ups then run for any.
	Suite []testrun.Spec
}

// Result is one test file's.
type Result struct {
	*testrun.FileResult
	// Record is nil if what it loaded is not known. It is in the ledger only if it may be used again.
	Record *ledger.Record
	Reused bool
}

// Results are the answers to a [Request].
type Results struct {
	Choice
	// BySpec lacks the candidates that could not run, since a global set-up failed.
	BySpec map[testrun.Spec]*Result
	// Unrecorded is the coverage of the test files that have no record.
	Unrecorded []*istanbul.File
	// Verified holds the results on record of those that ran all the same.
	Verified map[testrun.Spec]*Result

	drawn     map[testrun.Spec]bool
	unhandled []testrun.Error
	snapshots testrun.Snapshots
	// whyRun says of each test file that had to run why no record stood in for it.
	whyRun map[testrun.Spec]string
}

// Complete returns a result for each candidate.
//
// Inputs are checked after the global set-up has run, and again after a test has written something. So each step below
// that may have changed the project leads back to the choice.
func Complete(t *turn.Turn, request Request) (*Results, error) {
	results := &Results{BySpec: map[testrun.Spec]*Result{}, Verified: map[testrun.Spec]*Result{}}
	// The root's set-up runs in every `vitest run`, and may write what decides the choice.
	if _, hasSetup := t.Config().GlobalSetupModules[""]; hasSetup && !t.Ledger.Setup.GlobalSetups[""].Trusted() {
		if _, err := t.SetUp([]string{""}); err != nil {
			return nil, err
		}
	}
	for looks := 1; ; looks++ {
		pending, err := results.plan(t, request)
		if err != nil {
			return nil, err
		}
		setUp, err := t.SetUp(setupsDue(t, results.Choice, pending))
		if err != nil {
			return nil, err
		}
		if setUp || (t.Disturbed() && looks < mostLooks) {
			continue
		}
		results.announce(request, pending)
		if len(pending) == 0 || t.SetupFailed() {
			return results, nil
		}
		setupInputs, opaque := len(t.Ledger.Setup.Inputs), t.Ledger.Setup.Opaque
		if err := results.execute(t, request, pending); err != nil {
			return nil, results.explainTimeLimit(t, request, err)
		}
		if !t.Disturbed() && len(t.Ledger.Setup.Inputs) == setupInputs && t.Ledger.Setup.Opaque == opaque {
			return results, nil
		}
	}
}

// plan chooses the test files, reuses what it can, and returns the rest in the order in which to run them.
func (r *Results) plan(t *turn.Turn, request Request) (pending []testrun.Spec, err error) {
	if err := t.LookAgain(); err != nil {
		return nil, err
	}
	earlier := r.Candidates
	if r.Choice, err = request.Choose(); err != nil {
		return nil, err
	}
	hasRun := func(c choose.Candidate) bool { return r.BySpec[c.Spec] != nil && !r.BySpec[c.Spec].Reused }
	chosen := sets.Of(choose.Specs(r.Candidates))
	r.Candidates = append(
		r.Candidates,
		sets.Filter(earlier, func(c choose.Candidate) bool { return hasRun(c) && !chosen[c.Spec] })...)
	open := sets.Filter(r.Candidates, func(c choose.Candidate) bool { return !hasRun(c) })
	reused, whyRun, err := reuse(t, r.Choice, open, request.RunAlways)
	if err != nil {
		return nil, err
	}
	r.whyRun = whyRun
	// A record that held before the set-up ran may not hold after it.
	for _, c := range open {
		delete(r.Verified, c.Spec)
	}
	if r.AsVitest || (r.AllOrNone && !isOneWholeRun(reused, len(open))) {
		clear(reused)
	}
	r.drawForVerifying(reused, request.VerifyPercent)
	for _, c := range open {
		if r.BySpec[c.Spec] = reused[c.Spec]; reused[c.Spec] == nil {
			delete(r.BySpec, c.Spec)
			pending = append(pending, c.Spec)
		}
	}
	if len(pending) == 0 {
		return nil, nil
	}
	slowestFirst(pending, t.Ledger.History.Millis)
	if request.QuickFirst {
		slices.Reverse(pending)
	}
	return pending, t.StartDriver()
}

func isOneWholeRun(reused map[testrun.Spec]*Result, size int) bool {
	runs := map[int64]bool{}
	for _, result := range reused {
		if runs[result.Record.Began] = true; result.Record.RunSize != size {
			return false
		}
	}
	return len(reused) == size && len(runs) == 1
}

// SetUpFor runs the global set-ups that test files need, unless they are up.
func SetUpFor(t *turn.Turn, specs []testrun.Spec) error {
	_, err := t.SetUp(setupsDue(t, Choice{Candidates: choose.All(specs)}, specs))
	return err
}

// setupsDue returns the owners of the global set-ups that a test needs, or that cannot be trusted to do as before. As
// in Vitest, the root's comes last.
func setupsDue(t *turn.Turn, choice Choice, pending []testrun.Spec) []string {
	var owners []string
	specs, mustRun := choose.Specs(choice.Candidates), sets.Of(pending)
	if len(specs) > 0 && choice.Suite != nil {
		if specs = choice.Suite; len(pending) > 0 {
			mustRun = sets.Of(specs)
		}
	}
	for _, spec := range specs {
		for _, owner := range t.Config().Project(spec.Project).GlobalSetups {
			if (mustRun[spec] || !t.Ledger.Setup.GlobalSetups[owner].Trusted()) && !slices.Contains(owners, owner) {
				owners = append(owners, owner)
			}
		}
	}
	if at := slices.Index(owners, ""); at >= 0 {
		owners = append(slices.Delete(owners, at, at+1), "")
	}
	return owners
}

func (r *Results) announce(request Request, pending []testrun.Spec) {
	if request.OnPlan == nil {
		return
	}
	var known []*testrun.FileResult
	for _, c := range r.Candidates {
		if result := r.BySpec[c.Spec]; result != nil {
			known = append(known, result.FileResult)
		}
	}
	request.OnPlan(known, pending)
}

// slowestFirst orders specs so that no long one is left to run alone at the end. As in Vitest, those that have never
// run come first, by size.
func slowestFirst(specs []testrun.Spec, millis map[testrun.Spec]float64) {
	weight := sets.Memoize(func(spec testrun.Spec) float64 {
		if known, ok := millis[spec]; ok {
			return known
		}
		const unknown = 1e12
		if info, err := os.Stat(spec.File); err == nil {
			return unknown + float64(info.Size())
		}
		return unknown
	})
	slices.SortStableFunc(specs, func(a, b testrun.Spec) int { return cmp.Compare(weight(b), weight(a)) })
}

// Obstacle says what keeps a test file from being reused, as far as is known.
func Obstacle(l *ledger.Ledger, spec testrun.Spec) testrun.Obstacle {
	config := l.Setup.Config
	if cause := effects.WhyNotRecorded(config, config.Project(spec.Project)); cause != "" {
		return testrun.Obstacle{Cause: cause, Cure: "move what does not need that into a Vitest project of its own"}
	}
	return l.History.NotKept[spec]
}

// LeftErrorUnhandled reports whether an error went unhandled while a test file ran.
func (r *Results) LeftErrorUnhandled(spec testrun.Spec) bool {
	return slices.ContainsFunc(r.unhandled, func(e testrun.Error) bool { return e.File == spec.File })
}

// Outcome returns the results that count, and the failures that do not: see [choose.Outcome].
func (r *Results) Outcome(l *ledger.Ledger) (*testrun.Outcome, []*testrun.FileResult) {
	loadsTarget := LoadsTarget(l, r.Target)
	var answers []choose.Answered
	for _, c := range r.Candidates {
		if result := r.BySpec[c.Spec]; result != nil {
			answers = append(answers, choose.Answered{
				Candidate: c, Result: result.FileResult, Reused: result.Reused, Recorded: result.Record != nil,
				Unrelated: r.Target != nil && c.Doubt != "" && result.Record != nil && !loadsTarget(result.Record),
			})
		}
	}
	outcome, others := choose.Outcome(answers, r.unhandled, r.Target != nil)
	outcome.Snapshots = r.snapshots
	for _, file := range outcome.Files {
		if result := r.BySpec[file.Spec]; result.Reused && result.Record.Vouched != "" {
			outcome.Vouched++
		}
	}
	for _, a := range answers {
		if obstacle := Obstacle(l, a.Spec); !a.Reused && obstacle.Cause != "" {
			outcome.NotKept = append(outcome.NotKept, obstacle)
		}
	}
	return outcome, others
}
