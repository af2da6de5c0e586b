package mutation

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/advice"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// Report is the answer to a question about mutants. Every format is a function of it, and its JSON is public.
type Report struct {
	Success bool `json:"success"`
	// Summary is the answer in one sentence.
	Summary string `json:"summary"`
	// Failures are those of the tests that fail with no mutant.
	failure.Failures
	Mutants Counts `json:"mutants"`
	// Unchecked counts the findings of all files. MaxUnchecked is how many the gate allows, if there is one.
	Unchecked    int  `json:"unchecked"`
	MaxUnchecked *int `json:"maxUnchecked,omitempty"`
	// Files are those with a mutant, sorted by path.
	Files []*File           `json:"files"`
	Tests *testreport.Tests `json:"tests,omitempty"`
	// Notes are whole sentences on what was tried, and what was not.
	Notes []string `json:"notes,omitempty"`
	// Omitted says, in a copy that was cut to a budget, what is left out and how to ask for it.
	Omitted string `json:"omitted,omitempty"`
	// Base is the ref that a change is measured against, and MergeBase the commit at which HEAD left it.
	Base       string `json:"base,omitempty"`
	MergeBase  string `json:"mergeBase,omitempty"`
	DurationMs int64  `json:"durationMs,omitempty"`

	// Measurement is what the report was made from.
	Measurement *Measurement `json:"-"`
}

// Counts says what became of some mutants. Killed, TimedOut, Survived, NeverRan and Undecided add up to Total.
type Counts struct {
	Total int `json:"total"`
	// Run counts those that were not answered from the cache. Only the whole report has it.
	Run       *int `json:"run,omitempty"`
	Killed    int  `json:"killed"`
	TimedOut  int  `json:"timedOut,omitempty"`
	Survived  int  `json:"survived"`
	NeverRan  int  `json:"neverRan,omitempty"`
	Undecided int  `json:"undecided,omitempty"`
	// InGaps counts those of the survivors that only restate a gap in coverage.
	InGaps int `json:"inGaps,omitempty"`
}

// Add counts one more mutant.
func (c *Counts) Add(status mutant.Status) {
	c.Total++
	switch status {
	case mutant.Killed:
		c.Killed++
	case mutant.TimedOut:
		c.TimedOut++
	case mutant.Survived:
		c.Survived++
	case mutant.NeverRan:
		c.NeverRan++
	case mutant.Undecided:
		c.Undecided++
	}
}

// Noticed counts the mutants that a test fails or hangs with.
func (c Counts) Noticed() int { return c.Killed + c.TimedOut }

// New groups the survivors into findings. One whose lead is not confirmed counts as undecided: see [mutant.ToConfirm].
func New(m Measurement) *Report {
	r := &Report{Mutants: Counts{Run: &m.Run}, Files: []*File{}, DurationMs: m.Elapsed.Milliseconds(), Measurement: &m}
	advisor := advice.New(m.Root, m.AllTests)
	for _, mutated := range m.Mutated {
		if len(mutated.Mutants) == 0 {
			continue
		}
		file := newFile(&m, mutated, advisor)
		for _, verdict := range file.Mutated.Verdicts {
			r.Mutants.Add(verdict.Status)
		}
		r.Mutants.InGaps += file.Mutants.InGaps
		r.Files, r.Unchecked = append(r.Files, file), r.Unchecked+len(file.Unchecked)
	}
	if m.Outcome != nil {
		r.Tests, r.Failures = new(testreport.NewTests(m.Outcome)), testreport.NewFailures(m.Root, m.Outcome)
	}
	if m.Change != nil {
		r.Base, r.MergeBase = m.Change.Base, m.Change.MergeBase
	}
	r.Notes = slices.Concat(r.notes(), m.Notes, m.ScopeNotes())
	r.judge()
	return r
}

// Limit makes the report fail if it has more than a number of findings.
func (r *Report) Limit(most int) {
	r.MaxUnchecked = &most
	r.judge()
}

func (r *Report) judge() { r.Success, r.Summary = r.Verdict() == gate.Passed, r.summarize() }

// Verdict is how the question ended. Findings beyond the limit fail it even if some mutants are undecided.
func (r *Report) Verdict() gate.Verdict {
	verdict := gate.Decide(r.Tests == nil || r.Tests.OK(), !r.OverLimit())
	if verdict == gate.Passed && (r.unfinished() || r.triedNothing()) {
		return gate.NoAnswer
	}
	return verdict
}

// OverLimit reports whether there are more findings than the gate allows.
func (r *Report) OverLimit() bool { return r.MaxUnchecked != nil && r.Unchecked > *r.MaxUnchecked }

func (r *Report) unfinished() bool { return r.Measurement.CutShort || r.Mutants.Undecided > 0 }

// triedNothing is false for a change with no code to mutate, such as one of docs or types, which no gate should stop.
func (r *Report) triedNothing() bool {
	m := r.Measurement
	isHarmlessChange := m.Change != nil && r.Mutants.Total+len(m.Unmeasured)+len(m.Unreported) == 0
	return r.Mutants.NeverRan == r.Mutants.Total && !isHarmlessChange
}

// Against names the base of a change for a reader. It is empty for any other question.
func (r *Report) Against() string {
	return (&report.Patch{Base: r.Base, MergeBase: r.MergeBase}).Against()
}

// WorstFirst returns the files with the most findings first.
func (r *Report) WorstFirst() []*File {
	return slices.SortedStableFunc(slices.Values(r.Files), func(a, b *File) int {
		return cmp.Compare(len(b.Unchecked)+b.UncheckedOmitted, len(a.Unchecked)+a.UncheckedOmitted)
	})
}
