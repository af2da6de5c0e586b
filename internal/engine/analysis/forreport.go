package analysis

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/graph"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/measure"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// ErrThresholdOnChange refuses a question that has both.
var ErrThresholdOnChange = errors.New(
	"--threshold judges whole files, which --changed does not: use --patch-threshold, or add --whole-project")

// ForReport returns the answer as the report package takes it. q must have been resolved.
func (m *Measured) ForReport(t *turn.Turn, q Question) (report.Measurement, error) {
	if !q.WholeProject {
		return m.measurement(t, q)
	}
	whole, wholeErr := m.measurement(t, q.Whole())
	change, changeErr := m.ofChange.measurement(t, q.OfChange())
	whole.OfChange = &change
	return whole, errors.Join(wholeErr, changeErr)
}

func (m *Measured) measurement(t *turn.Turn, q Question) (report.Measurement, error) {
	name := q.nameOf(t)
	rules, err := m.rules(q, name)
	withoutGaps := q.WithoutGaps && len(m.files) > 1 && m.diff == nil
	measurement := report.Measurement{
		Root:            filepath.FromSlash(q.Top()),
		Targets:         sets.Map(m.targets, name),
		Provider:        t.Config().Coverage.Provider,
		VitestVersion:   t.Install.Version,
		Outcome:         m.outcome,
		Doubtful:        m.doubtful,
		Reaching:        m.reaching(t, name, !withoutGaps),
		AllTests:        sets.Map(filesOf(m.listing.Specs), name),
		Rules:           rules,
		DefaultExcluded: sets.Map(m.scope.DefaultExcluded, name),
		Unreported:      sets.Map(m.unreported, name),
		Change:          m.diff,
		PatchLimits:     q.PatchThresholds,
		WithoutGaps:     withoutGaps,
		Command:         m.command(t, q.Project),
	}
	if m.diff == nil && len(m.targets) > 0 {
		measurement.TypeTestsLeftOut = len(filesOf(m.listing.TypeSpecs))
	}
	if t.Config().File != "" {
		measurement.Config = name(t.Config().File)
	}
	for _, file := range m.files {
		renamed := *file
		renamed.Path = name(file.Path)
		measurement.Files = append(measurement.Files, &renamed)
	}
	slices.SortFunc(measurement.Files, func(a, b *istanbul.File) int { return strings.Compare(a.Path, b.Path) })
	return measurement, err
}

func (m *Measured) reaching(t *turn.Turn, name func(string) string, withCalls bool) map[string][]report.Reach {
	direct := sets.Memoize(
		func(spec testrun.Spec) map[string]bool { return sets.Of(graph.DirectImports(t.Ledger.Setup, spec)) },
	)
	reaching := make(map[string][]report.Reach, len(m.loaders))
	for file, loaders := range m.loaders {
		path := name(file)
		var calls map[*measure.Loader]map[istanbul.Range]int64
		if withCalls && report.NewMetrics(m.files[file].Summary()).Uncovered() > 0 {
			calls = measure.Calls(t.Ledger.Ledger, m.files[file], loaders)
		}
		for _, loader := range loaders {
			reaching[path] = append(reaching[path], report.Reach{
				Test: name(loader.File), Direct: direct(loader.Spec)[file], Coverage: loader.Coverage, Calls: calls[loader],
			})
		}
	}
	return reaching
}

// rules returns the thresholds that apply. A change is held to the per-file ones alone, since a sum over a few whole
// files says nothing of the project or of the change. In a monorepo, the question's thresholds judge the sum of the
// packages, and so only take the place of each one's own.
func (m *Measured) rules(q Question, name func(string) string) ([]thresholds.Rule, error) {
	var rules []thresholds.Rule
	overridden := len(q.Thresholds) == 0 || q.Part != nil
	for _, given := range m.scope.Rules() {
		if q.Changed && !given.PerFile {
			continue
		}
		rule := thresholds.Rule{Scope: given.Scope, PerFile: given.PerFile, Limits: maps.Clone(given.Limits)}
		switch {
		case rule.Scope != "":
			rule.Files = map[string]bool{}
			for file := range m.files {
				if m.scope.InRule(given, file) {
					rule.Files[name(file)] = true
				}
			}
		case q.Part != nil:
			for metric := range q.Thresholds {
				delete(rule.Limits, metric)
			}
		case !overridden:
			maps.Copy(rule.Limits, q.Thresholds)
			overridden = true
		}
		rules = append(rules, rule)
	}
	switch {
	case overridden:
		return rules, nil
	case q.Changed:
		return nil, ErrThresholdOnChange
	default:
		return append([]thresholds.Rule{{Limits: q.Thresholds}}, rules...), nil
	}
}

// command returns the command of Vitest's own that comes closest to the question.
func (m *Measured) command(t *turn.Turn, project Project) string {
	words := []string{"vitest", "run", "--coverage"}
	switch {
	case m.diff != nil:
		words = append(words, "--changed="+m.diff.Base)
	case slices.ContainsFunc(m.targets, fspath.IsDir):
		// `vitest related` takes no directory.
		for _, target := range m.targets {
			glob := strings.TrimPrefix(t.Relative(target), "./")
			if fspath.IsDir(target) {
				glob += "/**"
			}
			words = append(words, "--coverage.include="+glob)
		}
	case len(m.targets) > 0:
		words = slices.Concat([]string{"vitest", "related"}, sets.Map(m.targets, t.Relative), []string{"--run", "--coverage"})
	}
	if project.Config != "" {
		words = append(words, "--config="+t.Relative(project.Config))
	}
	for _, name := range slices.Sorted(slices.Values(project.Names)) {
		words = append(words, "--project="+name)
	}
	command := strings.Join(sets.Map(words, shellWord), " ")
	if project.Part != nil {
		return "(cd " + shellWord(project.Part.Path) + " && " + command + ")"
	}
	return command
}

func shellWord(word string) string {
	flag := ""
	name, value, ok := strings.Cut(word, "=")
	if ok && strings.HasPrefix(word, "--") && !strings.ContainsAny(name, " '\"$`;&|") {
		flag, word = name+"=", value
	}
	quoted, _ := syntax.Quote(word, syntax.LangBash) // It fails only for a NUL, which no path holds.
	return flag + quoted
}
