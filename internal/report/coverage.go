package report

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// Coverage is the answer to a question about coverage. Every format is a function of it, and its JSON is public.
type Coverage struct {
	Success bool `json:"success"`
	// Summary is the answer in one sentence.
	Summary string `json:"summary"`
	Failures
	// Progress is set by whoever asked the same question before: see [Compare].
	Progress *Progress `json:"progress,omitempty"`
	Totals   Metrics   `json:"totals"`
	// Patch is set for a question about a change, and Baseline for a comparison with an earlier report.
	Patch    *Patch    `json:"patch,omitempty"`
	Baseline *Baseline `json:"baseline,omitempty"`
	// Files are sorted by path.
	Files               []*File                `json:"files"`
	MeetsThreshold      bool                   `json:"meetsThreshold"`
	ThresholdViolations []thresholds.Violation `json:"thresholdViolations"`
	// Tests is nil when the coverage was read from a file.
	Tests *Tests `json:"tests,omitempty"`
	// Notes are whole sentences on what was measured and judged.
	Notes []string `json:"notes,omitempty"`
	// Omitted is set in a copy that was cut to a budget.
	Omitted *Omitted `json:"omitted,omitempty"`

	// DefaultExcluded counts the files under the target that the default excludes left out.
	DefaultExcluded int    `json:"defaultExcluded,omitempty"`
	Config          string `json:"config,omitempty"`
	Provider        string `json:"provider,omitempty"`
	VitestVersion   string `json:"vitestVersion,omitempty"`
	Command         string `json:"command,omitempty"`
	DurationMs      int64  `json:"durationMs,omitempty"`

	// Measurement is what the report was made from.
	Measurement *Measurement `json:"-"`
}

// Metrics holds a count for each metric.
type Metrics struct {
	Lines      Count `json:"lines"`
	Statements Count `json:"statements"`
	Functions  Count `json:"functions"`
	Branches   Count `json:"branches"`
}

// Count is an [istanbul.Count] with its percentage.
type Count struct {
	Covered int     `json:"covered"`
	Total   int     `json:"total"`
	Pct     float64 `json:"pct"`
}

// NewCount adds the percentage to a count.
func NewCount(c istanbul.Count) Count { return Count{c.Covered, c.Total, c.Pct()} }

// WithoutPct returns the count without its percentage.
func (c Count) WithoutPct() istanbul.Count { return istanbul.Count{Covered: c.Covered, Total: c.Total} }

// NewMetrics adds the percentages to a summary.
func NewMetrics(s istanbul.Summary) Metrics {
	return Metrics{NewCount(s.Lines), NewCount(s.Statements), NewCount(s.Functions), NewCount(s.Branches)}
}

// Of returns the count of one metric.
func (c Metrics) Of(metric istanbul.Metric) Count { return NewCount(c.summary().Of(metric)) }

// Uncovered sums what is not covered over all metrics.
func (c Metrics) Uncovered() int { return c.all().Uncovered() }

func (c Metrics) all() istanbul.Count {
	s := c.summary()
	return s.Lines.Add(s.Statements).Add(s.Functions).Add(s.Branches)
}

func (c Metrics) summary() istanbul.Summary {
	return istanbul.Summary{Lines: c.Lines.WithoutPct(), Statements: c.Statements.WithoutPct(), Functions: c.Functions.WithoutPct(), Branches: c.Branches.WithoutPct()}
}

// Verdict is how a question ended. Its value is the exit code.
type Verdict int

// The verdicts. A failed test goes ahead of a missed threshold.
const (
	Passed          Verdict = 0
	TestsFailed     Verdict = 1
	ThresholdMissed Verdict = 3
)

// NewCoverage counts each file, finds its gaps in its source, and judges the whole.
func NewCoverage(m Measurement) (*Coverage, error) {
	c := &Coverage{
		Files:               make([]*File, len(m.Files)),
		ThresholdViolations: []thresholds.Violation{},
		DefaultExcluded:     len(m.DefaultExcluded),
		Config:              m.Config,
		Provider:            m.Provider,
		VitestVersion:       m.VitestVersion,
		Command:             m.Command,
		DurationMs:          m.Elapsed.Milliseconds(),
		Measurement:         &m,
	}
	if err := c.measureFiles(); err != nil {
		return nil, err
	}
	if m.Outcome != nil {
		c.addOutcome(m.Outcome)
	}
	var totals istanbul.Summary
	summaries := make(map[string]istanbul.Summary, len(c.Files))
	for _, file := range c.Files {
		summaries[file.Path] = file.summary()
		totals = totals.Add(file.summary())
	}
	c.Totals = NewMetrics(totals)
	if err := c.addPatch(); err != nil {
		return nil, err
	}
	c.addBaseline()
	c.Notes = slices.Concat(c.Patch.notes(), c.Baseline.notes(), c.notes())
	c.Conclude(slices.Concat(c.patchViolations(), c.baselineViolations(), thresholds.Check(m.Rules, summaries))...)
	return c, nil
}

func (c *Coverage) measureFiles() error {
	layout, calls := newTestLayout(c.Measurement.AllTests), &testCalls{root: c.Measurement.Root}
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(c.Files))
	for worker := range workers {
		group.Go(func() (err error) {
			for i := worker; i < len(c.Files) && err == nil; i += workers {
				c.Files[i], err = c.newFile(c.Measurement.Files[i], layout, calls)
			}
			return err
		})
	}
	return group.Wait()
}

func (c *Coverage) addOutcome(outcome *testrun.Outcome) {
	c.Tests = new(NewTests(outcome))
	if outcome.Failed() {
		c.Failures = NewFailures(c.Measurement.Root, outcome.Files, outcome.Unhandled)
	}
}

// Conclude adds missed thresholds, and brings the verdict and the summary up to date.
func (c *Coverage) Conclude(missed ...thresholds.Violation) {
	c.ThresholdViolations = append(c.ThresholdViolations, missed...)
	c.MeetsThreshold = len(c.ThresholdViolations) == 0
	c.Success = c.Verdict() == Passed
	c.Summary = c.sentence()
}

// Verdict says whether the tests passed and the thresholds were met.
func (c *Coverage) Verdict() Verdict {
	switch {
	case c.Tests != nil && !c.Tests.OK():
		return TestsFailed
	case !c.MeetsThreshold:
		return ThresholdMissed
	}
	return Passed
}

// WorstFirst returns the files by their share of covered lines, lowest first, and then by how much is uncovered.
func (c *Coverage) WorstFirst() []*File {
	return slices.SortedStableFunc(slices.Values(c.Files), func(a, b *File) int {
		return cmp.Or(cmp.Compare(a.Lines.Pct, b.Lines.Pct), cmp.Compare(b.Uncovered(), a.Uncovered()))
	})
}
