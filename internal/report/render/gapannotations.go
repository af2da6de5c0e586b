package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// gapAnnotations returns a warning for each run of uncovered lines, the longest first, and a notice for each run of
// partly covered ones. For a change they lie on changed lines, the only ones that a pull request shows.
func gapAnnotations(c *report.Coverage) (warnings, notices []annotation) {
	const title, message = "Not covered by tests", "No test runs this."
	if c.Patch == nil {
		for _, file := range c.Files {
			startsOfStatements := func(gap report.Gap) (lines []int) {
				for _, item := range gap.Items {
					if item.Metric == istanbul.Statements {
						lines = append(lines, file.Coverage.Statements[item.Index].Start.Line)
					}
				}
				return lines
			}
			a := newAnnotator(file, startsOfStatements)
			warnings = append(warnings, a.annotate(file.UncoveredLines, title, message)...)
		}
	} else {
		for _, file := range c.Patch.WorstFirst() {
			a := newAnnotator(file.AsFile(), func(gap report.Gap) []int { return gap.ChangedLines })
			warnings = append(warnings, a.annotate(file.UncoveredLines, title, message)...)
			notices = append(notices, a.annotate(file.PartialLines, "Partly covered", "A branch here is never taken.")...)
		}
	}
	slices.SortStableFunc(warnings, func(a, b annotation) int {
		return (b.lines[1] - b.lines[0]) - (a.lines[1] - a.lines[0])
	})
	return warnings, notices
}

// annotator tells of each of a file's gaps once, at the first run of lines that it is asked about.
type annotator struct {
	file   *report.File
	gapsAt map[int][]int // for each line, indexes of the file's gaps
	told   []bool
}

func newAnnotator(file *report.File, linesOf func(report.Gap) []int) *annotator {
	a := &annotator{file: file, gapsAt: map[int][]int{}, told: make([]bool, len(file.Gaps))}
	for i, gap := range file.Gaps {
		for _, line := range linesOf(gap) {
			a.gapsAt[line] = append(a.gapsAt[line], i)
		}
	}
	return a
}

// annotate leaves out a run whose gaps have all been told of. The message is for one that no gap explains.
func (a *annotator) annotate(runs [][2]int, title, message string) (all []annotation) {
	for _, run := range runs {
		sentences, test, explained := a.tell(run)
		if !explained {
			sentences = []string{message}
		}
		if len(sentences) == 0 {
			continue
		}
		if test = cmp.Or(test, a.file.TestFile); test != "" {
			sentences = append(sentences, addTestsTo(test, a.file)+".")
		}
		all = append(all, annotation{title, strings.Join(sentences, "\n"), a.file.Path, run})
	}
	return all
}

// tell also returns the test file of the first gap that it tells of.
func (a *annotator) tell(run [2]int) (sentences []string, test string, explained bool) {
	for line := run[0]; line <= run[1] && len(a.gapsAt) > 0; line++ {
		for _, i := range a.gapsAt[line] {
			if gap := a.file.Gaps[i]; !a.told[i] {
				sentences = append(sentences, fmt.Sprintf("Line %d: %s%s.", gap.Line, gap.Text, gainWords(gap.Gap)))
				test = cmp.Or(test, gap.TestFile)
			}
			a.told[i], explained = true, true
		}
	}
	return sentences, test, explained
}
