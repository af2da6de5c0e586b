package report

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// Coverage is the answer to a question about coverage. Every format is a function of it, and its JSON is public.
type Coverage struct {
	Success bool `json:"success"`
	// Summary is the answer in one sentence.
	Summary string `json:"summary"`
	failure.Failures
	// Progress is set by whoever asked the same question before: see [Compare].
	Progress *Progress `json:"progress,omitempty"`
	Totals   Metrics   `json:"totals"`
	// Patch is set for a question about a change, and Baseline for a comparison with an earlier report.
	Patch    *Patch    `json:"patch,omitempty"`
	Baseline *Baseline `json:"baseline,omitempty"`
	// WholeProject is set if, beside Patch, the totals, the files and the thresholds are those of the whole project.
	WholeProject bool `json:"wholeProject,omitempty"`
	// Packages is set for a question that was asked at the top of a monorepo.
	Packages []Package `json:"packages,omitempty"`
	// Files are sorted by path.
	Files               []*File                `json:"files"`
	MeetsThreshold      bool                   `json:"meetsThreshold"`
	ThresholdViolations []thresholds.Violation `json:"thresholdViolations"`
	// Tests is nil when the coverage was read from a file.
	Tests *testreport.Tests `json:"tests,omitempty"`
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
	// OnlyChanged are the changed files that Files lacks, since Vitest leaves them out of the whole project.
	OnlyChanged []*File `json:"-"`
}

// Omitted is what a report that was cut to a budget leaves out.
type Omitted struct {
	// CoveredFiles have nothing uncovered; Files have.
	CoveredFiles        int `json:"coveredFiles,omitempty"`
	Files               int `json:"files,omitempty"`
	Gaps                int `json:"gaps,omitempty"`
	ThresholdViolations int `json:"thresholdViolations,omitempty"`
	// Text says so in words, with the way to ask for it.
	Text string `json:"text"`
}

// NewCoverage counts each file, finds its gaps in its source, and judges the whole.
func NewCoverage(m Measurement) (*Coverage, error) {
	files, err := newFiles(&m)
	if err != nil {
		return nil, err
	}
	c := &Coverage{
		Files:           files,
		Packages:        m.Packages,
		Totals:          totalsOf(files),
		DefaultExcluded: len(m.DefaultExcluded),
		Config:          m.Config,
		Provider:        m.Provider,
		VitestVersion:   m.VitestVersion,
		Command:         m.Command,
		DurationMs:      m.Elapsed.Milliseconds(),
		Measurement:     &m,
	}
	if m.Outcome != nil {
		c.Tests = new(testreport.NewTests(m.Outcome))
		c.Failures = testreport.NewFailures(m.Root, m.Outcome)
	}
	if err := c.addPatch(); err != nil {
		return nil, err
	}
	if m.Earlier != nil {
		c.Baseline = newBaseline(m.Earlier, files, m.hasSource)
	}
	c.Notes = slices.Concat(patchNotes(m.Changed(), c.Patch), baselineNotes(c.Baseline), measurementNotes(&m, files))
	c.ThresholdViolations = c.missedThresholds()
	c.MeetsThreshold = len(c.ThresholdViolations) == 0
	c.Success = c.Verdict() == gate.Passed
	c.Summary = summarize(c)
	return c, nil
}

func (c *Coverage) addPatch() (err error) {
	m, files := c.Measurement.Changed(), c.Files
	if m.Change == nil {
		return nil
	}
	m.Change = m.WithoutRespacedLines()
	if c.WholeProject = c.Measurement.OfChange != nil; c.WholeProject {
		if files, err = newFiles(m); err != nil {
			return err
		}
		c.OnlyChanged = sets.Filter(files, func(f *File) bool { return fileAt(c.Files, f.Path) == nil })
		c.DefaultExcluded = len(m.DefaultExcluded)
	}
	c.Patch, err = newPatch(m, files)
	return err
}

// missedThresholds never returns nil, which JSON would show as null.
func (c *Coverage) missedThresholds() []thresholds.Violation {
	m, missed := c.Measurement, []thresholds.Violation{}
	if c.Patch != nil {
		missed = append(missed, gate.Patch(m.Changed().PatchLimits, c.Patch.counts())...)
	}
	if c.Baseline != nil && m.Earlier.FailOnDecrease {
		missed = append(missed, gate.Baseline(c.Baseline.Totals.summary(), c.Totals.summary())...)
	}
	summaries := make(map[string]istanbul.Summary, len(c.Files))
	for _, file := range c.Files {
		summaries[file.Path] = file.summary()
	}
	missed = append(missed, thresholds.Check(m.Rules, summaries)...)
	for _, p := range m.Packages {
		missed = append(missed, thresholds.Check(p.rules, p.summaries)...)
	}
	return missed
}

// Verdict says whether the tests passed and the thresholds were met.
func (c *Coverage) Verdict() gate.Verdict {
	return gate.Decide(c.Tests == nil || c.Tests.OK(), c.MeetsThreshold)
}

// Judged reports whether any threshold applied.
func (c *Coverage) Judged() bool {
	m := c.Measurement
	return c.Patch != nil && len(m.Changed().PatchLimits) > 0 ||
		c.Baseline != nil && m.Earlier.FailOnDecrease ||
		m.anyRule(func(rule thresholds.Rule) bool { return len(rule.Limits) > 0 })
}

// Unreached reports whether there is code to cover, and no test loads any of it.
func (c *Coverage) Unreached() bool { return c.Totals.Uncovered() > 0 && noneReached(c.Files) }

// Source reads a source file of the project. A report keeps none, so that its size depends on its gaps alone.
func (c *Coverage) Source(path string) (*gaps.Source, error) { return c.Measurement.source(path) }

// WorstFirst returns the files by what tests would gain in them, the most first, and then by their share of covered
// lines. The gain is measured as that of a gap is.
func (c *Coverage) WorstFirst() []*File {
	return slices.SortedStableFunc(slices.Values(c.Files), func(a, b *File) int {
		return cmp.Or(cmp.Compare(b.Uncovered(), a.Uncovered()), cmp.Compare(a.Lines.Pct, b.Lines.Pct))
	})
}
