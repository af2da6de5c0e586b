package report

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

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

// newBaseline compares today's files with the earlier ones. exists reports whether a source file is still there.
func newBaseline(earlier *Earlier, files []*File, exists func(path string) bool) *Baseline {
	baseline := &Baseline{Files: []*BaselineFile{}}
	var totals istanbul.Summary
	unpaired := make(map[string]*istanbul.File, len(earlier.Files))
	for _, file := range earlier.Files {
		totals, unpaired[file.Path] = totals.Add(file.Summary()), file
	}
	baseline.Totals = NewMetrics(totals)
	for _, file := range files {
		changed := changeTo(earlier.Change, file.Path)
		oldPath := file.Path
		if unpaired[changed.OldPath] != nil {
			oldPath = changed.OldPath
		}
		baseline.compare(unpaired[oldPath], file, changed)
		delete(unpaired, oldPath)
	}
	for _, file := range earlier.Files {
		if unpaired[file.Path] != nil && exists(file.Path) {
			baseline.Dropped = append(baseline.Dropped, file.Path)
		}
	}
	return baseline
}

// changeTo returns an empty change for a file that is not known to have changed.
func changeTo(change *gitdiff.Change, path string) *gitdiff.File {
	if change != nil && change.Find(path) != nil {
		return change.Find(path)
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
	isNew := entry.Before == nil && after.Statements.Total > 0
	differs := entry.Before != nil && *entry.Before != entry.After
	if isNew || differs || len(entry.LostLines) > 0 {
		b.Files = append(b.Files, entry)
	}
}

// pairLines returns, for each of today's lines, whether it is unchanged and was covered. It fails if too many
// unchanged lines are missing from the old coverage. One for each hunk may be, since an edit can turn the line next
// to it into a statement.
func pairLines(old, today []istanbul.LineHit, changed *gitdiff.File) (wasCovered []bool, paired bool) {
	wasCovered = make([]bool, len(today))
	unmatched := 0
	for i, line := range today {
		if changed.Touches(line.Line) {
			continue
		}
		at, found := slices.BinarySearchFunc(old, changed.OldLine(line.Line),
			func(hit istanbul.LineHit, number int) int { return hit.Line - number })
		if found {
			wasCovered[i] = old[at].Covered()
		} else {
			unmatched++
		}
	}
	return wasCovered, unmatched <= changed.Hunks() && (changed.Hunks() > 0 || len(old) == len(today))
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
