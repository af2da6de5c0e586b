package report

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/report/gate"
)

// summarize words the whole answer, with the bad news first.
func summarize(c *Coverage) string {
	var clauses []string
	if c.Verdict() == gate.TestsFailed {
		clauses = append(clauses, c.Tests.Results())
	}
	switch {
	case c.WholeProject:
		clauses = append(clauses, patchClause(c.Patch), "the whole project, "+filesClause(c))
	case c.Patch != nil:
		clauses = append(clauses, patchClause(c.Patch))
	default:
		clauses = append(clauses, filesClause(c))
	}
	if missed := len(c.ThresholdViolations); missed > 0 {
		clauses = append(clauses, english.Plural(missed, "threshold")+" missed")
	} else if c.Judged() {
		clauses = append(clauses, "thresholds met")
	}
	if c.Tests != nil {
		if c.Tests.OK() {
			clauses = append(clauses, c.Tests.Results())
		}
		clauses = append(clauses, strings.ToLower(c.Tests.Work()))
	}
	return strings.Join(clauses, "; ") + "."
}

func filesClause(c *Coverage) string {
	subject := english.Plural(len(c.Files), "file")
	if len(c.Files) == 1 {
		subject = budget.Cut(c.Files[0].Path, pathBytes)
	}
	lines, branches, functions := c.Totals.Lines, c.Totals.Branches, c.Totals.Functions
	switch {
	case c.Totals.all().Total == 0:
		return subject + ": nothing to cover"
	case c.Unreached():
		return fmt.Sprintf("no test reaches %s: 0%% of %s", subject, english.Plural(lines.Total, "line"))
	}
	return fmt.Sprintf("%s: lines %d/%d (%v%%), branches %d/%d, functions %d/%d", subject,
		lines.Covered, lines.Total, lines.Pct, branches.Covered, branches.Total, functions.Covered, functions.Total)
}

func patchClause(p *Patch) string {
	if !p.Coverable() {
		return "nothing coverable changed since " + p.Against()
	}
	return fmt.Sprintf("changes since %s: lines %d/%d (%v%%), branches %d/%d", p.Against(),
		p.Lines.Covered, p.Lines.Total, p.Lines.Pct, p.Branches.Covered, p.Branches.Total)
}
