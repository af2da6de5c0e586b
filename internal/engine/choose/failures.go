package choose

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// Answered is a candidate with its result.
type Answered struct {
	Candidate
	Result *testrun.FileResult
	Reused bool
	// Unrelated is set if its record shows that it did not load the target. Without a record or a target it is not.
	Unrelated bool
	// Recorded is set if it has a record, even one that cannot be kept.
	Recorded bool
}

func (a Answered) counts(hasTarget bool) bool {
	return !hasTarget || a.Doubt == "" || (a.Recorded && !a.Unrelated) || (!a.Recorded && !a.Blocked)
}

// Outcome returns the results that count. For a target, those are of the test files that import or loaded it, and the
// failures of the others are returned apart. For the whole project or a change, all count.
func Outcome(answers []Answered, unhandled []testrun.Error, hasTarget bool) (*testrun.Outcome, []*testrun.FileResult) {
	outcome := &testrun.Outcome{}
	counting, others := map[string]bool{}, map[string]*testrun.FileResult{}
	var leftOut []*testrun.FileResult
	for _, a := range answers {
		counts := a.counts(hasTarget)
		switch {
		case !a.Reused:
			outcome.Ran++
		case counts:
			outcome.Reused++
		}
		if counts {
			counting[a.File], outcome.Files = true, append(outcome.Files, a.Result)
		} else {
			others[a.File] = new(*a.Result)
			leftOut = append(leftOut, others[a.File])
		}
	}
	for _, e := range unhandled {
		if other := others[e.File]; other != nil && !counting[e.File] {
			other.Errors = append(slices.Clone(other.Errors), e)
		} else {
			outcome.Unhandled = append(outcome.Unhandled, e)
		}
	}
	slices.SortStableFunc(outcome.Files, func(a, b *testrun.FileResult) int { return a.Compare(b.Spec) })
	return outcome, slices.DeleteFunc(leftOut, func(r *testrun.FileResult) bool { return !r.Failed() })
}

// Neighbour is a test file that ran beside others.
type Neighbour struct {
	testrun.Spec
	Failed bool
	// Shares, Inputs and Written are those of the verdict on its effects.
	Shares  bool
	Inputs  []inputs.Input
	Written []string
	// Altered is set if the run has left something other than this test file found it, so that it might pass now for
	// that reason alone.
	Altered bool
}

// MayHaveClashed returns the failed test files that another could have disturbed by running at the same time: those
// of which a second run would tell, and those of which it would not.
func MayHaveClashed(run []Neighbour) (rerun, undecidable []testrun.Spec) {
	for _, victim := range run {
		disturbs := func(other Neighbour) bool {
			return other.Spec != victim.Spec && other.Shares && (victim.Shares || readsAny(victim.Inputs, other.Written))
		}
		switch {
		case !victim.Failed || !slices.ContainsFunc(run, disturbs):
		case victim.Altered:
			undecidable = append(undecidable, victim.Spec)
		default:
			rerun = append(rerun, victim.Spec)
		}
	}
	return rerun, undecidable
}

func readsAny(list []inputs.Input, written []string) bool {
	return slices.ContainsFunc(written, func(file string) bool {
		return slices.ContainsFunc(list, func(in inputs.Input) bool {
			return in.Concerns(file, true) || (in.Path() != "" && fspath.Within(file, in.Path()))
		})
	})
}
