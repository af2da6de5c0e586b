package remap

import (
	"cmp"
	"slices"

	"github.com/neelance/sourcemap"

	"github.com/vitest-mcp/vitest-mcp/internal/base/sets"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

type segment = *sourcemap.Mapping

func generatedAt(s segment) istanbul.Position {
	return istanbul.Position{Line: s.GeneratedLine, Column: s.GeneratedColumn}
}

func originalAt(s segment) istanbul.Position {
	return istanbul.Position{Line: s.OriginalLine, Column: s.OriginalColumn}
}

func byOriginal(a, b segment) int {
	return cmp.Or(cmp.Compare(a.OriginalFile, b.OriginalFile), originalAt(a).Compare(originalAt(b)))
}

// positions looks segments up from either side.
type positions struct{ byGenerated, byOriginal []segment }

// newPositions keeps, of the segments at one position, the one that nyc's look-up finds.
func newPositions(segments []segment, sources []string) positions {
	p := positions{segments, sets.Filter(segments, func(s segment) bool { return s.OriginalFile != "" })}
	slices.SortFunc(p.byOriginal, func(a, b segment) int {
		return cmp.Or(byOriginal(a, b), a.GeneratedColumn-b.GeneratedColumn, a.GeneratedLine-b.GeneratedLine)
	})
	rank := map[string]int{}
	for i, source := range sources {
		rank[source] = i
	}
	rank[""] = len(sources)
	slices.SortFunc(p.byGenerated, func(a, b segment) int {
		if order := generatedAt(a).Compare(generatedAt(b)); order != 0 {
			return order
		}
		return cmp.Or(rank[a.OriginalFile]-rank[b.OriginalFile], byOriginal(a, b))
	})
	p.byGenerated = slices.CompactFunc(p.byGenerated, func(a, b segment) bool { return generatedAt(a) == generatedAt(b) })
	return p
}

// around returns the nearest segments of a position's line that start at or before it, and at or after it.
// Each is nil if there is none, or if it has no source.
func (p positions) around(at istanbul.Position) (before, after segment) {
	sourced := func(i int) segment {
		if i < 0 || i >= len(p.byGenerated) ||
			p.byGenerated[i].GeneratedLine != at.Line || p.byGenerated[i].OriginalFile == "" {
			return nil
		}
		return p.byGenerated[i]
	}
	i, exact := slices.BinarySearchFunc(p.byGenerated, at, func(s segment, at istanbul.Position) int {
		return generatedAt(s).Compare(at)
	})
	if exact {
		return sourced(i), sourced(i)
	}
	return sourced(i - 1), sourced(i)
}

// original returns the source of a range and its place there, or "" if its ends do not lie in one source.
// The end may lack a line or a column: see withKnownEnds.
func (p positions) original(r istanbul.Range) (source string, _ istanbul.Range) {
	if !r.Located() || r.End.Column == istanbul.EndOfLine {
		return "", istanbul.Range{}
	}
	first := cmp.Or(p.around(r.Start))
	last := cmp.Or(p.around(istanbul.Position{Line: r.End.Line, Column: r.End.Column - 1}))
	if first == nil || last == nil || first.OriginalLine < 1 {
		return "", istanbul.Range{}
	}
	endSource, end := p.endOf(last)
	if endSource != first.OriginalFile {
		return "", istanbul.Range{}
	}
	if end == originalAt(first) { // the generated code is in another order
		end = istanbul.Position{}
		if _, next := p.around(r.End); next != nil {
			end = originalAt(next)
		}
		end.Column--
	}
	return endSource, istanbul.Range{Start: originalAt(first), End: end}
}

// endOf returns where a segment's source ends: at the next one on its line, since a map records starts only.
func (p positions) endOf(last segment) (source string, _ istanbul.Position) {
	past := *last
	past.OriginalColumn++
	i, _ := slices.BinarySearchFunc(p.byOriginal, &past, byOriginal)
	if i < len(p.byOriginal) && p.byOriginal[i].OriginalFile == last.OriginalFile {
		if next, _ := p.around(generatedAt(p.byOriginal[i])); next.OriginalLine == last.OriginalLine {
			return next.OriginalFile, originalAt(next)
		}
	}
	return last.OriginalFile, istanbul.Position{Line: last.OriginalLine, Column: istanbul.EndOfLine}
}
