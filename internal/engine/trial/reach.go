package trial

import (
	"path"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Reach tells from coverage which of a file's mutants cannot have been come to. Source maps blur positions, so it
// answers only from a function or a statement that is plainly the mutant's own, and leaves the rest to a survey.
type Reach struct {
	source string
	// hasInner holds the starts of the functions in whose head, or at whose body's start, another begins.
	hasInner map[istanbul.Position]bool
}

// NewReach takes the text of a file, and all of its mutants.
func NewReach(source string, mutants []mutant.Mutant) Reach {
	bodies := map[istanbul.Position]istanbul.Position{}
	for i := range mutants {
		bodies[mutants[i].Function.Start] = mutants[i].Function.Body.Start
	}
	r := Reach{source, map[istanbul.Position]bool{}}
	for start, body := range bodies {
		for other := range bodies {
			if start != other && isBetween(start, other, body) {
				r.hasInner[start] = true
			}
		}
	}
	return r
}

func isBetween(first, at, last istanbul.Position) bool {
	return first.Compare(at) <= 0 && at.Compare(last) <= 0
}

// Misses reports whether the coverage shows that no run came to the mutant. Without coverage it cannot tell.
func (r Reach) Misses(coverage *istanbul.File, m *mutant.Mutant) bool {
	if coverage == nil {
		return false
	}
	fn := m.Function
	// Of a function's head, a computed name and a decorator run without a call, and a default value does not.
	isDefault := strings.HasSuffix(strings.TrimRight(r.source[:m.From], " "), "=")
	if fn.Body.Located() && !fn.Body.Contains(m.Range) && !m.EmptiesFunction() && !isDefault {
		return false
	}
	return r.missesFunction(coverage, fn) || missesStatement(coverage, m)
}

func (r Reach) missesFunction(coverage *istanbul.File, fn mutant.Function) (missed bool) {
	if !fn.Body.Located() || r.hasInner[fn.Start] {
		return false
	}
	for _, f := range coverage.Functions {
		if isBetween(fn.Start, f.Loc.Start, fn.Body.Start) {
			if f.Covered() {
				return false
			}
			missed = missed || f.Loc.End.Line >= fn.Body.End.Line
		}
	}
	return missed
}

// missesStatement goes by the innermost statement around the mutant, if that lies in the mutant's own function.
func missesStatement(coverage *istanbul.File, m *mutant.Mutant) bool {
	var innermost *istanbul.Statement
	for i := range coverage.Statements {
		s := &coverage.Statements[i]
		if !s.Contains(m.Range) || s.Start.Compare(m.Function.Body.Start) < 0 {
			continue
		}
		if innermost == nil || s.Start.Compare(innermost.Start) > 0 || (s.Start == innermost.Start && s.Covered()) {
			innermost = s
		}
	}
	if innermost == nil || innermost.Covered() {
		return false
	}
	// The end of an inner function's last statement may have been widened to the end of its line.
	for _, f := range coverage.Functions {
		if f.Loc.Start.Compare(m.Function.Body.Start) > 0 && f.Loc.Contains(innermost.Range) {
			return false
		}
	}
	return true
}

// Promise says how likely a test file is to notice a source file's mutants: first the one that is named after it, and
// then by how much of it each runs.
func Promise(sourceFile, testFile string, coverage *istanbul.File) (score int) {
	const named = 1 << 30
	stem := func(file string) string {
		name, _, _ := strings.Cut(path.Base(file), ".")
		if name == "index" {
			return path.Base(path.Dir(file))
		}
		return name
	}
	if strings.EqualFold(stem(sourceFile), stem(testFile)) {
		score = named
	}
	if coverage != nil {
		for _, s := range coverage.Statements {
			if s.Covered() {
				score++
			}
		}
	}
	return score
}
