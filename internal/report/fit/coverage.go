package fit

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
)

// Room is what a coverage report must fit.
type Room struct {
	// Bytes bounds what Size returns for the report.
	Bytes int
	Size  func(*report.Coverage) int
	// MaxFiles is the most files to list, or 0 for as many as fit.
	MaxFiles int
}

// Coverage returns a copy that fits the room, with the worst files first and without the fully covered ones.
// Failures have first claim on the room, then missed thresholds, then the change, then files and their gaps.
func Coverage(c *report.Coverage, room Room) *report.Coverage {
	if c.Patch != nil {
		return coverageOfChange(c, room)
	}
	cut := newCoverageCut(c, room.Bytes)
	contents := make([]fileContent, len(cut.files))
	for i, file := range cut.files {
		contents[i] = fileContent{len(file.UncoveredLines), len(file.Gaps)}
	}
	size := func(keep selection) int { return room.Size(cut.apply(keep)) }
	return cut.apply(choose(contents, room, size))
}

// WithoutGaps returns a copy that holds counts and uncovered lines only.
func WithoutGaps(c *report.Coverage) *report.Coverage {
	short := *c
	short.Files = make([]*report.File, len(c.Files))
	for i, file := range c.Files {
		short.Files[i] = new(*file)
		short.Files[i].Gaps = nil
	}
	if c.Patch != nil {
		short.Patch = new(*c.Patch)
		short.Patch.Files = make([]*report.PatchFile, len(c.Patch.Files))
		for i, file := range c.Patch.Files {
			short.Patch.Files[i] = new(*file)
			short.Patch.Files[i].Gaps = nil
		}
	}
	return &short
}

// coverageCut makes the report for any selection.
type coverageCut struct {
	base              report.Coverage // with all but its files cut to size
	violationsOmitted int
	files             []*report.File // those with something uncovered, worst first
	gapCount          int
	// gapOwners has the index of the file of each gap in the first rankedFiles files, the largest gap first.
	gapOwners   []int
	rankedFiles int
}

func newCoverageCut(c *report.Coverage, limit int) *coverageCut {
	cut := &coverageCut{base: *c}
	cut.base.Packages = nil // A reply has no room for them, and its notes name the first.
	cut.base.Command = budget.Cut(c.Command, limit/24)
	cut.base.ThresholdViolations = budget.Items(c.ThresholdViolations, limit/8)
	cut.violationsOmitted = len(c.ThresholdViolations) - len(cut.base.ThresholdViolations)
	frame := cut.base
	frame.Failures, frame.Files, frame.Patch = failure.Failures{}, nil, nil
	cut.base.Failures = Failures(c.Failures, limit-budget.JSONSize(frame)-limit/8)
	for _, file := range c.WorstFirst() {
		if file.Uncovered() > 0 {
			cut.files = append(cut.files, file)
			cut.gapCount += len(file.Gaps)
		}
	}
	return cut
}

// gapsPerFile shares out the selected number of gaps, so that the largest of all the listed files are kept.
func (c *coverageCut) gapsPerFile(keep selection) []int {
	if keep.gaps > 0 && c.rankedFiles != keep.files {
		c.gapOwners, c.rankedFiles = ownersOfLargestGaps(c.files[:keep.files]), keep.files
	}
	counts := make([]int, keep.files)
	for _, owner := range c.gapOwners[:keep.gaps] {
		counts[owner]++
	}
	return counts
}

func ownersOfLargestGaps(files []*report.File) []int {
	type gap struct{ file, size int }
	var all []gap
	for i, file := range files {
		for _, g := range file.Gaps {
			all = append(all, gap{i, g.Gain.Size()})
		}
	}
	slices.SortStableFunc(all, func(a, b gap) int { return cmp.Compare(b.size, a.size) })
	owners := make([]int, len(all))
	for i, g := range all {
		owners[i] = g.file
	}
	return owners
}

func (c *coverageCut) apply(keep selection) *report.Coverage {
	short, rangesCut := c.base, false
	short.Files = make([]*report.File, keep.files)
	for i, gaps := range c.gapsPerFile(keep) {
		file := *c.files[i]
		file.Gaps, file.GapsOmitted = head(file.Gaps, gaps)
		file.UncoveredLines, file.RangesOmitted = head(file.UncoveredLines, keep.ranges)
		rangesCut = rangesCut || file.RangesOmitted > 0
		short.Files[i] = &file
	}
	omitted := report.Omitted{
		CoveredFiles:        len(c.base.Files) - len(c.files),
		Files:               len(c.files) - keep.files,
		Gaps:                c.gapCount - keep.gaps,
		ThresholdViolations: c.violationsOmitted,
	}
	if omitted.Text = describeOmitted(omitted, rangesCut, len(c.files)); omitted.Text != "" {
		short.Omitted = &omitted
	}
	return &short
}

func describeOmitted(omitted report.Omitted, rangesCut bool, uncoveredFiles int) string {
	var howToGet, ranges string
	switch {
	case !rangesCut && omitted == report.Omitted{CoveredFiles: omitted.CoveredFiles}: // nothing to act on is missing
	case uncoveredFiles > 1:
		howToGet = "To see more, call analyze_coverage with one folder or file as the target."
	default:
		howToGet = "The next gaps appear as these are closed; `vitest-mcp coverage FILE` in a shell prints them all."
	}
	if rangesCut {
		ranges = "some uncovered line ranges"
	}
	return budget.LeftOut(howToGet,
		english.Counted(omitted.ThresholdViolations, "missed threshold"),
		filesWithLessToCover(omitted.Files),
		english.Counted(omitted.Gaps, "gap"),
		english.Counted(omitted.CoveredFiles, "fully covered file"),
		ranges)
}

func filesWithLessToCover(count int) string {
	if count == 0 {
		return ""
	}
	return english.Plural(count, "file") + " with less to cover"
}
