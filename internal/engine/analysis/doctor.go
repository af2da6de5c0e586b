package analysis

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/scope"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
)

// Check is one finding about a project's set-up.
type Check struct {
	Name, Detail string
	// Fault is nil if all is well, and else ends with the fix.
	Fault error
}

// CheckConfig starts Vitest, and checks the config, the provider, the reporters and what can be reused.
func CheckConfig(t *turn.Turn, project Project) ([]Check, error) {
	if err := t.StartDriver(); err != nil {
		return nil, err
	}
	listing, err := listTests(t, project.Names)
	if err != nil {
		return nil, err
	}
	detail := fmt.Sprintf("%s, test files: %d", t.ConfigName(), len(filesOf(listing.Specs)))
	checks := []Check{{"Config", detail, t.CheckHasTests(listing)}, checkProvider(t)}
	if words := describeReporters(t.Config().Reporters); words != "" {
		checks = append(checks, Check{Name: "Reporters", Detail: words})
	}
	return append(checks, Check{Name: "Reuse", Detail: describeReuse(t)}), nil
}

func checkProvider(t *turn.Turn) Check {
	coverage := t.Config().Coverage
	check := Check{"Provider", coverage.Provider, t.Install.CheckProvider(coverage.Provider)}
	if check.Fault != nil || len(coverage.Include) == 0 {
		return check
	}
	matcher, _ := scope.NewMatcher(t, scope.Request{}) // Only an exclude can be malformed.
	found, err := matcher.Search()
	if check.Fault = err; err == nil && len(found) == 0 {
		check.Fault = fmt.Errorf("coverage.include %s finds no file, so untested files go unreported: use a pattern "+
			"such as 'src/**/*.ts'", scope.QuoteGlobs(coverage.Include))
	}
	return check
}

func describeReporters(reporters facts.Reporters) string {
	var parts []string
	if reporters.Attached > 0 {
		parts = append(parts, english.Plural(reporters.Attached, "reporter")+" of the project's own attached")
	}
	if reporters.SeeWholeRun {
		parts = append(parts, "since one is given the whole run, a question with no target runs every test file or none")
	}
	if len(reporters.LeftOff) > 0 {
		parts = append(
			parts,
			"left off, since they could write or upload a partial run: "+strings.Join(reporters.LeftOff, ", "),
		)
	}
	return strings.Join(parts, "; ")
}
