package report

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// BaselineScope is the scope of the threshold that an earlier report sets.
const BaselineScope = "baseline"

// Earlier is coverage from before a change.
type Earlier struct {
	Files []*istanbul.File
	// Change leads from the source that Files were made from to today's. It may be nil.
	Change *gitdiff.Change
	// FailOnDecrease makes each of its totals a threshold.
	FailOnDecrease bool
}

// Baseline compares the coverage with an earlier report.
type Baseline struct {
	Totals Metrics `json:"totals"`
	// Files are those whose counts differ, or that lost coverage, sorted by path.
	Files []*BaselineFile `json:"files"`
	// LostLines counts the lines that were covered, are not changed, and are covered no more.
	LostLines int `json:"lostLines"`
	// NotCompared are files whose lines could not be paired with the earlier ones.
	NotCompared []string `json:"notCompared,omitempty"`
	// Dropped are files that only the earlier report has, though they still exist.
	Dropped []string `json:"dropped,omitempty"`
}

// BaselineFile is one file, before and after.
type BaselineFile struct {
	Path string `json:"path"`
	// Before is nil for a new file.
	Before *Metrics `json:"before,omitempty"`
	After  Metrics  `json:"after"`
	// LostLines are runs of today's lines, which may span lines with no code.
	LostLines [][2]int `json:"lostLines,omitempty"`
}

func (c *Coverage) addBaseline() {
	earlier := c.Measurement.Earlier
	if earlier == nil {
		return
	}
	c.Baseline = &Baseline{Files: []*BaselineFile{}}
	var totals istanbul.Summary
	unpaired := make(map[string]*istanbul.File, len(earlier.Files))
	for _, file := range earlier.Files {
		totals, unpaired[file.Path] = totals.Add(file.Summary()), file
	}
	c.Baseline.Totals = NewMetrics(totals)
	for _, file := range c.Files {
		changed := earlier.changeTo(file.Path)
		oldPath := file.Path
		if unpaired[changed.OldPath] != nil {
			oldPath = changed.OldPath
		}
		c.Baseline.compare(unpaired[oldPath], file, changed)
		delete(unpaired, oldPath)
	}
	for _, file := range earlier.Files {
		if unpaired[file.Path] == nil {
			continue
		}
		if _, err := c.Source(file.Path); err == nil {
			c.Baseline.Dropped = append(c.Baseline.Dropped, file.Path)
		}
	}
}

func (e *Earlier) changeTo(path string) *gitdiff.File {
	if e.Change != nil && e.Change.Find(path) != nil {
		return e.Change.Find(path)
	}
	return &gitdiff.File{Path: path}
}

func (b *Baseline) compare(before *istanbul.File, after *File, changed *gitdiff.File) {
	entry := &BaselineFile{Path: after.Path, After: after.Metrics}
	if before != nil {
		entry.Before = new(NewMetrics(before.Summary()))
		old, today := before.LineHits(), after.Coverage.LineHits()
		covered, paired := pairLines(old, today, changed)
		if !paired || changed.Whole { // the earlier report may be from after the change
			covered, paired = pairLines(old, today, &gitdiff.File{})
		}
		if paired {
			b.addLost(entry, today, covered)
		} else {
			b.NotCompared = append(b.NotCompared, after.Path)
		}
	}
	if entry.Before == nil && after.Statements.Total > 0 || entry.Before != nil && *entry.Before != entry.After || len(entry.LostLines) > 0 {
		b.Files = append(b.Files, entry)
	}
}

// pairLines returns, for each of today's lines, whether it is unchanged and was covered. It fails if too many
// unchanged lines did not count before; a few may not have, since an edit can turn its neighbour into a statement.
func pairLines(old, today []istanbul.LineHit, changed *gitdiff.File) (wasCovered []bool, paired bool) {
	wasCovered = make([]bool, len(today))
	strays := 0
	for i, line := range today {
		if changed.Touches(line.Line) {
			continue
		}
		at, found := slices.BinarySearchFunc(old, changed.OldLine(line.Line), func(hit istanbul.LineHit, number int) int { return hit.Line - number })
		if found {
			wasCovered[i] = old[at].Covered()
		} else {
			strays++
		}
	}
	return wasCovered, strays <= changed.Hunks() && (changed.Hunks() > 0 || len(old) == len(today))
}

func (b *Baseline) addLost(entry *BaselineFile, today []istanbul.LineHit, wasCovered []bool) {
	inRun := false
	for i, line := range today {
		lost := wasCovered[i] && !line.Covered()
		switch {
		case lost && inRun:
			entry.LostLines[len(entry.LostLines)-1][1] = line.Line
		case lost:
			entry.LostLines = append(entry.LostLines, [2]int{line.Line, line.Line})
		}
		if inRun = lost; lost {
			b.LostLines++
		}
	}
}

func (c *Coverage) baselineViolations() []thresholds.Violation {
	if c.Baseline == nil || !c.Measurement.Earlier.FailOnDecrease {
		return nil
	}
	var missed []thresholds.Violation
	for _, metric := range istanbul.Metrics() {
		if violation, isMissed := thresholds.Judge(metric, c.Baseline.Totals.Of(metric).Pct, c.Totals.Of(metric).WithoutPct()); isMissed {
			violation.Scope = BaselineScope
			missed = append(missed, violation)
		}
	}
	return missed
}

func (b *Baseline) notes() []string {
	if b == nil {
		return nil
	}
	var notes []string
	if len(b.NotCompared) > 0 {
		notes = append(notes, "Not compared line by line, since the baseline was made from other source: "+someOf(b.NotCompared)+
			". Name the baseline's commit with --base.")
	}
	if len(b.Dropped) > 0 {
		notes = append(notes, "In the baseline and still in the project, but no longer measured: "+someOf(b.Dropped)+".")
	}
	return notes
}
