package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/failure"
	"github.com/vitest-mcp/vitest-mcp/internal/report/fit"
	"github.com/vitest-mcp/vitest-mcp/internal/report/mutation"
)

// locatedFinding is a finding with its file.
type locatedFinding struct {
	path string
	mutation.Finding
}

// mostTellingFirst returns the findings of all files.
func mostTellingFirst(r *mutation.Report) (all []locatedFinding) {
	for _, file := range r.WorstFirst() {
		for _, finding := range file.Unchecked {
			all = append(all, locatedFinding{file.Path, finding})
		}
	}
	slices.SortStableFunc(all, func(a, b locatedFinding) int { return cmp.Compare(a.Rank, b.Rank) })
	return all
}

// MutantsMarkdown returns the report for a pull request's comment or a step summary.
func MutantsMarkdown(r *mutation.Report) string {
	fitted, findings := fit.Failures(r.Failures, MarkdownBytes/4), mostTellingFirst(r)
	mark := "✅"
	if !r.Success {
		mark = "❌"
	}
	write := func(items int) string {
		var page markdown
		fmt.Fprintf(&page, "## %s Mutants: %s\n\n", mark, r.Headline())
		for _, note := range slices.Concat([]string{r.Summary}, r.Notes) {
			fmt.Fprintf(&page, "- %s\n", prose(note))
		}
		if failures := Failures(failure.Failures{Causes: fitted.Causes}, Style{}); failures != "" {
			fmt.Fprintf(&page, "\n### Failures\n\n%s", fenced(strings.TrimSpace(failures), "text"))
			page.leftOut(fitted.CausesOmitted, "more cause")
		}
		if items > 0 {
			page.WriteString("\n| Place | Unchecked | Add a check to |\n|:--|:--|:--|\n")
		}
		for _, f := range slices.SortedStableFunc(slices.Values(findings[:items]), func(a, b locatedFinding) int {
			return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.Line, b.Line))
		}) {
			page.row(f.markdownCells()...)
		}
		page.leftOut(len(findings)-items, "more place")
		return page.String()
	}
	most := min(len(findings), markdownItems)
	return write(budget.Most(most, func(items int) bool { return len(write(items)) <= MarkdownBytes }))
}

func (f locatedFinding) markdownCells() []string {
	place, test := codeSpan(fmt.Sprintf("%s:%d", f.path, f.Line)), ""
	if f.Function != "" {
		place += " in " + prose(f.Function)
	}
	if f.TestFile != "" {
		test = codeSpan(f.TestFile)
	}
	return []string{place, proseWithCode(f.Text), test}
}

// MutantsAnnotations returns GitHub Actions workflow commands.
func MutantsAnnotations(r *mutation.Report, checkout Checkout) string {
	errors := failureAnnotations(r.Failures)
	if r.OverLimit() {
		errors = slices.Insert(errors, 0, annotation{title: "Too many unchecked places", message: fmt.Sprintf(
			"%s that no test checks; the limit is %d.", english.Plural(r.Unchecked, "place"), *r.MaxUnchecked)})
	}
	var warnings []annotation
	for _, f := range mostTellingFirst(r) {
		message := english.Capitalize(f.Text) + "."
		if f.Function != "" {
			message = "In " + f.Function + ", " + f.Text + "."
		}
		if f.TestFile != "" {
			message += "\nAdd a check to " + f.TestFile + "."
		}
		warnings = append(warnings, annotation{"Not checked by tests", message, f.path, [2]int{f.Line, f.Line}})
	}
	return workflowCommands(annotation{title: "Mutants", message: r.Summary}, errors, warnings, nil, checkout)
}
