package report

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
)

// fitWithPatch gives the room to the change. The changed files' own counts get what is left, and no gaps.
func (c *Coverage) fitWithPatch(room Room) *Coverage {
	rest := c.WithoutGaps()
	rest.Patch = nil
	with := func(c *Coverage, p *Patch) *Coverage {
		joined := *c
		joined.Patch = p
		return &joined
	}
	withoutFiles := rest.Fit(Room{Bytes: room.Bytes, Size: func(*Coverage) int { return budget.Unlimited }})
	patch := c.Patch.fit(room, func(p *Patch) int { return room.Size(with(withoutFiles, p)) })
	return with(rest.Fit(Room{room.Bytes, func(c *Coverage) int { return room.Size(with(c, patch)) }, room.MaxFiles}), patch)
}

func (p *Patch) fit(room Room, size func(*Patch) int) *Patch {
	base := *p
	base.DefaultExcluded = budget.Items(p.DefaultExcluded, room.Bytes/24)
	base.Files = slices.DeleteFunc(p.WorstFirst(), func(f *PatchFile) bool { return f.Uncovered() == 0 })
	covered := len(p.Files) - len(base.Files)
	listable, gapCount, mostRanges := len(base.Files), 0, 0
	if room.MaxFiles > 0 {
		listable = min(listable, room.MaxFiles)
	}
	for _, file := range base.Files {
		gapCount += len(file.Gaps)
		mostRanges = max(mostRanges, len(file.UncoveredLines), len(file.PartialLines))
	}
	sizeOf := func(keep selection) int { return size(base.first(keep, covered)) }

	forFiles := room.Bytes
	if gapCount > 0 { // half of what is free is kept for gaps
		forFiles -= (room.Bytes - sizeOf(selection{})) / 2
	}
	var keep selection
	keep.files = budget.Most(listable, func(n int) bool { return sizeOf(selection{n, rangesPerFile, 0}) <= forFiles })
	keep.ranges = rangesPerFile + budget.Most(mostRanges, func(n int) bool { return sizeOf(selection{keep.files, rangesPerFile + n, 0}) <= forFiles })
	keep.gaps = budget.Most(gapCount, func(n int) bool { return sizeOf(selection{keep.files, keep.ranges, n}) <= room.Bytes })
	return base.first(keep, covered)
}

// first returns a copy with the first files, and of their gaps the first.
func (p *Patch) first(keep selection, coveredFiles int) *Patch {
	short := *p
	short.Files = make([]*PatchFile, keep.files)
	gapsOmitted, rangesOmitted := 0, 0
	for i, whole := range p.Files {
		if i >= keep.files {
			gapsOmitted += len(whole.Gaps)
			continue
		}
		file := *whole
		file.Gaps = whole.Gaps[:min(keep.gaps, len(whole.Gaps))]
		file.UncoveredLines = whole.UncoveredLines[:min(keep.ranges, len(whole.UncoveredLines))]
		file.PartialLines = whole.PartialLines[:min(keep.ranges, len(whole.PartialLines))]
		file.GapsOmitted, file.RangesOmitted = len(whole.Gaps)-len(file.Gaps), len(whole.UncoveredLines)-len(file.UncoveredLines)
		keep.gaps -= len(file.Gaps)
		gapsOmitted += file.GapsOmitted
		rangesOmitted += file.RangesOmitted + len(whole.PartialLines) - len(file.PartialLines)
		short.Files[i] = &file
	}
	var parts []string
	for _, part := range []struct {
		count int
		noun  string
	}{{len(p.Files) - keep.files, "better-covered file"}, {gapsOmitted, "gap"}, {rangesOmitted, "line range"}} {
		if part.count > 0 {
			parts = append(parts, english.Plural(part.count, part.noun))
		}
	}
	advice := ""
	if len(parts) > 0 {
		advice = " To see more, call analyze_coverage with changed and one folder or file as the target."
	}
	if coveredFiles > 0 {
		parts = append(parts, english.Plural(coveredFiles, "file")+" whose changes are all covered")
	}
	if len(parts) > 0 {
		short.Omitted = "Left out: " + strings.Join(parts, ", ") + "." + advice
	}
	return &short
}

func (p *Patch) withoutGaps() *Patch {
	if p == nil {
		return nil
	}
	short := *p
	short.Files = make([]*PatchFile, len(p.Files))
	for i, file := range p.Files {
		short.Files[i] = new(*file)
		short.Files[i].Gaps = nil
	}
	return &short
}
