package mutation

import (
	"cmp"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/report/advice"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// File is what the tests leave unchecked in one source file.
type File struct {
	Path    string `json:"path"`
	Mutants Counts `json:"mutants,omitzero"`
	// TestFile is the test file best extended for most of the findings.
	TestFile string `json:"testFile,omitempty"`
	// Unchecked are in the order of their lines. UncheckedOmitted counts those that a budget left out.
	Unchecked        []Finding `json:"unchecked"`
	UncheckedOmitted int       `json:"uncheckedOmitted,omitempty"`

	// Mutated has the verdicts as the report counts them.
	Mutated Mutated `json:"-"`
}

// Finding is a piece of covered code that could be otherwise, and no test would fail.
type Finding struct {
	Line int `json:"line"`
	// Function is the signature of the named function around it.
	Function string `json:"function,omitempty"`
	// Original and Replacement are each on one line, and cut if long. Replacement is empty if the code could be removed.
	Original    string `json:"original"`
	Replacement string `json:"replacement"`
	// Text is the finding in words: "`cents >= 100` could be `cents > 100` and no test would fail".
	Text string `json:"text,omitempty"`
	// Code is the line of source, where Original says too little.
	Code string `json:"code,omitempty"`
	// Kind is the name of Stryker's mutator, which a comment can disable.
	Kind mutant.Kind `json:"kind,omitempty"`
	// TestFile is the test file best extended, and RunBy are all that run the code.
	TestFile string   `json:"testFile,omitempty"`
	RunBy    []string `json:"runBy,omitempty"`

	// Rank is lower the more the finding says of the tests.
	Rank int `json:"-"`
}

func newFile(m *Measurement, mutated Mutated, advisor *advice.Advisor) *File {
	mutated.Verdicts = slices.Clone(mutated.Verdicts)
	file := &File{Path: mutated.Path, Unchecked: []Finding{}, Mutated: mutated}
	findings, restating := mutant.Group(mutated.Mutants, mutated.Verdicts, m.coverageOf(file.Path))
	var words wording
	if len(findings) > 0 {
		words = wording{syntax.Parse(file.Path, mutated.Source), syntax.LineStarts(mutated.Source)}
	}
	for _, found := range findings {
		lead, verdict := &mutated.Mutants[found.Lead], mutated.Verdicts[found.Lead]
		if !verdict.Confirmed {
			for _, i := range found.Survivors {
				mutated.Verdicts[i].Status = mutant.Undecided
			}
			continue
		}
		finding := words.finding(lead)
		finding.RunBy = slices.Sorted(slices.Values(verdict.RunBy))
		finding.TestFile = m.testToExtend(advisor, file.Path, lead, finding.RunBy)
		file.Unchecked = append(file.Unchecked, finding)
	}
	slices.SortStableFunc(file.Unchecked, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	file.TestFile = advice.Commonest(sets.Map(file.Unchecked, func(f Finding) string { return f.TestFile }), "")
	for _, verdict := range mutated.Verdicts {
		file.Mutants.Add(verdict.Status)
	}
	file.Mutants.InGaps = len(restating)
	return file
}

func (m *Measurement) coverageOf(path string) *istanbul.File {
	at, found := slices.BinarySearchFunc(m.Files, path, func(f *istanbul.File, path string) int {
		return cmp.Compare(f.Path, path)
	})
	if !found {
		return nil
	}
	return m.Files[at]
}

// testToExtend chooses among the tests that run a mutant, since an assertion there is all that is missing.
func (m *Measurement) testToExtend(advisor *advice.Advisor, path string, lead *mutant.Mutant, runBy []string) string {
	if len(runBy) == 0 {
		return ""
	}
	reaching := sets.Map(runBy, func(test string) advice.Reach {
		isDirect := func(reach advice.Reach) bool { return reach.Test == test && reach.Direct }
		return advice.Reach{Test: test, Direct: slices.ContainsFunc(m.Reaching[path], isDirect)}
	})
	source := advice.Source{Path: path, Gaps: []gaps.Gap{{Entry: lead.Function.Entry}}, Reaching: reaching, Called: true}
	return advisor.For(source).ForGap[0]
}
