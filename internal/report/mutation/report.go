package mutation

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Report is the answer to a question about mutants. Every format is a function of it, and its JSON is public.
type Report struct {
	Success bool   `json:"success"`
	Mutants Counts `json:"mutants"`
	// Files are sorted by path.
	Files []*File `json:"files"`

	// Measurement is what the report was made from.
	Measurement *Measurement `json:"-"`
}

// Counts says how many mutants there are.
type Counts struct {
	Total int `json:"total"`
	// Run counts those that were not answered from the cache.
	Run       int `json:"run"`
	Undecided int `json:"undecided,omitempty"`
}

// File is what the tests leave unchecked in one source file.
type File struct {
	Path      string    `json:"path"`
	Unchecked []Finding `json:"unchecked"`
}

// Finding is a piece of covered code that could be otherwise, and no test would fail.
type Finding struct {
	Line        int    `json:"line"`
	Original    string `json:"original"`
	Replacement string `json:"replacement"`
}

// New groups the survivors into findings. One whose lead is not confirmed counts as undecided: see [mutant.ToConfirm].
func New(m Measurement) *Report {
	r := &Report{Mutants: Counts{Run: m.Run}, Files: []*File{}, Measurement: &m}
	for _, mutated := range m.Mutated {
		file := &File{Path: mutated.Path, Unchecked: []Finding{}}
		var coverage *istanbul.File
		if at := slices.IndexFunc(m.Files, func(f *istanbul.File) bool { return f.Path == file.Path }); at >= 0 {
			coverage = m.Files[at]
		}
		r.Mutants.Total += len(mutated.Mutants)
		for _, verdict := range mutated.Verdicts {
			if verdict.Status == mutant.Undecided {
				r.Mutants.Undecided++
			}
		}
		findings, _ := mutant.Group(mutated.Mutants, mutated.Verdicts, coverage)
		for _, finding := range findings {
			if lead := mutated.Mutants[finding.Lead]; mutated.Verdicts[finding.Lead].Confirmed {
				file.Unchecked = append(file.Unchecked, Finding{lead.Start.Line, lead.Original, lead.Replacement})
			} else {
				r.Mutants.Undecided += len(finding.Survivors)
			}
		}
		r.Files = append(r.Files, file)
	}
	r.Success = !m.CutShort && r.Mutants.Undecided == 0 && (m.Outcome == nil || !m.Outcome.Failed())
	return r
}
