package fit_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// fileWith returns a file with an uncovered line for each gap. A gap is as large as its size says.
func fileWith(path string, gapSizes ...int) *report.File {
	lines := report.NewCount(istanbul.Count{Covered: 1, Total: 1 + len(gapSizes)})
	file := &report.File{Path: path, Metrics: report.Metrics{Lines: lines}}
	for i, size := range gapSizes {
		file.UncoveredLines = append(file.UncoveredLines, [2]int{2 * i, 2 * i})
		gap := gaps.Gap{Text: "`a < b` never ran", Gain: gaps.Gain{Lines: size}}
		file.Gaps = append(file.Gaps, report.Gap{Gap: gap})
	}
	return file
}

// allChanged makes a report one about a change to every line of its files.
func allChanged(c *report.Coverage) *report.Coverage {
	c.Patch = &report.Patch{}
	for _, file := range c.Files {
		c.Patch.Files = append(c.Patch.Files, &report.PatchFile{
			Path: file.Path, Lines: file.Lines, UncoveredLines: file.UncoveredLines, Gaps: file.Gaps,
		})
	}
	return c
}

// shown lists the files with their numbers of gaps, as in "a:2 b:0", and counts those gaps.
func shown(c *report.Coverage) (list string, gapCount int) {
	var parts []string
	add := func(path string, all []report.Gap) {
		parts, gapCount = append(parts, fmt.Sprintf("%s:%d", path, len(all))), gapCount+len(all)
	}
	if c.Patch != nil {
		for _, file := range c.Patch.Files {
			add(file.Path, file.Gaps)
		}
	} else {
		for _, file := range c.Files {
			add(file.Path, file.Gaps)
		}
	}
	return strings.Join(parts, " "), gapCount
}

func TestWhatACoverageReportKeeps(t *testing.T) {
	files := func() *report.Coverage {
		return &report.Coverage{Files: []*report.File{fileWith("a", 9, 5), fileWith("b", 7, 1, 1), fileWith("c")}}
	}
	// Only gaps take room here, so that the bytes are a number of gaps.
	gapCount := func(c *report.Coverage) int {
		_, count := shown(c)
		return count
	}
	const more = " To see more, call analyze_coverage with "
	for name, test := range map[string]struct {
		whole          *report.Coverage
		gaps, maxFiles int
		want, leftOut  string
	}{
		"the worst file first": {files(), 5, 0, "b:3 a:2", "Left out: 1 fully covered file."},
		"the largest gaps of all files": {
			files(), 3, 0, "b:1 a:2",
			"Left out: 2 gaps, 1 fully covered file." + more + "one folder or file as the target.",
		},
		"no gap of a file that is not listed": {
			files(), 5, 1, "b:3",
			"Left out: 1 file with less to cover, 2 gaps, 1 fully covered file." + more +
				"one folder or file as the target.",
		},
		"one file has no narrower target": {
			&report.Coverage{Files: files().Files[:1]}, 1, 0, "a:1",
			"Left out: 1 gap. The next gaps appear as these are closed; " +
				"`vitest-mcp coverage FILE` in a shell prints them all.",
		},
		"a whole change": {allChanged(files()), 5, 0, "b:3 a:2", "Left out: 1 file whose changes are all covered."},
		"a change's gaps file by file": {
			allChanged(files()), 3, 0, "b:3 a:0",
			"Left out: 2 gaps, 1 file whose changes are all covered." + more +
				"changed and one folder or file as the target.",
		},
	} {
		fitted := fit.Coverage(test.whole, fit.Room{Bytes: test.gaps, MaxFiles: test.maxFiles, Size: gapCount})
		leftOut := fitted.Omitted.Text
		if fitted.Patch != nil {
			leftOut = fitted.Patch.Omitted
		}
		if got, _ := shown(fitted); got != test.want || leftOut != test.leftOut {
			t.Errorf("%s: got %s and %q", name, got, leftOut)
		}
	}
}

func drawCoverage(t *rapid.T) *report.Coverage {
	c := &report.Coverage{Command: strings.Repeat("a ", rapid.IntRange(0, 2000).Draw(t, "targets"))}
	folder := strings.Repeat("größe/", rapid.IntRange(0, 10).Draw(t, "depth"))
	for i, gapCount := range rapid.SliceOfN(rapid.IntRange(0, 60), 0, 40).Draw(t, "gaps") {
		file := fileWith(fmt.Sprint(folder, i), slices.Repeat([]int{1 + i%3}, gapCount)...)
		c.Files = append(c.Files, file)
		c.ThresholdViolations = append(c.ThresholdViolations, thresholds.Violation{File: file.Path})
	}
	for range rapid.IntRange(0, 20).Draw(t, "causes") {
		c.Causes = append(c.Causes, failure.Cause{Error: strings.Repeat("<", 400)})
	}
	if rapid.Bool().Draw(t, "changed") {
		return allChanged(c)
	}
	return c
}

func TestCoverageFitsItsRoomAndAccountsForTheRest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := drawCoverage(t)
		before := budget.JSON(whole)
		room := fit.Room{
			Bytes:    rapid.IntRange(5000, 2*budget.Reply).Draw(t, "bytes"),
			MaxFiles: rapid.IntRange(0, 10).Draw(t, "maxFiles"),
			Size:     func(c *report.Coverage) int { return budget.JSONSize(c) },
		}
		fitted := fit.Coverage(whole, room)
		omitted := cmp.Or(fitted.Omitted, &report.Omitted{})
		_, allGaps := shown(whole)
		_, keptGaps := shown(fitted)
		switch {
		case room.Size(fitted) > room.Bytes || room.MaxFiles > 0 && len(fitted.Files) > room.MaxFiles:
			t.Fatalf("%d bytes, %d files", room.Size(fitted), len(fitted.Files))
		case len(fitted.Files)+omitted.Files+omitted.CoveredFiles != len(whole.Files),
			len(fitted.Causes)+fitted.CausesOmitted != len(whole.Causes),
			len(fitted.ThresholdViolations)+omitted.ThresholdViolations != len(whole.ThresholdViolations),
			whole.Patch == nil && keptGaps+omitted.Gaps != allGaps,
			whole.Patch != nil && keptGaps < allGaps &&
				!strings.Contains(fitted.Patch.Omitted, " "+english.Plural(allGaps-keptGaps, "gap")):
			t.Fatalf("does not account for all: %s", budget.JSON(fitted))
		case !bytes.Equal(budget.JSON(whole), before):
			t.Fatal("the whole report changed")
		}
	})
}
