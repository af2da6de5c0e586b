package analysis

import (
	"fmt"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/base/fspath"
	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
	"github.com/vitest-mcp/vitest-mcp/internal/base/textfile"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/testrun"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/turn"
	"github.com/vitest-mcp/vitest-mcp/internal/engine/vitest"
)

// onlyAround returns what a worker needs to pick the tests in which lines lie. Only it can know what declares a test.
func onlyAround(linesByFile map[string][]int) (map[string]vitest.Only, error) {
	only := map[string]vitest.Only{}
	for file, numbers := range linesByFile {
		text, err := textfile.Read(file, MostSourceBytes)
		if err != nil {
			return nil, err
		}
		parsed := syntax.Parse(file, string(text))
		lines := parsed.Lines()
		var wanted vitest.Only
		for _, number := range numbers {
			line := vitest.Line{Line: number}
			// A statement starts after any that holds it.
			for first, token := range slices.Backward(parsed.Tokens) {
				span := parsed.Between(first, parsed.End(first))
				from, to := lines.At(span.From), lines.At(span.To-1)
				if token.StartsStatement && from <= number && number <= to {
					line.Statements = append(line.Statements, [2]int{from, to})
				}
			}
			wanted.Lines = append(wanted.Lines, line)
		}
		only[file] = wanted
	}
	return only, nil
}

// checkHaveTests refuses a line of anything but a test file.
func (request RunRequest) checkHaveTests(t *turn.Turn, w wanted) error {
	for file, lines := range request.Lines {
		if slices.Contains(w.sources, file) || fspath.IsDir(file) {
			return fmt.Errorf("%s:%d is no line of a test file: leave the line out, or list the tests that cover it",
				t.Relative(file), lines[0])
		}
	}
	return nil
}

// checkLines refuses a run in which a line named no test. It fails the turn, so that the failures of the other targets,
// which nobody gets to read, do not count as told.
func (request RunRequest) checkLines(t *turn.Turn, outcome *testrun.Outcome) error {
	for _, file := range outcome.Files {
		if len(file.LinesWithoutTest) > 0 {
			return fmt.Errorf("%s:%d lies in no test or suite: name a line inside one, or the file alone",
				request.nameOf(t)(file.File), file.LinesWithoutTest[0])
		}
	}
	return nil
}
