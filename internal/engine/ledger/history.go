package ledger

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
)

// History is what earlier runs have taught. No result is ever taken from it.
type History struct {
	// Failures are the tests that failed when their file last ran. A file that failed as a whole has no names.
	Failures map[testrun.Spec][]string
	// Told is what the last command to end has reported. A process that stays has a reader, and a Told, of its own.
	Told   testrun.Told
	Millis map[testrun.Spec]float64
	// NotKept says why a test file's last run could not be kept, whatever its result.
	NotKept map[testrun.Spec]testrun.Obstacle
	// Clashes is set once a test file has failed beside the worker that we add, and may have failed because of it.
	Clashes bool
}

// Note takes in a test file's result, run or reused, and reports whether that changed the failures.
func (h *History) Note(file *testrun.FileResult, leftErrorUnhandled bool) bool {
	before, failedBefore := h.Failures[file.Spec]
	if len(file.FilteredOut) == 0 {
		h.Millis[file.Spec] = file.Millis
	}
	// Tests that a filter left out stand as they did.
	names := sets.Filter(before, func(name string) bool { return slices.Contains(file.FilteredOut, name) })
	for _, test := range file.Tests {
		if test.State == testrun.Fail {
			names = append(names, test.Name)
		}
	}
	switch {
	case len(file.Errors) > 0 || leftErrorUnhandled:
		h.Failures[file.Spec] = nil
	case len(names) > 0:
		h.Failures[file.Spec] = names
	default:
		delete(h.Failures, file.Spec)
		return failedBefore
	}
	return true
}
