package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// List returns a list report as text: a line for each file, then the count.
func List(list *testreport.List, style Style) string {
	var out strings.Builder
	for _, file := range list.Files {
		writeLine(&out, testFile(file, style))
		for _, test := range file.Tests {
			fmt.Fprintf(&out, "  :%s\n", oneLine(test))
		}
		if file.TestsOmitted > 0 {
			fmt.Fprintf(&out, "  and %d more\n", file.TestsOmitted)
		}
		writeIndented(&out, file.Note, style.dim)
	}
	for _, file := range list.OnlyImport {
		writeLine(&out, words(testFile(file, style), style.dim("(only imports it)")))
	}
	writeLine(&out, style.dim(list.LeftOut))
	writeLine(&out, style.bold(list.Summary))
	return style.wrap(out.String())
}

func testFile(file testreport.TestFile, style Style) string {
	return words(file.Path, style.dim(projectTag(strings.Join(file.Projects, ", "))))
}
