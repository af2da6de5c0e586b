package analysis

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// noteRun remembers what failed, for `run --failed`. A test file that has just failed is not reused, whatever passing
// run of it is on record with the same inputs.
func (s *session) noteRun(ran *vitest.Ran) {
	for spec, file := range ran.Files {
		s.noteResult(file)
		if len(file.FilteredOut) == 0 {
			s.ledger.History.Millis[spec] = file.Millis
		}
		if slices.ContainsFunc(ran.Unhandled, func(e testrun.Error) bool { return e.File == spec.File }) {
			s.ledger.History.Failures[spec] = nil
		}
		if _, failed := s.ledger.History.Failures[spec]; failed {
			s.ledger.Entries[spec] = filter(s.ledger.Entries[spec], s.isOutdated)
		}
	}
}

// isOutdated reports whether an entry is known to be of other inputs or code than the present.
func (s *session) isOutdated(e *entry) bool {
	if s.whyNotAgain(e, nil) != "" {
		return true
	}
	for _, id := range e.Loads {
		if m := s.ledger.Modules[s.ledger.Loads[id].Module]; m != nil && s.current[m.Key] && !m.hasCode(s.ledger.Loads[id].Code) {
			return true
		}
	}
	return false
}

func (s *session) noteResult(file *testrun.FileResult) {
	failures := s.ledger.History.Failures
	before, failedBefore := failures[file.Spec]
	// Tests that a filter left out stand as they did.
	names := filter(before, func(name string) bool { return slices.Contains(file.FilteredOut, name) })
	for _, test := range file.Tests {
		if test.State == testrun.Fail {
			names = append(names, test.Name)
		}
	}
	switch {
	case len(file.Errors) > 0:
		failures[file.Spec] = nil
	case len(names) > 0:
		failures[file.Spec] = names
	case failedBefore:
		delete(failures, file.Spec)
		s.workspace.dirty = true
	}
}
