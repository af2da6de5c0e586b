package report

import (
	"path"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// Package is a package of a monorepo, as its own Vitest measured it.
type Package struct {
	Path          string `json:"path"`
	Config        string `json:"config,omitempty"`
	Provider      string `json:"provider"`
	VitestVersion string `json:"vitestVersion"`
	// Totals are of all that its Vitest reports, which may take in another package's files.
	Totals Metrics `json:"totals"`

	rules     []thresholds.Rule
	summaries map[string]istanbul.Summary
}

// Paths returns those of the files.
func (m *Measurement) Paths() []string {
	return sets.Map(m.Files, func(file *istanbul.File) string { return file.Path })
}

// AddPackage takes in what the package at dir has measured, whose paths start at m.Root. Its thresholds judge all of
// its files, and the report has those that it may show.
func (m *Measurement) AddPackage(dir string, part Measurement, mayShow func(path string) bool) {
	if part.OfChange != nil {
		m.OfChange.AddPackage(dir, *part.OfChange, mayShow)
	}
	m.Outcome.Add(part.Outcome)
	m.Doubtful, m.AllTests = append(m.Doubtful, part.Doubtful...), append(m.AllTests, part.AllTests...)
	m.TypeTestsLeftOut += part.TypeTestsLeftOut
	m.DefaultExcluded = append(m.DefaultExcluded, sets.Filter(part.DefaultExcluded, mayShow)...)
	m.Unreported = append(m.Unreported, sets.Filter(part.Unreported, mayShow)...)
	m.addFiles(part, mayShow)
	if len(part.Files)+len(part.Outcome.Files) == 0 {
		return
	}
	first := len(m.Packages) == 0
	m.Packages = append(m.Packages, newPackage(dir, part))
	m.Config, m.Provider = shared(first, m.Config, part.Config), shared(first, m.Provider, part.Provider)
	m.VitestVersion = shared(first, m.VitestVersion, part.VitestVersion)
	m.Command = strings.TrimPrefix(m.Command+" && "+part.Command, " && ")
}

// shared returns a value for as long as every package has the same.
func shared(first bool, soFar, own string) string {
	if first || soFar == own {
		return own
	}
	return ""
}

// addFiles keeps the better covered of two measurements of one file. Two configs give maps that cannot be merged.
func (m *Measurement) addFiles(part Measurement, mayShow func(path string) bool) {
	if m.Reaching == nil {
		m.Reaching = map[string][]Reach{}
	}
	for _, file := range part.Files {
		switch at, known := slices.BinarySearchFunc(m.Files, file.Path, byPath); {
		case !mayShow(file.Path):
			continue
		case !known:
			m.Files = slices.Insert(m.Files, at, file)
		case file.Summary().Lines.Pct() > m.Files[at].Summary().Lines.Pct():
			m.Files[at] = file
		default:
			continue
		}
		m.Reaching[file.Path] = part.Reaching[file.Path]
	}
}

func byPath(file *istanbul.File, path string) int { return strings.Compare(file.Path, path) }

func newPackage(dir string, part Measurement) Package {
	p := Package{
		Path: dir, Config: part.Config, Provider: part.Provider, VitestVersion: part.VitestVersion,
		summaries: make(map[string]istanbul.Summary, len(part.Files)),
	}
	for _, rule := range part.Rules {
		rule.Scope = path.Join(dir, rule.Scope)
		p.rules = append(p.rules, rule)
	}
	var totals istanbul.Summary
	for _, file := range part.Files {
		p.summaries[file.Path] = file.Summary()
		totals = totals.Add(p.summaries[file.Path])
	}
	p.Totals = NewMetrics(totals)
	return p
}

// anyRule reports whether one of the thresholds, the question's or a package's, is as the test says.
func (m *Measurement) anyRule(test func(thresholds.Rule) bool) bool {
	return slices.ContainsFunc(m.Rules, test) ||
		slices.ContainsFunc(m.Packages, func(p Package) bool { return slices.ContainsFunc(p.rules, test) })
}
