package thresholds_test

import (
	"fmt"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
	"github.com/vitest-mcp/vitest-mcp/thresholds"
)

func ExampleCheck() {
	files := map[string]istanbul.Summary{
		"src/cart.ts": {Lines: istanbul.Count{Covered: 10, Total: 12}, Branches: istanbul.Count{Covered: 3, Total: 6}},
		"src/tax.ts":  {Lines: istanbul.Count{Covered: 8, Total: 8}},
	}
	rules := []thresholds.Rule{
		{Limits: map[istanbul.Metric]float64{istanbul.Lines: 90, istanbul.Branches: 80}},
		{PerFile: true, Limits: map[istanbul.Metric]float64{istanbul.Lines: -1}},
	}
	for _, violation := range thresholds.Check(rules, files) {
		fmt.Println(violation)
	}
	// Output:
	// 50% of branches are covered, but 80% must be; cover 2 more
	// 2 of the lines in src/cart.ts are uncovered, but at most 1 may be; cover 1 more
}

func ExampleParse() {
	fmt.Println(thresholds.Parse([]string{"80", "branches=-3"}, istanbul.Lines))
	// Output: map[branches:-3 lines:80] <nil>
}
