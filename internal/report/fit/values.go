package fit

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// values returns what was inspected in at most limit bytes of JSON. Every line keeps as many tests as the others.
func values(all []testreport.Values, limit int) []testreport.Values {
	most := 0
	for _, line := range all {
		most = max(most, len(line.ByTest))
	}
	withTests := func(count, hitBytes int) []testreport.Values {
		kept := slices.Clone(all)
		for i := range kept {
			kept[i].ByTest, kept[i].TestsOmitted = head(slices.Clone(all[i].ByTest), count)
			for j, test := range kept[i].ByTest {
				kept[i].ByTest[j].Values = sets.Map(test.Values, func(hit string) string { return budget.Cut(hit, hitBytes) })
			}
		}
		return kept
	}
	// Values are cut short only if no test could be shown otherwise.
	for hitBytes := limit; ; hitBytes /= 2 {
		count := budget.Most(most, func(count int) bool { return budget.JSONSize(withTests(count, hitBytes)) <= limit })
		if count > 0 || most == 0 || hitBytes < budget.CodeLine {
			return withTests(count, hitBytes)
		}
	}
}
