package measure

import (
	"slices"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// HasCode reports whether a line lies in a statement or a function.
func HasCode(file *istanbul.File, line int) bool {
	_, ok := hitsOn(file, line)
	return ok
}

// Executes reports whether a line ran or, without one, any function of the file. To load a file that has no function
// is to execute it.
func Executes(file *istanbul.File, line int) bool {
	if line > 0 {
		hits, _ := hitsOn(file, line)
		return hits > 0
	}
	return len(file.Functions) == 0 ||
		slices.ContainsFunc(file.Functions, func(f istanbul.Function) bool { return f.Hits > 0 })
}

// hitsOn returns the hits of a line: those of a function that is declared on it, else its own, else those of the
// innermost statement or function around it.
func hitsOn(file *istanbul.File, line int) (hits int64, ok bool) {
	for _, f := range file.Functions {
		if f.Decl.Start.Line == line {
			return f.Hits, true
		}
	}
	for _, own := range file.LineHits() {
		if own.Line == line {
			return own.Hits, true
		}
	}
	innermost := 0
	consider := func(start, end int, count int64) {
		if start <= line && line <= end && start >= innermost {
			innermost, hits, ok = start, count, true
		}
	}
	for _, s := range file.Statements {
		consider(s.Start.Line, s.End.Line, s.Hits)
	}
	for _, f := range file.Functions {
		consider(f.Decl.Start.Line, f.Loc.End.Line, f.Hits)
	}
	return hits, ok
}
