package htmlreport

import (
	"bufio"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/gitdiff"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// WriteMutants writes the page of a report on mutants.
func WriteMutants(out *bufio.Writer, r *mutation.Report) {
	page{out}.document(mutantsHeader(r), mutatedFiles(r))
}

func mutantsHeader(r *mutation.Report) header {
	places := card{title: "Unchecked places", value: strconv.Itoa(r.Unchecked), grade: "none"}
	switch {
	case r.OverLimit():
		places.grade = "poor"
		places.targets = []tag{
			{fmt.Sprintf("Limit %d: check %d more", *r.MaxUnchecked, r.Unchecked-*r.MaxUnchecked), "poor"},
		}
	case r.MaxUnchecked != nil && r.Success:
		places.grade, places.targets = "good", []tag{{fmt.Sprintf("Limit %d: met", *r.MaxUnchecked), "good"}}
	case r.MaxUnchecked != nil:
		places.detail = fmt.Sprintf("so far, with a limit of %d", *r.MaxUnchecked)
	}
	group := cardGroup{title: "The mutated code", cards: []card{
		places,
		shareCard("Mutants that tests reach", share(r.Mutants.Total-r.Mutants.NeverRan, r.Mutants.Total)),
		shareCard("Killed, of those decided", killedShare(r.Mutants)),
	}}
	if r.Measurement.Change != nil {
		group.title = "The change"
	}
	return header{
		title: "Mutants of " + filepath.Base(r.Measurement.Root), summary: r.Summary,
		verdict: map[gate.Verdict]string{
			gate.Passed: "Passed", gate.TestsFailed: "Tests failed", gate.NoAnswer: "No answer",
			gate.ThresholdMissed: "Over the limit",
		}[r.Verdict()],
		passed: r.Success, groups: []cardGroup{group}, placesTitle: "Not checked by any test",
		failures: r.Failures, notes: r.Notes,
	}
}

func share(part, whole int) report.Count {
	return report.NewCount(istanbul.Count{Covered: part, Total: whole})
}

func killedShare(c mutation.Counts) report.Count { return share(c.Noticed(), c.Noticed()+c.Survived) }

func mutatedFiles(r *mutation.Report) *fileList {
	files, tests := section{noun: "file", remark: worstFirst(len(r.Files))}, map[string]bool{}
	for _, f := range r.WorstFirst() {
		for _, verdict := range f.Mutated.Verdicts {
			sets.Add(tests, verdict.RunBy)
			if verdict.KilledBy.File != "" {
				tests[verdict.KilledBy.File] = true
			}
		}
		changed, killed := changeTo(&r.Measurement.Measurement, f.Path), killedShare(f.Mutants)
		files.files = append(files.files, &file{
			path: f.Path, opens: len(r.Files) == 1 || changed != nil,
			figures: []figure{
				countOf(len(f.Unchecked), "unchecked", "poor"), ratio(killed, "killed"),
				countOf(f.Mutants.NeverRan, "never ran", "fair"),
			},
			advice: advice{onlyIf(f.TestFile != "", "Add checks to"), f.TestFile},
			list:   func() *listing { return mutatedListing(f, changed) },
		})
	}
	list := &fileList{
		legend: []legendItem{
			{checked, "checked"}, {partlyChecked, "not fully checked"}, {unchecked, "unchecked"}, {uncovered, "not covered"},
		},
		sections: []section{files}, tests: newTestNames(tests), stateless: "has no mutant",
	}
	if r.Measurement.Change != nil {
		list.legend = append(list.legend, changedLegend)
	}
	list.readSources()
	return list
}

// countOf counts something that should not be there.
func countOf(count int, label, grade string) figure {
	if count == 0 {
		grade = "none"
	}
	return figure{strconv.Itoa(count), label, grade}
}

// mutatedListing describes each line on which a mutant starts, or a finding lies.
func mutatedListing(f *mutation.File, changed *gitdiff.File) *listing {
	source := gaps.NewSource(f.Mutated.Source)
	l := newListing(f.Path, source, syntax.Parse(f.Path, source.Text()), changed)
	l.narrowed = changed != nil
	counts := map[*line]mutation.Counts{}
	for i, m := range f.Mutated.Mutants {
		on, verdict := l.at(m.Start.Line), f.Mutated.Verdicts[i]
		count := counts[on]
		count.Add(verdict.Status)
		counts[on] = count
		if verdict.KilledBy.File != "" {
			on.tests.add("Killed", verdict.KilledBy.File)
		}
	}
	for on, count := range counts {
		on.hits, on.detail = fmt.Sprint(count.Noticed(), "/", count.Total), count.Words()
		switch count.Total {
		case count.Noticed():
			on.state = checked
		case count.NeverRan:
			on.state, on.detail = uncovered, "No test runs its "+english.Plural(count.Total, "mutant")
		default:
			on.state = partlyChecked
		}
	}
	for _, finding := range f.Unchecked {
		found := l.gapAt(finding.Line, finding.Text)
		on := l.at(found.line)
		if on.state != unchecked { // the tests to name are those that lack a check
			on.tests = lineTests{}
		}
		found.listed, on.state = true, unchecked
		on.tests.add("Run", finding.RunBy...)
	}
	return l
}
