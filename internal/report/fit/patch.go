package fit

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// coverageOfChange gives the room to the changed lines. The counts of the whole files get what is left, and no gaps.
func coverageOfChange(c *report.Coverage, room Room) *report.Coverage {
	with := func(c *report.Coverage, p *report.Patch) *report.Coverage {
		joined := *c
		joined.Patch = p
		return &joined
	}
	rest := WithoutGaps(with(c, nil))
	withoutFiles := newCoverageCut(rest, room.Bytes).apply(selection{})
	fitted := patch(c.Patch, room, func(p *report.Patch) int { return room.Size(with(withoutFiles, p)) })

	besidePatch := room
	besidePatch.Size = func(c *report.Coverage) int { return room.Size(with(c, fitted)) }
	return with(Coverage(rest, besidePatch), fitted)
}

func patch(p *report.Patch, room Room, size func(*report.Patch) int) *report.Patch {
	base := *p
	base.DefaultExcluded = budget.Items(p.DefaultExcluded, room.Bytes/24)
	base.Files = slices.DeleteFunc(p.WorstFirst(), func(f *report.PatchFile) bool { return f.Uncovered() == 0 })
	contents := make([]fileContent, len(base.Files))
	for i, file := range base.Files {
		contents[i] = fileContent{max(len(file.UncoveredLines), len(file.PartialLines)), len(file.Gaps)}
	}
	apply := func(keep selection) *report.Patch { return cutPatch(base, keep, len(p.Files)-len(base.Files)) }
	return apply(choose(contents, room, func(keep selection) int { return size(apply(keep)) }))
}

// cutPatch keeps the first files, and shows all the gaps of one before any of the next.
func cutPatch(p report.Patch, keep selection, coveredFiles int) *report.Patch {
	listed, unlisted := p.Files[:keep.files], p.Files[keep.files:]
	p.Files = make([]*report.PatchFile, keep.files)
	gapsOmitted, rangesOmitted := 0, 0
	for i, whole := range listed {
		file := *whole
		file.Gaps, file.GapsOmitted = head(whole.Gaps, keep.gaps)
		file.UncoveredLines, file.RangesOmitted = head(whole.UncoveredLines, keep.ranges)
		file.PartialLines, _ = head(whole.PartialLines, keep.ranges)
		keep.gaps -= len(file.Gaps)
		gapsOmitted += file.GapsOmitted
		rangesOmitted += file.RangesOmitted + len(whole.PartialLines) - len(file.PartialLines)
		p.Files[i] = &file
	}
	for _, file := range unlisted {
		gapsOmitted += len(file.Gaps)
	}
	var howToGet, covered string
	if len(unlisted)+gapsOmitted+rangesOmitted > 0 {
		howToGet = "To see more, call analyze_coverage with changed and one folder or file as the target."
	}
	if coveredFiles > 0 {
		covered = english.Plural(coveredFiles, "file") + " whose changes are all covered"
	}
	p.Omitted = budget.LeftOut(howToGet,
		filesWithLessToCover(len(unlisted)),
		english.Counted(gapsOmitted, "gap"),
		english.Counted(rangesOmitted, "line range"),
		covered)
	return &p
}
