package mutate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

// statusOf leaves out the names, which only a report needs.
func statusOf(m *trial.Mutant) mutant.Verdict {
	outcome, _ := m.Verdict()
	return mutant.Verdict{Status: statuses[outcome], Confirmed: m.IsConfirmedBy(outcome)}
}

var statuses = map[trial.Outcome]mutant.Status{
	trial.Killed: mutant.Killed, trial.TimedOut: mutant.TimedOut, trial.NotReached: mutant.NeverRan,
	trial.PassedWarm: mutant.Survived, trial.PassedJointly: mutant.Survived, trial.PassedFresh: mutant.Survived,
}

// toConfirm returns the survivors that must pass in fresh workers.
func (q *question) toConfirm() (wanted []*trial.Mutant) {
	for _, s := range q.sources {
		verdicts := sets.Map(s.trials, statusOf)
		var unconfirmed []*trial.Mutant
		for i, verdict := range verdicts {
			if verdict.Status == mutant.Survived && !verdict.Confirmed {
				unconfirmed = append(unconfirmed, s.trials[i])
			}
		}
		if !q.ConfirmAll && unconfirmed != nil {
			shown := mutant.ToConfirm(s.asked, verdicts, s.Coverage)
			unconfirmed = sets.Map(shown, func(i int) *trial.Mutant { return s.trials[i] })
		}
		wanted = append(wanted, unconfirmed...)
	}
	return wanted
}

func (q *question) verdictOn(m *trial.Mutant) mutant.Verdict {
	verdict := statusOf(m)
	switch outcome, pair := m.Verdict(); {
	case outcome.Detects():
		verdict.KilledBy = mutant.Test{File: q.Name(pair.Test.File), Name: pair.Detail}
	case outcome == trial.NoAnswer:
		verdict.Reason = q.Name(pair.Test.File) + " " + pair.Detail
	case outcome == trial.OnlyFailing:
		verdict.Reason = "only failing tests run it"
	case verdict.Status == mutant.Survived && !verdict.Confirmed && q.ConfirmAll:
		verdict.Status = mutant.Undecided
	}
	for _, p := range m.Pairs {
		if name := q.Name(p.Test.File); p.Outcome.IsOfTrial() && !slices.Contains(verdict.RunBy, name) {
			verdict.RunBy = append(verdict.RunBy, name)
		}
	}
	return verdict
}

func (q *question) answer() (answer mutation.Measurement) {
	for _, s := range q.sources {
		answer.Mutated = append(answer.Mutated, mutation.Mutated{
			Path: q.Name(s.path), Source: s.text, Mutants: s.asked, Verdicts: sets.Map(s.trials, q.verdictOn),
		})
		answer.Run += len(sets.Filter(s.trials, func(m *trial.Mutant) bool { return m.Ran }))
	}
	for _, spec := range slices.SortedFunc(maps.Keys(q.tests), testrun.Spec.Compare) {
		if test := q.tests[spec]; len(test.Failing) > test.KnownFailures {
			name := q.Name(spec.File)
			if failure := test.Failing[0]; failure.Name != "" {
				name += " > " + failure.Name
			}
			answer.Notes = append(answer.Notes, fmt.Sprintf(
				"%s fails with no mutant when its file runs by itself in a process, and so decides nothing.", name))
		}
	}
	return answer
}
