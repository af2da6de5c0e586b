package report

import "github.com/vitest-mcp/vitest-mcp/istanbul"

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
	return istanbul.Summary{
		Lines:      c.Lines.WithoutPct(),
		Statements: c.Statements.WithoutPct(),
		Functions:  c.Functions.WithoutPct(),
		Branches:   c.Branches.WithoutPct(),
	}
}
