package mutate

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/host"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/inputs"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/trial"
)

// recordOf returns a test file's record if that can be reused, and so can hold verdicts.
func (q *question) recordOf(spec testrun.Spec) *ledger.Record {
	record := q.Results.BySpec[spec].Record
	if record == nil || record.Unrepeatable != "" || !slices.Contains(q.turn.Ledger.Records[spec], record) {
		return nil
	}
	return record
}

func (s *source) keyOf(m *trial.Mutant) inputs.Digest { return s.keys[m.ID-s.firstSwitch] }

// keptBy returns what a test file's record says of each of a file's mutants.
func (q *question) keptBy(spec testrun.Spec, s *source) func(*trial.Mutant) trial.Result {
	var kept map[inputs.Digest]ledger.Verdict
	if record := q.recordOf(spec); record != nil {
		kept = record.VerdictsOn(s.path, q.turn.View().FirstChange)
	}
	return func(m *trial.Mutant) trial.Result {
		verdict := kept[s.keyOf(m)]
		return trial.Result{Outcome: verdict.Outcome, Detail: string(verdict.Detail), Hits: verdict.Hits}
	}
}

// keepVerdicts adds the new results to the records of their test files.
func (q *question) keepVerdicts() {
	now := q.turn.View().Later()
	isAtRest := sets.Memoize(func(spec testrun.Spec) bool { return q.checkAtRest(spec, now) })
	for _, s := range q.sources {
		// Most results of one test file have the same footprint.
		type group struct {
			spec      testrun.Spec
			footprint string
		}
		groups := map[group]ledger.Verdicts{}
		for _, m := range s.trials {
			for _, p := range m.Pairs {
				if !p.IsNew || !isAtRest(p.Test.Spec) || !p.Outcome.Lasts() || q.recordOf(p.Test.Spec) == nil {
					continue
				}
				key := group{p.Test.Spec, "unknown"}
				if p.Strayed != nil {
					key.footprint = strings.Join(p.Strayed, "\x00")
				}
				if groups[key].ByMutant == nil {
					seen := q.footprint(p, now)
					groups[key] = ledger.Verdicts{File: s.path, Seen: seen, ByMutant: map[inputs.Digest]ledger.Verdict{}}
				}
				groups[key].ByMutant[s.keyOf(m)] = ledger.Verdict{Outcome: p.Outcome, Detail: []byte(p.Detail), Hits: p.Hits}
			}
		}
		for key, verdicts := range groups {
			q.recordOf(key.spec).AddVerdicts(verdicts, sets.Of(s.keys))
			q.turn.Ledger.Dirty = true
		}
	}
}

// footprint returns what a result rests on beside its record: the files into which the mutant may have led the tests.
// Where a worker could not tell, that is any file that they load.
func (q *question) footprint(p *trial.Pair, now *inputs.View) []inputs.Seen {
	files := p.Strayed
	if files == nil {
		for _, id := range q.recordOf(p.Test.Spec).Loads {
			if file := q.turn.Ledger.Loads[id].File; q.turn.Ledger.Checkout.Holds(file) {
				files = append(files, file)
			}
		}
	}
	return q.turn.View().Settle(sets.Map(files, inputs.File.Of), q.began, now)
}

// checkAtRest reports whether a test file's inputs stayed as they were during its trials. If a module was saved
// meanwhile, the question begins again.
func (q *question) checkAtRest(spec testrun.Spec, now *inputs.View) bool {
	l, record := q.turn.Ledger, q.Results.BySpec[spec].Record
	if record == nil {
		return false
	}
	for _, id := range record.Loads {
		if m := l.Setup.Modules[l.Loads[id].Module]; m != nil && inputs.Unsettled(m.Seen) == "" &&
			now.FirstChange(m.Seen) != "" {
			q.turn.Note(host.Trace{Saved: []string{m.File}})
			return false
		}
	}
	return !slices.ContainsFunc(record.Groups, func(id inputs.Digest) bool { return now.FirstChange(l.Groups[id]) != "" })
}
