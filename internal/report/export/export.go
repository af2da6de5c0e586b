// Package export writes a report's coverage and test results in the formats that other tools read.
// A bufio.Writer keeps its first error for Flush, so the functions here return none.
package export

import (
	"bufio"
	"cmp"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vitest-mcp/vitest-mcp/internal/report"
	"github.com/vitest-mcp/vitest-mcp/istanbul"
)

// Istanbul writes a coverage-final.json, with absolute paths as Vitest does.
func Istanbul(out *bufio.Writer, c *report.Coverage) {
	out.WriteByte('{')
	for i, file := range c.Files {
		if i > 0 {
			out.WriteString("\n,")
		}
		placed := *file.Coverage
		placed.Path = filepath.Join(c.Measurement.Root, file.Path)
		key, _ := jsontext.AppendQuote(nil, placed.Path) // the only error is invalid UTF-8, which it replaces
		value, _ := placed.MarshalJSON()
		out.Write(append(key, ':'))
		out.Write(value)
	}
	out.WriteString("\n}\n")
}

func lineOfFunction(function istanbul.Function) int {
	return cmp.Or(function.Decl.Start.Line, function.Loc.Start.Line, 1)
}

func lineOfBranch(branch istanbul.Branch) int { return cmp.Or(branch.Loc.Start.Line, 1) }

// times keeps from other tools the negative counts that the v8 provider can give, and keeps what is covered so.
func times(hits int64, covered bool) int64 {
	if covered {
		return max(hits, 1)
	}
	return 0
}
