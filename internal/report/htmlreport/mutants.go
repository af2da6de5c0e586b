package htmlreport

import (
	"bufio"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// WriteMutants writes the page of a report on mutants.
func WriteMutants(out *bufio.Writer, r *mutation.Report) {
	p, title := page{Writer: out}, "Mutants of "+filepath.Base(r.Measurement.Root)
	p.document(title, func() {
		p.mutantsHeader(title, r)
		p.tools(`<i class="checked">checked</i><i class="unchecked">not checked</i><i class="uncovered">not covered</i>`)
		p.WriteString(`<div class="row titles" aria-hidden="true"><span>File, worst first</span><span>Unchecked</span>` +
			"<span></span><span></span><span>Killed</span><span>Survived</span><span>Never ran</span></div>\n")
		for i, file := range r.WorstFirst() {
			p.mutatedFile(i, file, len(r.Files) == 1)
		}
		p.WriteString("</main>\n")
	})
}

func (p page) mutantsHeader(title string, r *mutation.Report) {
	verdict := map[gate.Verdict]string{
		gate.Passed: "Passed", gate.TestsFailed: "Tests failed", gate.NoAnswer: "No answer",
		gate.ThresholdMissed: "Over the limit",
	}[r.Verdict()]
	class := "poor"
	if r.Success {
		class = "good"
	}
	p.printf(`<header><h1>%s <span class="verdict %s">%s</span></h1><p>%s</p><div class="cards">`,
		title, class, verdict, r.Summary)
	p.card("Mutants that tests reach", share(r.Mutants.Total-r.Mutants.NeverRan, r.Mutants.Total), "")
	p.card("Killed, of those decided", killedShare(r.Mutants), "")
	p.WriteString("</div><ul class=\"notes\">")
	p.endHeader(r.Notes, r.Failures)
}

func share(part, whole int) report.Count {
	return report.NewCount(istanbul.Count{Covered: part, Total: whole})
}

func killedShare(c mutation.Counts) report.Count { return share(c.Noticed(), c.Noticed()+c.Survived) }

func (p page) mutatedFile(index int, file *mutation.File, isOpen bool) {
	killed, open := killedShare(file.Mutants), ""
	if isOpen {
		open = " open"
	}
	p.printf(`<details%s><summary class="row %s"><span class="path">%s</span><span title="unchecked places">%d</span>`,
		open, grade(killed), file.Path, len(file.Unchecked))
	p.bar(killed)
	p.printf("<b>%s</b><span>%d</span><span>%d</span><span>%d</span></summary>\n",
		percentage(killed), file.Mutants.Noticed(), file.Mutants.Survived, file.Mutants.NeverRan)
	if file.TestFile != "" {
		p.printf(`<p class="advice">Add checks to <code>%s</code>.</p>`, file.TestFile)
	}
	lines, tests := mutatedLines(file)
	p.listing(index, file.Path, gaps.NewSource(file.Mutated.Source), lines, tests)
	p.WriteString("</details>\n")
}

// mutatedLines describes each line on which a mutant starts, or a finding lies, and lists the tests that run those.
func mutatedLines(file *mutation.File) (lines map[int]line, tests []string) {
	lines, tests = map[int]line{}, []string{}
	statuses := map[int][]mutant.Status{}
	for i, m := range file.Mutated.Mutants {
		statuses[m.Start.Line] = append(statuses[m.Start.Line], file.Mutated.Verdicts[i].Status)
	}
	for number, all := range statuses {
		killed := 0
		for _, status := range all {
			if status == mutant.Killed || status == mutant.TimedOut {
				killed++
			}
		}
		l := line{hits: strconv.Itoa(killed) + "/" + strconv.Itoa(len(all))}
		if killed == len(all) {
			l.classes = []string{"checked"}
		} else if slices.Contains(all, mutant.NeverRan) {
			l.classes = []string{"uncovered"}
		}
		lines[number] = l
	}
	for _, finding := range file.Unchecked {
		l := lines[finding.Line]
		l.classes, l.gaps = []string{"unchecked"}, append(l.gaps, finding.Text)
		for _, test := range finding.RunBy {
			if !slices.Contains(tests, test) {
				tests = append(tests, test)
			}
			if index := strconv.Itoa(slices.Index(tests, test)); !slices.Contains(l.tests, index) {
				l.tests = append(l.tests, index)
			}
		}
		lines[finding.Line] = l
	}
	return lines, tests
}
