package render

import (
	"fmt"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/english"
	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/report/testreport"
)

// Status returns the status of a watched suite as text.
func Status(status *testreport.Status) string {
	var out strings.Builder
	results := status.Summary.Tests().Results()
	if status.Status == testreport.Discovering && status.Summary == (testreport.Counts{}) {
		results = "no result yet"
	}
	writeStanding(&out, status.Standing, results)
	for _, path := range status.Order {
		writeLine(&out, fileResults(fspath.Relative(status.Root, path), status.Files[path].Tests(), Style{}))
	}
	for _, test := range status.Tests {
		path := fspath.Relative(status.Root, test.File)
		writeLine(&out, words(string(test.State), projectTag(test.Project), path, oneLine(test.Name)))
	}
	writeLine(&out, status.LeftOut)
	return out.String()
}

// Failing returns the failures of a watched suite as text.
func Failing(failing *testreport.Failing) string {
	var out strings.Builder
	results := english.Plural(failing.Count, "failure")
	if failing.Status == testreport.Discovering {
		results += " so far"
	}
	writeStanding(&out, failing.Standing, results)
	if failing.Count > 0 {
		out.WriteString("\n" + Failures(failing.ByCause, Style{}))
	}
	return out.String()
}

func writeStanding(out *strings.Builder, standing testreport.Standing, results string) {
	fmt.Fprintf(out, "Status %s at %s: %s.\n", standing.Status, standing.LastUpdate, results)
	writeLine(out, standing.Message)
}
