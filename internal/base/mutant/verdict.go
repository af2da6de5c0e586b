package mutant

// Status is what became of a mutant.
type Status uint8

// The statuses of a mutant.
const (
	// Undecided is a mutant that has not been tried, or that the tests cannot decide.
	Undecided Status = iota
	// Killed is a mutant with which a test fails, or its worker dies.
	Killed
	// TimedOut is a mutant with which a test does not end. It counts as killed.
	TimedOut
	// Survived is a mutant that tests reach, and pass with.
	Survived
	// NeverRan is a mutant in code that no test reaches: a gap in coverage.
	NeverRan
)

// Test names a test.
type Test struct {
	// File is relative to the project's root, with forward slashes.
	File string
	// Name is empty if the file failed as a whole.
	Name string
}

// Verdict is what the tests make of a mutant. The zero Verdict is undecided.
type Verdict struct {
	Status Status
	// KilledBy is set for a mutant that was killed or timed out.
	KilledBy Test
	// RunBy are the test files that reach the mutant, named as in [Test]. For a survivor it has them all.
	RunBy []string
	// Confirmed is set once a survivor has also survived in fresh workers.
	Confirmed bool
	// Reason says why a mutant stays undecided, if that is not for lack of time, as a phrase such as
	// "only failing tests run it".
	Reason string
}
