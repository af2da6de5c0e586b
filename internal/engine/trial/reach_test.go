package trial

import (
	"math"
	"strings"
	"testing"

	"github.com/vitest-mcp/vitest-mcp/internal/base/mutant"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func TestWhatCoverageShowsToBeMissed(t *testing.T) {
	const source = "class A { ['key'](n = 'default') { if (n) return 'arm'; return map((x) => x * 2, 'after') } }"
	place := func(text string) mutant.Place {
		from := strings.Index(source, text)
		at := func(column int) istanbul.Position { return istanbul.Position{Line: 1, Column: column} }
		return mutant.Place{
			Span:  syntax.Span{From: from, To: from + len(text)},
			Range: istanbul.Range{Start: at(from), End: at(from + len(text))},
		}
	}
	body := place("{ if (n) return 'arm'; return map((x) => x * 2, 'after') }")
	method := mutant.Function{Start: place("['key']").Start, Body: body}
	// A source map has no end for the last thing that it maps on a line.
	arrowBody := istanbul.Range{Start: place("x * 2").Start, End: istanbul.Position{Line: 1, Column: math.MaxInt}}
	coverage := func(calls int64) *istanbul.File {
		return &istanbul.File{
			Functions: []istanbul.Function{{Loc: method.Body.Range, Hits: calls}, {Loc: arrowBody}},
			Statements: []istanbul.Statement{
				{Range: place("if (n) return 'arm';").Range, Hits: calls}, {Range: place("return 'arm';").Range},
				{Range: place("return map((x) => x * 2, 'after')").Range, Hits: calls}, {Range: arrowBody},
			},
		}
	}
	for text, want := range map[string][2]bool{
		"'key'": {false, false}, "'default'": {true, false}, "'arm'": {true, true}, "'after'": {true, false},
	} {
		m := mutant.Mutant{Place: place(text), Function: method}
		reach := NewReach(source, []mutant.Mutant{m})
		if got := [2]bool{reach.Misses(coverage(0), &m), reach.Misses(coverage(1), &m)}; got != want {
			t.Errorf("%s is missed without a call and with one: %t, want %t", text, got, want)
		}
		if reach.Misses(nil, &m) {
			t.Errorf("%s is missed without any coverage", text)
		}
	}
}

func TestTheFileNamedAfterTheSourceComesFirst(t *testing.T) {
	thorough := &istanbul.File{Statements: []istanbul.Statement{{Hits: 1}, {Hits: 1}}}
	named, runsMost := Promise("/src/cart/index.ts", "/test/Cart.spec.ts", nil), Promise("/src/cart.ts", "/a.ts", thorough)
	if other := Promise("/src/cart.ts", "/test/cartoon.test.ts", nil); named <= runsMost || runsMost <= other {
		t.Errorf("got %d, %d and %d", named, runsMost, other)
	}
}
