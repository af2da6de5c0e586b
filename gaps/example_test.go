package gaps_test

import (
	"fmt"

	"github.com/vitest-mcp/vitest-mcp/gaps"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func ExampleFind() {
	source := gaps.NewSource(`function total(sum, coupon) {
  if (coupon.expired) {
    throw new Error(coupon.code)
  }
  return sum
}`)
	at := func(line, column, endLine int) istanbul.Range {
		return istanbul.Range{
			Start: istanbul.Position{Line: line, Column: column},
			End:   istanbul.Position{Line: endLine, Column: istanbul.EndOfLine},
		}
	}
	coverage := &istanbul.File{
		Path: "cart.js",
		Statements: []istanbul.Statement{
			{Range: at(2, 2, 4), Hits: 1}, {Range: at(3, 4, 3)}, {Range: at(5, 2, 5), Hits: 1},
		},
		Functions: []istanbul.Function{{Name: "total", Decl: at(1, 9, 1), Loc: at(1, 28, 6), Hits: 1}},
		Branches: []istanbul.Branch{
			{Type: istanbul.If, Loc: at(2, 2, 4), Arms: []istanbul.Arm{{Range: at(2, 2, 4)}, {Hits: 1}}},
		},
	}
	for _, gap := range gaps.Find(coverage, source) {
		fmt.Printf("line %d in %s: %s\n%v\n", gap.Line, gap.Function, gap.Text, gap.Code)
	}
	// Output:
	// line 2 in total(sum, coupon): `if (coupon.expired)` was never true
	// [{3 throw new Error(coupon.code)}]
}
