package istanbul_test

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

func ExampleRead() {
	const report = `{"/app/sum.js": {
		"path": "/app/sum.js",
		"statementMap": {
			"0": {"start": {"line": 1, "column": 0}, "end": {"line": 1, "column": null}},
			"1": {"start": {"line": 2, "column": 2}, "end": {"line": 2, "column": null}},
			"2": {"start": {"line": 4, "column": 2}, "end": {"line": 4, "column": null}}
		},
		"fnMap": {}, "branchMap": {}, "s": {"0": 1, "1": 0, "2": 0}, "f": {}, "b": {}
	}}`
	err := istanbul.Read(strings.NewReader(report), func(file *istanbul.File) error {
		fmt.Println(file.Path, file.Summary().Lines.Pct(), file.UncoveredLines())
		return nil
	})
	fmt.Println(err)
	// Output:
	// /app/sum.js 33.33 [[2 4]]
	// <nil>
}

func ExampleMerge() {
	line := func(number int, hits int64) istanbul.Statement {
		start, end := istanbul.Position{Line: number}, istanbul.Position{Line: number, Column: istanbul.EndOfLine}
		return istanbul.Statement{Range: istanbul.Range{Start: start, End: end}, Hits: hits}
	}
	shard1 := &istanbul.File{Statements: []istanbul.Statement{line(1, 1), line(2, 3), line(3, 0)}}
	shard2 := &istanbul.File{Statements: []istanbul.Statement{line(1, 1), line(2, 0), line(3, 0)}}
	fmt.Println(istanbul.Merge(shard1, shard2).LineHits())
	// Output: [{1 2} {2 3} {3 0}]
}
