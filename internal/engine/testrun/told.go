package testrun

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Folding says when a failure that the last answer had too is given a single line.
type Folding int

// The kinds of folding.
const (
	FoldNever Folding = iota
	// FoldBesideNew folds them only if there is a new failure, which they would bury.
	FoldBesideNew
	FoldAlways
)

// Told is the failures that a reader has been told of, as the latest answer about each test file gave them.
type Told struct {
	Files map[Spec][]ToldFailure
	// Unhandled holds digests of errors.
	Unhandled []uint64
}

// ToldFailure is one error. It has no Test if it arose outside any.
type ToldFailure struct {
	Test  string
	Error uint64
}

// Equal reports whether both hold the same failures.
func (t Told) Equal(other Told) bool {
	return maps.EqualFunc(t.Files, other.Files, slices.Equal) && slices.Equal(t.Unhandled, other.Unhandled)
}

// digest leaves out the stack, whose lines move with any edit.
func (e *Error) digest() uint64 {
	text := e.Suite + "\x00" + e.Name + "\x00" + e.Message + "\x00" + e.Diff
	if e.Cause != nil {
		return xxhash.Sum64String(text) ^ e.Cause.digest()
	}
	return xxhash.Sum64String(text)
}

// Compare marks the errors of an outcome that are old, and counts what is mended. A test that fails in another way
// than it did is new. It returns what the reader will have been told with this outcome.
func (t Told) Compare(outcome *Outcome) Told {
	next := Told{Files: map[Spec][]ToldFailure{}}
	maps.Copy(next.Files, t.Files)
	for i, file := range outcome.Files {
		before := t.Files[file.Spec]
		if before == nil && !file.Failed() {
			continue
		}
		// Tests that a filter left out stand as they did.
		var now []ToldFailure
		for _, failure := range before {
			if slices.Contains(file.FilteredOut, failure.Test) {
				now = append(now, failure)
			}
		}
		outcome.Files[i] = file.WithErrors(func(test *Test, err *Error) {
			failure := ToldFailure{Error: err.digest()}
			if test != nil {
				failure.Test = test.Name
			}
			err.Old, now = slices.Contains(before, failure), append(now, failure)
		})
		outcome.Mended += countMended(before, file)
		if next.Files[file.Spec] = now; now == nil {
			delete(next.Files, file.Spec)
		}
	}
	for i := range outcome.Unhandled {
		err := &outcome.Unhandled[i]
		err.Old, next.Unhandled = slices.Contains(t.Unhandled, err.digest()), append(next.Unhandled, err.digest())
	}
	return next
}

// countMended counts the tests that failed and now pass. One that is skipped or gone is not mended.
func countMended(before []ToldFailure, file *FileResult) int {
	passes := map[string]bool{"": len(file.Errors) == 0 && len(file.FilteredOut) == 0}
	for _, test := range file.Tests {
		others, hasOthers := passes[test.Name]
		passes[test.Name] = test.State == Pass && (others || !hasOthers)
	}
	mended := map[string]bool{}
	for _, failure := range before {
		if passes[failure.Test] {
			mended[failure.Test] = true
		}
	}
	return len(mended)
}
