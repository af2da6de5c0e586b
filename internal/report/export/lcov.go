package export

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/termtext"
	"github.com/vitest-mcp/vitest-mcp/internal/report"
)

// Lcov writes a tracefile, with paths from the project root as Vitest does.
func Lcov(out *bufio.Writer, c *report.Coverage) {
	for _, file := range c.Files {
		fmt.Fprintf(out, "TN:\nSF:%s\n", oneLine(file.Path))
		names := functionNames(file)
		for i, function := range file.Coverage.Functions {
			fmt.Fprintf(out, "FN:%d,%s\n", lineOfFunction(function), names[i])
		}
		fmt.Fprintf(out, "FNF:%d\nFNH:%d\n", file.Functions.Total, file.Functions.Covered)
		for i, function := range file.Coverage.Functions {
			fmt.Fprintf(out, "FNDA:%d,%s\n", times(function.Hits, function.Covered()), names[i])
		}
		for _, line := range file.Coverage.LineHits() {
			fmt.Fprintf(out, "DA:%d,%d\n", line.Line, times(line.Hits, line.Covered()))
		}
		fmt.Fprintf(out, "LF:%d\nLH:%d\n", file.Lines.Total, file.Lines.Covered)
		for block, branch := range file.Coverage.Branches {
			for i, arm := range branch.Arms {
				fmt.Fprintf(out, "BRDA:%d,%d,%d,%d\n", lineOfBranch(branch), block, i, times(arm.Hits, arm.Covered()))
			}
		}
		fmt.Fprintf(out, "BRF:%d\nBRH:%d\nend_of_record\n", file.Branches.Total, file.Branches.Covered)
	}
}

// functionNames are unique within the file, since readers join a function's records by its name.
func functionNames(file *report.File) []string {
	names := make([]string, len(file.Coverage.Functions))
	taken := map[string]bool{"": true}
	for i, function := range file.Coverage.Functions {
		names[i] = strings.ReplaceAll(oneLine(function.Name), ",", ";")
		for taken[names[i]] {
			names[i] = fmt.Sprintf("%s_%d", names[i], i)
		}
		taken[names[i]] = true
	}
	return names
}

// oneLine is all the escaping there is: the format has none.
func oneLine(text string) string { return strings.ReplaceAll(termtext.Printable(text), "\n", "␊") }
