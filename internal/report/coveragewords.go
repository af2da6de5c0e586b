package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

const (
	namesInANote = 3
	pathBytes    = 200
)

// sentence words the whole answer, with the bad news first.
func (c *Coverage) sentence() string {
	var clauses []string
	if c.Verdict() == TestsFailed {
		clauses = append(clauses, c.Tests.Results())
	}
	clauses = append(clauses, c.coverageClause())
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

// Judged reports whether any threshold applied.
func (c *Coverage) Judged() bool {
	return c.Patch != nil && len(c.Measurement.PatchLimits) > 0 || c.Baseline != nil && c.Measurement.Earlier.FailOnDecrease ||
		slices.ContainsFunc(c.Measurement.Rules, func(rule thresholds.Rule) bool { return len(rule.Limits) > 0 })
}

func (c *Coverage) coverageClause() string {
	if c.Patch != nil {
		return c.Patch.clause()
	}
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

// Unreached reports whether there is code to cover, and no test loads any of it.
func (c *Coverage) Unreached() bool {
	return c.Totals.Uncovered() > 0 &&
		!slices.ContainsFunc(c.Files, func(f *File) bool { return !f.Unreached && f.Statements.Total+f.Uncovered() > 0 })
}

func (c *Coverage) notes() []string {
	m := c.Measurement
	var notes []string
	if len(m.Doubtful) > 0 {
		var names []string
		for _, file := range sortedFiles(m.Doubtful) {
			names = append(names, fspath.Relative(m.Root, file.File))
		}
		notes = append(notes, "Failed, but did not load the target and so does not count: "+someOf(slices.Compact(names))+".")
	}
	if unreached := c.pathsOf(func(f *File) bool { return f.Unreached }); len(unreached) > 0 && !c.Unreached() {
		notes = append(notes, "No test reaches "+someOf(unreached)+".")
	}
	if len(m.Targets) > 0 && slices.ContainsFunc(m.Rules, func(rule thresholds.Rule) bool { return !rule.PerFile && len(rule.Limits) > 0 }) {
		notes = append(notes, "Thresholds were judged on the target's files, not the whole project.")
	}
	if m.TypeTestsLeftOut > 0 {
		notes = append(notes, typeTestsNote(m.TypeTestsLeftOut))
	}
	if len(m.DefaultExcluded) > 0 {
		noun, advice := "file", "name one as the target to measure it"
		if m.Change != nil {
			noun = "changed file"
		}
		if m.Outcome == nil {
			advice = "--no-default-excludes counts them"
		}
		notes = append(notes, fmt.Sprintf("The default excludes left out %s (%s); %s.", english.Plural(len(m.DefaultExcluded), noun), someOf(m.DefaultExcluded), advice))
	}
	if sourceless := c.pathsOf(func(f *File) bool { return f.sourceless }); len(sourceless) > 0 {
		notes = append(notes, "No gaps are shown for "+someOf(sourceless)+": the source is missing, or is not the one that was measured.")
	}
	return notes
}

func typeTestsNote(count int) string {
	was, them := "were", "them"
	if count == 1 {
		was, them = "was", "it"
	}
	return fmt.Sprintf("%s %s not run, since type tests add no coverage; "+
		"`run` runs %s, as does coverage of the whole project or of a change.", english.Plural(count, "type test file"), was, them)
}

func (c *Coverage) pathsOf(chosen func(*File) bool) []string {
	var paths []string
	for _, file := range c.Files {
		if chosen(file) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// someOf names the first few paths, and counts the rest.
func someOf(paths []string) string {
	var named []string
	for _, path := range paths[:min(len(paths), namesInANote)] {
		named = append(named, budget.Cut(path, pathBytes))
	}
	if rest := len(paths) - len(named); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(named, ", "), rest)
	}
	return strings.Join(named, ", ")
}
