package mutation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
)

const phraseBytes = 200

// summarize words the whole answer, with the bad news first.
func (r *Report) summarize() string {
	var clauses []string
	if r.Tests != nil && !r.Tests.OK() {
		clauses = append(clauses, "With no mutant, "+r.Tests.Results())
	}
	clauses = append(clauses, r.subject(len(clauses) == 0)+": "+r.Headline())
	switch {
	case r.OverLimit():
		clauses = append(clauses, fmt.Sprintf("over the limit of %d", *r.MaxUnchecked))
	case r.MaxUnchecked != nil && !r.unfinished() && !r.triedNothing():
		clauses = append(clauses, fmt.Sprintf("within the limit of %d", *r.MaxUnchecked))
	}
	if r.Mutants.Total > 0 {
		clauses = append(clauses, r.Mutants.Words())
	}
	return strings.Join(clauses, "; ") + "."
}

func (r *Report) subject(startsSentence bool) string {
	ours := func(words string) string {
		if startsSentence {
			return english.Capitalize(words)
		}
		return words
	}
	switch m := r.Measurement; {
	case m.Change != nil:
		return ours("changes since ") + r.Against()
	case len(r.Files) == 1:
		return budget.Cut(r.Files[0].Path, phraseBytes)
	case len(r.Files) > 1:
		return english.Plural(len(r.Files), "file")
	case len(m.Targets) > 0:
		return budget.Cut(strings.Join(m.Targets, ", "), phraseBytes)
	}
	return ours("the project")
}

// Headline is the answer in a few words: "2 places that no test checks".
func (r *Report) Headline() string {
	places := english.Plural(r.Unchecked, "place") + " that no test checks"
	switch {
	case r.unfinished() && r.Unchecked > 0:
		return "unfinished, with " + places + " so far"
	case r.unfinished():
		return "unfinished"
	case r.Mutants.Total == 0:
		return "nothing to mutate"
	case r.triedNothing():
		return "no test runs this code, so no mutant was tried"
	case r.Unchecked == 0:
		return "nothing unchecked in the covered code"
	}
	return places
}

// Words returns such as "78 mutants: 70 killed, 5 survived, 3 never ran".
func (c Counts) Words() string {
	counted := func(count int, fate string) string {
		if count == 0 {
			return ""
		}
		return fmt.Sprint(count, " ", fate)
	}
	return english.Plural(c.Total, "mutant") + ": " + english.List(counted(c.Killed, "killed"),
		counted(c.TimedOut, "timed out"), counted(c.Survived, "survived"), counted(c.NeverRan, "never ran"),
		counted(c.Undecided, "undecided"))
}

// notes say what a reader could wrongly take to have been checked.
func (r *Report) notes() (notes []string) {
	if r.Tests != nil && !r.Tests.OK() {
		notes = append(notes, "A test that fails with no mutant decides nothing: fix it first.")
	}
	if r.Measurement.CutShort {
		notes = append(notes, "The time limit passed. Ask again to go on from here.")
	}
	reasons := map[string]int{}
	for _, file := range r.Files {
		for _, verdict := range file.Mutated.Verdicts {
			if verdict.Status == mutant.Undecided && verdict.Reason != "" {
				reasons[budget.Cut(verdict.Reason, phraseBytes)]++
			}
		}
	}
	const mostReasons = 3
	for _, reason := range slices.Sorted(maps.Keys(reasons))[:min(len(reasons), mostReasons)] {
		notes = append(notes, fmt.Sprintf("%s undecided: %s.", english.Plural(reasons[reason], "mutant"), reason))
	}
	if inGaps := r.Mutants.NeverRan + r.Mutants.InGaps; inGaps > 0 {
		notes = append(notes, fmt.Sprintf("Gaps in coverage account for %s: ask for coverage, and close those first.",
			english.Plural(inGaps, "mutant")))
	}
	if places := r.Measurement.disablingComments(); len(places) > 0 {
		notes = append(notes, "Mutants are disabled by "+english.Plural(len(places), "comment")+", the first at "+
			budget.Cut(places[0], phraseBytes)+".")
	}
	if r.Mutants.Total == 0 && r.triedNothing() && !r.unfinished() && r.Measurement.Change == nil {
		notes = append(notes, "Types, logging, error messages, markup and code under an ignore hint have no mutants; "+
			"name a file with other code.")
	}
	return notes
}

// disablingComments returns the places of those that could hide a finding from the gate: for a change, its own.
func (m *Measurement) disablingComments() (places []string) {
	for _, file := range m.Mutated {
		for _, line := range mutant.DisablingLines(file.Path, file.Source) {
			if m.Change == nil || m.Change.Find(file.Path) != nil && m.Change.Find(file.Path).Touches(line) {
				places = append(places, fmt.Sprintf("%s:%d", file.Path, line))
			}
		}
	}
	return places
}
