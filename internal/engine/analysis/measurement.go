package analysis

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

func (m *measured) forReport(q Question) (report.Measurement, error) {
	rules, err := m.rules(q)
	facts := m.ledger.Facts
	measurement := report.Measurement{
		Root:            filepath.FromSlash(m.root),
		Targets:         m.relativeAll(m.targets),
		Provider:        facts.Provider,
		VitestVersion:   m.install.Version,
		Outcome:         m.outcome,
		Doubtful:        m.doubtful,
		Reaching:        m.reaching(m.visits),
		AllTests:        m.relativeAll(m.tests),
		Rules:           rules,
		DefaultExcluded: m.relativeAll(m.defaultExcluded),
		Change:          m.change,
		PatchLimits:     q.PatchThresholds,
		WithoutGaps:     q.WithoutGaps && len(m.files) > 1,
		Command:         m.command(),
	}
	if facts.Config != "" {
		measurement.Config = m.relative(facts.Config)
	}
	for _, file := range m.files {
		renamed := *file
		renamed.Path = m.relative(file.Path)
		measurement.Files = append(measurement.Files, &renamed)
	}
	slices.SortFunc(measurement.Files, func(a, b *istanbul.File) int { return strings.Compare(a.Path, b.Path) })
	return measurement, err
}

// rules returns the thresholds that apply. A change is held to the per-file ones alone, since a sum over a few whole
// files says nothing of the project or of the change.
func (m *measured) rules(q Question) ([]thresholds.Rule, error) {
	known := m.admission()
	var rules []thresholds.Rule
	overridden := len(q.Thresholds) == 0
	for _, given := range known.Rules {
		rule := thresholds.Rule{Scope: given.Scope, PerFile: given.PerFile, Limits: maps.Clone(given.Limits)}
		if rule.Scope != "" {
			rule.Files = map[string]bool{}
			for file := range m.files {
				if slices.Contains(known.Verdicts[file].Globs, rule.Scope) {
					rule.Files[m.relative(file)] = true
				}
			}
		}
		if q.Changed && !rule.PerFile {
			continue
		}
		if rule.Scope == "" && !overridden {
			maps.Copy(rule.Limits, q.Thresholds)
			overridden = true
		}
		rules = append(rules, rule)
	}
	switch {
	case overridden:
		return rules, nil
	case q.Changed:
		return nil, errors.New("--threshold judges whole files, which --changed does not: use --patch-threshold")
	default:
		return append([]thresholds.Rule{{Limits: q.Thresholds}}, rules...), nil
	}
}

// command returns the plain Vitest command that comes closest to the question.
func (m *measured) command() string {
	words := []string{"vitest", "run", "--coverage"}
	switch {
	case m.change != nil:
		words = append(words, "--changed="+m.change.Base)
	case slices.ContainsFunc(m.targets, fspath.IsDir):
		// `vitest related` takes no directory.
		for _, target := range m.targets {
			words = append(words, "--coverage.include="+strings.TrimPrefix(m.relative(target), "./")+strings.Repeat("/**", count(fspath.IsDir(target))))
		}
	case len(m.targets) > 0:
		words = slices.Concat([]string{"vitest", "related"}, m.relativeAll(m.targets), []string{"--run", "--coverage"})
	}
	if config := m.workspace.setting.config; config != "" {
		words = append(words, "--config="+m.relative(config))
	}
	for _, name := range m.workspace.setting.names {
		words = append(words, "--project="+name)
	}
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

func shellWord(word string) string {
	flag := ""
	if name, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(word, "--") && !strings.ContainsAny(name, " '\"$`;&|") {
		flag, word = name+"=", value
	}
	quoted, _ := syntax.Quote(word, syntax.LangBash) // It fails only for a NUL, which no path holds.
	return flag + quoted
}
