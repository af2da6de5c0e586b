package htmlreport

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/render"
)

// coveredFile is all that a report knows of one file.
type coveredFile struct {
	// File has no Coverage if the file is changed and was not measured.
	*report.File
	changed *gitdiff.File     // nil unless the question is about a change to it
	patch   *report.PatchFile // never nil
	earlier *report.BaselineFile
	// reaching are the test files that loaded it.
	reaching                      []report.Reach
	outsideTotals, belowThreshold bool
}

// coveredFiles returns the files with the most untested changes first, then those that lost lines, then the worst.
func coveredFiles(c *report.Coverage) []*coveredFile {
	var files []*coveredFile
	byPath := map[string]*coveredFile{}
	add := func(f *report.File, from *report.Measurement, outsideTotals bool) {
		byPath[f.Path] = &coveredFile{
			File: f, changed: changeTo(c.Measurement.Changed(), f.Path), patch: &report.PatchFile{},
			earlier: &report.BaselineFile{}, reaching: from.Reaching[f.Path], outsideTotals: outsideTotals,
		}
		files = append(files, byPath[f.Path])
	}
	for _, f := range c.WorstFirst() {
		add(f, c.Measurement, false)
	}
	for _, f := range c.OnlyChanged {
		add(f, c.Measurement.Changed(), true)
	}
	for _, changed := range cmp.Or(c.Patch, &report.Patch{}).Files {
		if byPath[changed.Path] == nil {
			add(&report.File{Path: changed.Path}, c.Measurement.Changed(), true)
		}
		byPath[changed.Path].patch = changed
	}
	for _, earlier := range cmp.Or(c.Baseline, &report.Baseline{}).Files {
		byPath[earlier.Path].earlier = earlier
	}
	for _, missed := range c.ThresholdViolations {
		if f := byPath[missed.File]; f != nil {
			f.belowThreshold = true
		}
	}
	slices.SortStableFunc(files, func(a, b *coveredFile) int {
		return cmp.Or(b.patch.Uncovered()-a.patch.Uncovered(), len(b.earlier.LostLines)-len(a.earlier.LostLines),
			b.patch.Lines.Total-a.patch.Lines.Total)
	})
	return files
}

func changeTo(m *report.Measurement, path string) *gitdiff.File {
	if m.Change == nil {
		return nil
	}
	return m.Change.Find(path)
}

func coverageFiles(c *report.Coverage) *fileList {
	changed, others := section{noun: "changed file"}, section{noun: "file"}
	codeless := section{noun: "file", remark: " with nothing to cover"}
	files, tests := coveredFiles(c), map[string]bool{}
	for _, f := range files {
		sets.Add(tests, sets.Map(f.reaching, func(reach report.Reach) string { return reach.Test }))
		switch row := f.row(c, len(files) == 1); {
		case f.changed != nil:
			changed.files = append(changed.files, row)
		case f.HasCode():
			others.files = append(others.files, row)
		default:
			codeless.files = append(codeless.files, row)
		}
	}
	if outside := len(files) - len(c.Files); outside > 0 {
		changed.remark = fmt.Sprintf(", %d of them outside the totals", outside)
	}
	others.remark = worstFirst(len(others.files))
	if len(codeless.files) > 0 {
		others.remark += fmt.Sprintf(", and then %d with nothing to cover", len(codeless.files))
	}
	list := &fileList{
		legend: []legendItem{{covered, "covered"}, {partial, "partly covered"}, {uncovered, "not covered"}},
		tests:  newTestNames(tests), stateless: "does not count",
	}
	if c.Patch != nil {
		list.legend, others.noun = append(list.legend, changedLegend), "other file"
	}
	list.sections = []section{changed, others, codeless}
	list.readSources()
	return list
}

var changedLegend = legendItem{"changed", "changed"}

// hasNews reports whether any line is changed, or has lost its coverage.
func (f *coveredFile) hasNews() bool {
	return f.changed != nil && f.changed.HasLines() || len(f.earlier.LostLines) > 0
}

func (f *coveredFile) row(c *report.Coverage, isAlone bool) *file {
	row := &file{path: f.Path, tags: f.tags(), advice: f.advice(), opens: isAlone || f.hasNews()}
	switch {
	case f.changed != nil:
		row.figures = []figure{
			changeRatio(f.patch.Lines, "changed lines"), changeRatio(f.patch.Branches, "changed branches"),
			{}, // keeps the others in their columns
		}
		if f.Lines.Total > 0 {
			row.figures[2] = figure{percentage(f.Lines), "of all its lines", "none"}
		}
	case f.HasCode():
		row.share = f.Lines
		row.figures = []figure{
			{percentage(f.Lines), "of " + english.Plural(f.Lines.Total, "line"), grade(f.Lines)},
			ratio(f.Branches, "branches"), ratio(f.Functions, "functions"),
		}
	}
	if f.HasCode() || f.hasNews() {
		row.list = func() *listing { return f.listing(c) }
	}
	return row
}

// changeRatio is green only if nothing of the change is left to test.
func changeRatio(count report.Count, label string) figure {
	shown := ratio(count, label)
	if count.Total > 0 {
		shown.grade = gradeOfVerdict(count.Covered == count.Total)
	}
	return shown
}

func (f *coveredFile) tags() (tags []tag) {
	add := func(applies bool, words, grade string) {
		if applies {
			tags = append(tags, tag{words, grade})
		}
	}
	add(f.changed != nil && f.changed.Added && f.changed.OldPath == "", "new", "none")
	add(f.Unreached, "unreached", "poor")
	add(f.patch.Unmeasured, "not measured", "poor")
	add(f.belowThreshold, "below threshold", "poor")
	add(f.outsideTotals, "outside the totals", "none")
	if before := f.earlier.Before; before != nil && before.Lines.Pct != f.Lines.Pct {
		add(true, "lines "+render.PointsGained(before.Lines, f.Lines)+" vs baseline",
			gradeOfVerdict(f.Lines.Pct > before.Lines.Pct))
	}
	return tags
}

func (f *coveredFile) advice() advice {
	test, isNew := f.TestFile, f.NewTestFile
	if f.changed != nil && len(f.earlier.LostLines) == 0 {
		test, isNew = f.patch.TestFile, f.patch.NewTestFile
	}
	unreached := onlyIf(f.Unreached, "No test reaches this file. ")
	switch {
	case f.Coverage != nil && !f.HasCode():
		return advice{words: "This file has no statement, function or branch to cover."}
	case test == "":
		return advice{words: unreached}
	case isNew:
		return advice{unreached + "Add tests in a new file,", test}
	}
	return advice{unreached + "Add tests to", test}
}
