package istanbul

import (
	"cmp"
	"slices"
)

// Metric is one of the four things that coverage counts.
type Metric string

// The metrics, under the names that Vitest's config uses.
const (
	Lines      Metric = "lines"
	Statements Metric = "statements"
	Functions  Metric = "functions"
	Branches   Metric = "branches"
)

// Metrics lists every metric.
func Metrics() []Metric { return []Metric{Lines, Statements, Functions, Branches} }

// Count is how many of something are covered.
type Count struct{ Covered, Total int }

// Pct is the covered share, rounded down to two decimals. Nothing to cover is 100.
func (c Count) Pct() float64 {
	if c.Total == 0 {
		return 100
	}
	return float64(int64(c.Covered)*10000/int64(c.Total)) / 100
}

// Uncovered is how many are not covered.
func (c Count) Uncovered() int { return c.Total - c.Covered }

// Add returns the sum of two counts.
func (c Count) Add(other Count) Count { return Count{c.Covered + other.Covered, c.Total + other.Total} }

func (c *Count) tally(covered bool) {
	c.Total++
	if covered {
		c.Covered++
	}
}

// Summary holds a count for each metric.
type Summary struct{ Lines, Statements, Functions, Branches Count }

// Of returns the count of one metric, or the zero Count for a name that is none.
func (s Summary) Of(metric Metric) Count {
	switch metric {
	case Lines:
		return s.Lines
	case Statements:
		return s.Statements
	case Functions:
		return s.Functions
	case Branches:
		return s.Branches
	}
	return Count{}
}

// Add returns the sum of two summaries.
func (s Summary) Add(other Summary) Summary {
	return Summary{
		Lines:      s.Lines.Add(other.Lines),
		Statements: s.Statements.Add(other.Statements),
		Functions:  s.Functions.Add(other.Functions),
		Branches:   s.Branches.Add(other.Branches),
	}
}

// Summary counts the file's lines, statements, functions and branch arms.
func (f *File) Summary() Summary {
	var s Summary
	for _, line := range f.LineHits() {
		s.Lines.tally(line.Covered())
	}
	for _, statement := range f.Statements {
		s.Statements.tally(statement.Covered())
	}
	for _, function := range f.Functions {
		s.Functions.tally(function.Covered())
	}
	for _, branch := range f.Branches {
		for _, arm := range branch.Arms {
			s.Branches.tally(arm.Covered())
		}
	}
	return s
}

// LineHit is a line on which a statement starts, with the largest count of those that do.
type LineHit struct {
	Line int
	Hits int64
}

// Covered reports whether a statement that starts on the line ran.
func (l LineHit) Covered() bool { return l.Hits != 0 }

// LineHits returns the lines that count for coverage, in ascending order.
func (f *File) LineHits() []LineHit {
	lines := make([]LineHit, len(f.Statements))
	for i, statement := range f.Statements {
		lines[i] = LineHit{statement.Start.Line, statement.Hits}
	}
	slices.SortFunc(lines, func(a, b LineHit) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(b.Hits, a.Hits))
	})
	return slices.CompactFunc(lines, func(a, b LineHit) bool { return a.Line == b.Line })
}

// UncoveredLines returns the runs of uncovered lines, each as its first and last line.
// A run ends at a covered line only, so it may span lines that do not count.
func (f *File) UncoveredLines() [][2]int {
	runs := [][2]int{}
	open := false
	for _, line := range f.LineHits() {
		switch {
		case line.Covered():
		case open:
			runs[len(runs)-1][1] = line.Line
		default:
			runs = append(runs, [2]int{line.Line, line.Line})
		}
		open = !line.Covered()
	}
	return runs
}
