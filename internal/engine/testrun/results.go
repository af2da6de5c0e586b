// Package testrun holds the results of tests as plain values, so that reports need not import the driver.
package testrun

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Spec is one test file in one project. A file that two projects include is two specs.
type Spec struct {
	Project string `json:"project"` // empty when the project has no name
	File    string `json:"file"`    // absolute, with forward slashes
}

// Compare orders specs by file, then by project.
func (s Spec) Compare(other Spec) int {
	return cmp.Or(cmp.Compare(s.File, other.File), cmp.Compare(s.Project, other.Project))
}

// State is Vitest's own word for where a test stands.
type State string

// The states of a test. The last three are those of a test that has not ended.
const (
	Pass    State = "pass"
	Fail    State = "fail"
	Skip    State = "skip"
	Todo    State = "todo"
	Running State = "run"
	Only    State = "only"
	Queued  State = "queued"
)

// FileResult is what running one spec gave.
type FileResult struct {
	Spec
	// Tests leaves out the tests that a name filter left out.
	Tests []Test `json:"tests"`
	// Errors belong to no single test: the file did not load, or a suite's hook failed.
	Errors []Error `json:"errors,omitempty"`
	// Logs are collected on request only.
	Logs []Log `json:"logs,omitempty"`
	// LogsDropped counts the bytes of output that the driver did not pass on.
	LogsDropped int64 `json:"logsDropped,omitempty"`
	// FilteredOut holds the full names of the tests that a name filter left out.
	FilteredOut []string `json:"filteredOut,omitempty"`
	// LinesWithoutTest are those of the lines that were asked for which lie in no test or suite.
	LinesWithoutTest []int `json:"linesWithoutTest,omitempty"`
	// Looks are collected on request only.
	Looks []Look `json:"looks,omitempty"`
	// Overlaid are the files for which Vite had been given other text by the time that this one ended.
	Overlaid []string `json:"overlaid,omitempty"`
	// Millis is the time from the file's first import to its last hook.
	Millis float64 `json:"millis"`
}

// Failed reports whether the file did not load, or a hook or a test in it failed.
func (r *FileResult) Failed() bool {
	return len(r.Errors) > 0 || slices.ContainsFunc(r.Tests, func(t Test) bool { return t.State == Fail })
}

// WithErrors returns a copy in which change has been called on each error. The test is nil for an error outside any.
// A result may be shared with whoever watches the run, so it is never changed in place.
func (r *FileResult) WithErrors(change func(*Test, *Error)) *FileResult {
	changed := func(test *Test, errs []Error) []Error {
		errs = slices.Clone(errs)
		for i := range errs {
			change(test, &errs[i])
		}
		return errs
	}
	file := *r
	file.Errors, file.Tests = changed(nil, r.Errors), slices.Clone(r.Tests)
	for i := range file.Tests {
		file.Tests[i].Errors = changed(&r.Tests[i], r.Tests[i].Errors)
	}
	return &file
}

// Test is one test case.
type Test struct {
	ID     string  `json:"id"`
	Name   string  `json:"name"` // the suites' names and its own, joined by " > "
	State  State   `json:"state"`
	Errors []Error `json:"errors,omitempty"`
	Millis float64 `json:"millis,omitzero"`
	// Line is where it is declared, if Vitest was asked to find out.
	Line int `json:"line,omitzero"`
	// Retries counts the tries that failed before the last.
	Retries int `json:"retries,omitzero"`
}

