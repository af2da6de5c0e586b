// Package mutation is the report on the covered code that no test checks.
package mutation

import (
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// Measurement is what the engine found by trying mutants.
type Measurement struct {
	// Measurement is the answer to the same question about coverage, with no mutant. Its Outcome names the tests that
	// fail unmutated, and its Elapsed is that of the whole question. Its thresholds are not judged.
	report.Measurement
	// Mutated are the files that mutants were chosen in, sorted by path. One may have none.
	Mutated []Mutated
	// Run counts the mutants that were tried for this question, and not answered from the cache.
	Run int
	// CutShort is set if a time limit ended the question early.
	CutShort bool
	// Notes are whole sentences on how the mutants were tried.
	Notes []string
}

// Mutated is a source file with its mutants: for a change, those on its changed lines.
type Mutated struct {
	// Path is relative to Root, with forward slashes.
	Path string
	// Source is the text that the mutants were chosen in, as it is saved.
	Source  string
	Mutants []mutant.Mutant
	// Verdicts has one for each mutant.
	Verdicts []mutant.Verdict
}
