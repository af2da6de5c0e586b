package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/effects"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/facts"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/ledger"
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
	return append(checks, Check{Name: "Reuse", Detail: describeReuse(t.Ledger.Ledger)}), nil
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

func describeReuse(l *ledger.Ledger) string {
	setup := l.Setup
	var parts []string
	for _, p := range setup.Config.Projects {
		if reason := effects.WhyNotRecorded(setup.Config, p); reason != "" {
			parts = append(
				parts,
				fmt.Sprintf("every test file of %s runs each time, since %s", cmp.Or(p.Name, "the project"), reason),
			)
		}
	}
	if len(parts) < len(setup.Config.Projects) {
		parts = append(parts, describeRecords(l))
	}
	if setup.Opaque != "" {
		parts = append(parts, "Vitest starts again for each question, since the config or a plugin "+setup.Opaque)
	}
	for _, owner := range slices.Sorted(maps.Keys(setup.GlobalSetups)) {
		if cause := setup.GlobalSetups[owner].Unrepeatable; cause != "" {
			parts = append(parts, strings.TrimSpace(owner+" global set-up "+cause+", and so runs for each question"))
		}
	}
	return strings.Join(parts, "\n")
}

// describeRecords says how many test files were kept when they last ran, and why others cannot be.
func describeRecords(l *ledger.Ledger) string {
	const mostCauses = 5
	specs, kept, causes := l.Setup.Listing.Specs, 0, map[string]int{}
	for _, spec := range specs {
		if cause := l.History.Unrepeatable[spec]; cause != "" {
			causes[cause]++
		} else if records := l.Records[spec]; len(records) > 0 && records[0].Unrepeatable == "" {
			kept++
		}
	}
	lines := []string{fmt.Sprintf("%d of %s on record", kept, english.Plural(len(specs), "test file"))}
	commonest := slices.SortedFunc(
		maps.Keys(causes),
		func(a, b string) int { return cmp.Or(causes[b]-causes[a], cmp.Compare(a, b)) },
	)
	for _, cause := range commonest[:min(len(commonest), mostCauses)] {
		lines = append(lines, english.Plural(causes[cause], "test file")+" cannot be kept: "+cause)
	}
	return strings.Join(lines, "\n")
}