// Error is something that a test, a hook or a module threw. Its text may hold colour codes.
type Error struct {
	Name    string `json:"name"`
	Message string `json:"message"`
	// Fields are its own properties, such as a status.
	Fields []Field `json:"fields,omitempty"`
	// Diff is Vitest's own. Expected and Actual are the two values as Vitest prints them.
	Diff     string `json:"diff,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	// Stack is source-mapped, innermost frame first.
	Stack []Frame `json:"stack,omitempty"`
	Cause *Error  `json:"cause,omitempty"`
	// Suite is the full name of the suite whose hook failed.
	Suite string `json:"suite,omitempty"`
	// Kind and File are set on an unhandled error: "Unhandled Rejection", say, and the test file that was running.
	Kind string `json:"kind,omitempty"`
	File string `json:"file,omitempty"`

	// Old is set if the last answer had the same failure.
	Old bool `json:"-"`
	// Edits are the uncommitted lines that the test ran, the likeliest cause first.
	Edits []Edit `json:"-"`
}

// Field is a property of an error, with its value as Node prints it.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Edit is an uncommitted line. One that was added has no Was, and where code was only removed there is no Code.
type Edit struct {
	File      string
	Line      int
	Code, Was string
}

// Unfinished is a test that was running when its run was cut short. Outside any test or suite it has no Name.
type Unfinished struct {
	Spec
	Name string
	// For is how long it had been running, and Timeout how long Vitest allows it, if there is a limit.
	For, Timeout time.Duration
}

// Frame is a position in a stack. Line and Column count from 1.
type Frame struct {
	File     string `json:"file"` // absolute, with forward slashes
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Function string `json:"function,omitempty"`
}

// Log is something that a test file printed.
type Log struct {
	TestID string `json:"testId,omitempty"` // empty outside any test
	Stream string `json:"stream"`           // "stdout" or "stderr"
	Text   string `json:"text"`
	Count  int    `json:"count"` // how often this test printed this text
}

// Obstacle is what keeps a test file from being reused.
type Obstacle struct {
	// Cause is a clause, such as "it connects to localhost:5432". Cure, if there is one, says what to do.
	Cause, Cure string
}

// Commonest returns each of the obstacles once, the most frequent first.
func Commonest(obstacles []Obstacle) []Obstacle {
	counts := map[Obstacle]int{}
	for _, obstacle := range obstacles {
		counts[obstacle]++
	}
	return slices.SortedFunc(maps.Keys(counts), func(a, b Obstacle) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.Cause, b.Cause))
	})
}

// Outcome is the result of a set of specs.
type Outcome struct {
	Files     []*FileResult
	Unhandled []Error
	// Ran and Reused count the Files that really ran and those that came from the cache.
	Ran, Reused int
	// Vouched counts those of the reused ones that hold only because the user vouches for their outside world.
	Vouched int
	// Verified counts those that ran only to be compared with their records.
	Verified int
	// NotKept has an entry for each that ran, and that will run again whatever its result.
	NotKept   []Obstacle
	Snapshots Snapshots
	// Mended counts the failures of the last answer that are gone, and Folding says how to show those that are not.
	Mended  int
	Folding Folding
	// Repeats is how often the tests ran, if more than once. Varying are those that failed in some runs only.
	Repeats int
	Varying []Varying
	// Probes are what the Looks of the Files refer to.
	Probes []Probe
}

// Snapshots counts what an explicit run has saved.
type Snapshots struct {
	Added   int `json:"added"`
	Updated int `json:"updated"`
	Removed int `json:"removed"`
}

// Add takes in other counts.
func (s *Snapshots) Add(other Snapshots) {
	s.Added, s.Updated, s.Removed = s.Added+other.Added, s.Updated+other.Updated, s.Removed+other.Removed
}

// Add takes in another outcome, and keeps the files in order.
func (o *Outcome) Add(other *Outcome) {
	o.Files = append(o.Files, other.Files...)
	slices.SortStableFunc(o.Files, func(a, b *FileResult) int { return a.Compare(b.Spec) })
	o.Unhandled = append(o.Unhandled, other.Unhandled...)
	o.Vouched, o.NotKept = o.Vouched+other.Vouched, append(o.NotKept, other.NotKept...)
	o.Ran += other.Ran
	o.Verified += other.Verified
	o.Reused += other.Reused
	o.Snapshots.Add(other.Snapshots)
	o.Mended, o.Folding = o.Mended+other.Mended, max(o.Folding, other.Folding)
	o.Repeats, o.Varying = max(o.Repeats, other.Repeats), append(o.Varying, other.Varying...)
}

// Failed reports whether any file failed, or an error went unhandled.
func (o *Outcome) Failed() bool {
	return len(o.Unhandled) > 0 || slices.ContainsFunc(o.Files, (*FileResult).Failed)
}
