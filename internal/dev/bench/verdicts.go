package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

// A verdict is what one run says of a whole project: whether it passes, and each file's counts, by path.
type verdict struct {
	passed bool
	files  map[string]counts
}

// counts have the shape of Vitest's json-summary, without its percentages.
type counts struct{ Lines, Statements, Functions, Branches istanbul.Count }

// readOurVerdict leaves out the patch gate, which Vitest does not have.
func readOurVerdict(text []byte) (verdict, testreport.Tests, error) {
	var c report.Coverage
	if err := json.Unmarshal(text, &c); err != nil {
		return verdict{}, testreport.Tests{}, err
	}
	v := verdict{passed: c.Tests.OK(), files: map[string]counts{}}
	for _, missed := range c.ThresholdViolations {
		v.passed = v.passed && missed.Scope == thresholds.Patch
	}
	for _, f := range c.Files {
		v.files[f.Path] = counts{
			f.Lines.WithoutPct(), f.Statements.WithoutPct(), f.Functions.WithoutPct(), f.Branches.WithoutPct(),
		}
	}
	return v, *c.Tests, nil
}

// readVitestVerdict reads the coverage-summary.json of the project at root.
func readVitestVerdict(root string, text []byte, passed bool) (verdict, error) {
	var summary map[string]counts
	err := json.Unmarshal(text, &summary)
	delete(summary, "total")
	v := verdict{passed: passed, files: map[string]counts{}}
	for file, c := range summary {
		v.files[fspath.Relative(root, file)] = c
	}
	return v, err
}

// differences words each way in which our verdict is not Vitest's.
func differences(ours, vitests verdict) (found []string) {
	if ours.passed != vitests.passed {
		word := map[bool]string{true: "passes", false: "fails"}
		found = append(found, fmt.Sprintf("ours %s, Vitest %s", word[ours.passed], word[vitests.passed]))
	}
	all := maps.Clone(ours.files)
	maps.Copy(all, vitests.files)
	for _, file := range slices.Sorted(maps.Keys(all)) {
		if got, want := ours.describe(file), vitests.describe(file); got != want {
			found = append(found, fmt.Sprintf("%s: ours has %s; Vitest has %s", file, got, want))
		}
	}
	return found
}

func (v verdict) describe(file string) string {
	c, measured := v.files[file]
	if !measured {
		return "no such file"
	}
	return fmt.Sprintf("lines %d/%d, statements %d/%d, functions %d/%d, branches %d/%d", c.Lines.Covered, c.Lines.Total,
		c.Statements.Covered, c.Statements.Total, c.Functions.Covered, c.Functions.Total, c.Branches.Covered,
		c.Branches.Total)
}

// medianFile returns the middle one of the files that tests run, by their covered lines, or "".
func (v verdict) medianFile() string {
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(v.files)),
		func(file string) bool { return v.files[file].Lines.Covered == 0 })
	slices.SortStableFunc(files, func(a, b string) int { return v.files[a].Lines.Covered - v.files[b].Lines.Covered })
	return append(files, "")[len(files)/2]
}
