package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
)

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

// Room is what a report must fit.
type Room struct {
	// Bytes bounds what Size returns for the report.
	Bytes int
	Size  func(*Coverage) int
	// MaxFiles is the most files to list, or 0 for as many as fit.
	MaxFiles int
}

// WithoutGaps returns a copy that holds counts and uncovered lines only.
func (c *Coverage) WithoutGaps() *Coverage {
	short := *c
	short.Patch = c.Patch.withoutGaps()
	short.Files = make([]*File, len(c.Files))
	for i, file := range c.Files {
		short.Files[i] = new(*file)
		short.Files[i].Gaps = nil
	}
	return &short
}

// Fit returns a copy that fits the room, with the worst files first and without the fully covered ones.
// Failures have first claim on the room, then missed thresholds, then files, then gaps, the largest first.
func (c *Coverage) Fit(room Room) *Coverage {
	if c.Patch != nil {
		return c.fitWithPatch(room)
	}
	base := *c
	base.Failures = c.Failures.Fit(room.Bytes / 2)
	base.Command = budget.Cut(c.Command, room.Bytes/24)
	base.ThresholdViolations = budget.Items(c.ThresholdViolations, room.Bytes/8)
	cut := cutter{base: &base, violationsOmitted: len(c.ThresholdViolations) - len(base.ThresholdViolations)}
	for _, file := range c.WorstFirst() {
		if file.Uncovered() > 0 {
			cut.files = append(cut.files, file)
			cut.gapCount += len(file.Gaps)
		}
	}
	listable := len(cut.files)
	if room.MaxFiles > 0 {
		listable = min(listable, room.MaxFiles)
	}
	within := func(bytes int, keep selection) bool { return room.Size(cut.apply(keep)) <= bytes }

	// Files and their line ranges take what they need, but leave a third of the room that is left to gaps.
	forFiles := room.Bytes
	if cut.gapCount > 0 {
		forFiles -= (room.Bytes - room.Size(cut.apply(selection{}))) / 3
	}
	keep := selection{ranges: rangesPerFile}
	keep.files = budget.Most(listable, func(n int) bool { return within(forFiles, selection{files: n, ranges: keep.ranges}) })
	if keep.files < listable && cut.gapCount > 0 { // a list that cannot be whole is worth less than the gaps
		forFiles -= (room.Bytes - forFiles)
		keep.files = budget.Most(keep.files, func(n int) bool { return n == 1 || within(forFiles, selection{files: n, ranges: keep.ranges}) })
	}
	keep.ranges += budget.Most(cut.mostRanges(keep.files), func(n int) bool {
		return within(forFiles, selection{files: keep.files, ranges: rangesPerFile + n})
	})
	cut.rankGaps(keep.files)
	keep.gaps = budget.Most(len(cut.gapOwners), func(n int) bool { return within(room.Bytes, selection{keep.files, keep.ranges, n}) })
	return cut.apply(keep)
}

// rangesPerFile is how many runs of uncovered lines a listed file shows at the least.
const rangesPerFile = 12

// selection is how many files, runs of uncovered lines in each, and gaps in all a cut report keeps.
type selection struct{ files, ranges, gaps int }

type cutter struct {
	base              *Coverage
	violationsOmitted int
	files             []*File // those with something uncovered, worst first
	gapCount          int
	gapOwners         []int // for each gap of the listed files, largest first, the index of its file
}

func (c *cutter) mostRanges(files int) (most int) {
	for _, file := range c.files[:files] {
		most = max(most, len(file.UncoveredLines))
	}
	return most
}

func (c *cutter) rankGaps(files int) {
	type owned struct{ file, size int }
	var all []owned
	for i, file := range c.files[:files] {
		for _, gap := range file.Gaps {
			all = append(all, owned{i, gap.Gain.Size()})
		}
	}
	slices.SortStableFunc(all, func(a, b owned) int { return cmp.Compare(b.size, a.size) })
	for _, gap := range all {
		c.gapOwners = append(c.gapOwners, gap.file)
	}
}

func (c *cutter) apply(keep selection) *Coverage {
	gapsOf := make([]int, keep.files)
	for _, owner := range c.gapOwners[:keep.gaps] {
		gapsOf[owner]++
	}
	short := *c.base
	short.Files = make([]*File, keep.files)
	for i, whole := range c.files[:keep.files] {
		file := *whole
		file.Gaps, file.GapsOmitted = whole.Gaps[:gapsOf[i]], len(whole.Gaps)-gapsOf[i]
		file.UncoveredLines = whole.UncoveredLines[:min(keep.ranges, len(whole.UncoveredLines))]
		file.RangesOmitted = len(whole.UncoveredLines) - len(file.UncoveredLines)
		short.Files[i] = &file
	}
	omitted := Omitted{
		CoveredFiles:        len(c.base.Files) - len(c.files),
		Files:               len(c.files) - keep.files,
		Gaps:                c.gapCount - keep.gaps,
		ThresholdViolations: c.violationsOmitted,
	}
	if c.mostRanges(keep.files) > keep.ranges || omitted != (Omitted{}) {
		omitted.Text = c.words(omitted, c.mostRanges(keep.files) > keep.ranges)
		short.Omitted = &omitted
	}
	return &short
}

func (c *cutter) words(omitted Omitted, ranges bool) string {
	var parts []string
	for _, part := range []struct {
		count int
		noun  string
	}{
		{omitted.ThresholdViolations, "missed threshold"},
		{omitted.Files, "better-covered file"},
		{omitted.Gaps, "gap"},
		{omitted.CoveredFiles, "fully covered file"},
	} {
		if part.count > 0 {
			parts = append(parts, english.Plural(part.count, part.noun))
		}
	}
	if ranges {
		parts = append(parts, "some uncovered line ranges")
	}
	text := "Left out: " + strings.Join(parts, ", ") + "."
	switch {
	case omitted == Omitted{CoveredFiles: omitted.CoveredFiles} && !ranges:
		return text
	case len(c.files) > 1:
		return text + " To see more, call analyze_coverage with one folder or file as the target."
	}
	return text + " The next gaps appear as these are closed; `vitest-mcp coverage FILE` in a shell prints them all."
}
